# Snakemake applies this to every run, over any --profile: keep cores and rate limits out of it.
scheduler: greedy
scheduler-subsample: 32 # weighing every ready job in every round costs more than most jobs do
force-use-threads: true # jobs go to warm workers, so Snakemake need not start itself for each
nolock: true # boundsort holds a lock on the results folder, which a crash never leaves behind
rerun-incomplete: true
# On a cluster, the fits that go into one submission.
group-components:
  [enet=60, pcr=60, pls=60, rf=12, xgb=12, nn1=12, nn2=12, nn3=12, nn4=12, nn5=12, custom=12]
