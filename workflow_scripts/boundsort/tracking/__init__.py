"""What each result was made from: digests of settings, files and code, and their records."""
