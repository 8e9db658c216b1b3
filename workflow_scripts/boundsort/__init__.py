"""Uncertainty-adjusted portfolio sorts. The functions for notebooks are in `boundsort.api`."""

__version__ = "0.1.0"
