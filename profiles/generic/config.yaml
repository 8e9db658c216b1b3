# For any other scheduler: copy this folder, and edit the command in submit.py.
executor: cluster-generic
cluster-generic-submit-cmd: submit.py
cluster-generic-cancel-cmd: qdel
# A job that the scheduler kills leaves no sign of it. For that to count as a failure, and be
# retried, name a command that prints `success`, `failed` or `running` for a job's id:
# cluster-generic-status-cmd: status.sh
jobs: 200 # submissions in the queue at once
cores: 6 # CPUs that one submission asks for: its fits run side by side
local-cores: 2 # for the cheap rules, which run where you started Snakemake
retries: 2 # each one asks for more memory and more time
latency-wait: 60 # a shared file system may show new files late
keep-going: true
