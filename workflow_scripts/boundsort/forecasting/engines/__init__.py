"""The arithmetic that several models share."""
