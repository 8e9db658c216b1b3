"""Pools of past errors, and the half-widths drawn from them."""
