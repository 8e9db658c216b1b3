"""The package that a journal asks for: all that reproduces a study, and none of its data."""
