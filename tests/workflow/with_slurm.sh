#!/usr/bin/env bash
# Run a command beside a single-node Slurm that lasts only as long as the command does:
#
#     tests/workflow/with_slurm.sh snakemake --profile profiles/slurm ...
#
# Needs root, and Debian's slurm-wlm, munge and iproute2. Everything runs in namespaces of its own,
# where loopback is the only network and every daemon ends with this script.
set -euo pipefail

if [ -z "${SLURM_FOLDER:-}" ]; then
    SLURM_FOLDER=$(mktemp -d)
    export SLURM_FOLDER
    trap 'rm -rf "$SLURM_FOLDER"' EXIT
    unshare --net --uts --pid --fork --kill-child --mount-proc bash "$0" "$@"
    exit
fi

ip link set lo up
ip address add 127.0.0.2/8 dev lo # name look-ups fail on a host whose only address is 127.0.0.1
hostname localhost
chmod 755 "$SLURM_FOLDER"
mkdir "$SLURM_FOLDER"/{state,spool}
mount --bind "$SLURM_FOLDER" /etc/slurm # seen in this namespace alone; job steps drop SLURM_CONF
cat >/etc/slurm/slurm.conf <<CONF
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$SLURM_FOLDER/munge.socket
StateSaveLocation=$SLURM_FOLDER/state
SlurmdSpoolDir=$SLURM_FOLDER/spool
SlurmctldPidFile=$SLURM_FOLDER/slurmctld.pid
SlurmdPidFile=$SLURM_FOLDER/slurmd.pid
SlurmctldLogFile=$SLURM_FOLDER/slurmctld.log
SlurmdLogFile=$SLURM_FOLDER/slurmd.log
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
NodeName=localhost NodeAddr=127.0.0.1 CPUs=12 RealMemory=16000
PartitionName=test Nodes=localhost Default=YES MaxTime=INFINITE State=UP
CONF

mungekey --create --keyfile "$SLURM_FOLDER/munge.key"
munged --force --key-file "$SLURM_FOLDER/munge.key" --socket "$SLURM_FOLDER/munge.socket" \
    --pid-file "$SLURM_FOLDER/munge.pid" --log-file "$SLURM_FOLDER/munge.log" \
    --seed-file "$SLURM_FOLDER/munge.seed"
slurmctld
slurmd -N localhost
for _ in $(seq 60); do
    if [ "$(sinfo --noheader --format %t 2>/dev/null)" = idle ]; then
        "$@"
        exit
    fi
    sleep 0.5
done
echo "Slurm did not start:" >&2
tail "$SLURM_FOLDER"/*.log >&2
exit 1
