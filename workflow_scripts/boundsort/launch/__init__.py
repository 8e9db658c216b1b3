"""What the Snakefile calls: prepare a study, hand its jobs to Snakemake, talk to the user."""
