"""What stops a study, what it is warned of, and what it is told about its data."""
