"""Uncertainty: pools of past errors and their half-widths, dispersion, and calibrated intervals."""
