"""The analyses that the paper has."""
