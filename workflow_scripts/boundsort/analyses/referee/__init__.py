"""The analyses that a referee asks for."""
