"""Whether the forecasts and the bounds work as they should."""
