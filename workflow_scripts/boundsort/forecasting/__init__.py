"""Windows, grid search and the models."""
