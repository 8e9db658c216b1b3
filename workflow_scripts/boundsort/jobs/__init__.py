"""What the rules run, in a worker: read the inputs, run one stage, write the outputs."""
