"""What the rules are made of: the study, its data, what is stale, and the workers."""
