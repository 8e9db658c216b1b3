# Snakemake applies this to every run, over any --profile: keep cores and rate limits out of it.
scheduler: greedy
# boundsort locks the results folder, writes each file whole, and keeps its own record of what
# each was made from (docs/rebuilds.md). Snakemake's versions would only add needless refits.
nolock: true
ignore-incomplete: true
keep-incomplete: true # or one failed fit would delete the finished ones of its batch
drop-metadata: true
rerun-triggers: [mtime]
