"""Loops that NumPy cannot make fast are compiled by Numba, on first use, and kept on disk.

Numba does not see an edit to a compiled function of another file: keep each with its callers.
"""

from numba import njit

exact = njit(cache=True, error_model="numpy")
# Sums may be regrouped, so that they run on vectors. NaN and infinity keep their meaning.
regrouped = njit(cache=True, error_model="numpy", fastmath={"reassoc", "contract", "nsz"})
