"""The study file as typed settings. Nothing here imports a numerical library: it loads fast."""
