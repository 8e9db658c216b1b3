"""What the rules call: read, run one stage, write."""
