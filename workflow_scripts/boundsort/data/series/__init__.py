"""The inputs beside the panel: factors, benchmark, macro predictors and outside forecasts."""
