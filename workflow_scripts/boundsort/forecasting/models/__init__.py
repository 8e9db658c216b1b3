"""One module for each model. `study.models.MODELS` lists them."""
