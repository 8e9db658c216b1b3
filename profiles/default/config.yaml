# Snakemake applies this to every run, over any --profile: keep cores and rate limits out of it.
scheduler: greedy
scheduler-subsample: 32 # weighing every ready job in every round costs more than most jobs do
force-use-threads: true # jobs go to warm workers, so Snakemake need not start itself for each
nolock: true # boundsort holds a lock on the results folder, which a crash never leaves behind
rerun-incomplete: true
# On a cluster, the fits that go into one submission. With no more than its cores they all run at
# once, so the time that it asks for is that of one fit.
group-components: [enet=6, pcr=6, pls=6, rf=6, xgb=6, nn1=6, nn2=6, nn3=6, nn4=6, nn5=6, custom=6]
