# snakemake --profile profiles/slurm --configfile my.yaml
executor: slurm
jobs: 200 # submissions in the queue at once
cores: 6 # CPUs that one submission asks for: its fits run side by side
local-cores: 2 # for the cheap rules, which run where you started Snakemake
retries: 2 # each one asks for more memory and more time
latency-wait: 60 # a shared file system may show new files late
keep-going: true
# Name your account and partition if the cluster has no default:
# default-resources: {slurm_account: my_account, slurm_partition: my_partition}
