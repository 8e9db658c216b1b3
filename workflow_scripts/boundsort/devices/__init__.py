"""What this machine has to give: cores, memory, and GPUs that have been seen to work."""
