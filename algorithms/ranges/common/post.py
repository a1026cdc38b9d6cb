"""Post-processing of any algorithm's estimates. It reads no data, so it costs no privacy.

Estimates have trials as their first axis.
"""

import numpy as np

from dpcomp.algorithms.ranges.common.trees import crop, pad
from dpcomp.privacy.noise import Floats

RAW, NONNEGATIVE, WHOLE = METHODS = ("none", "nonnegative", "whole")


def post_processed(estimates: Floats, method: str) -> Floats:
    if method == RAW:
        return estimates
    is_line = max(estimates.shape[1:]) == estimates[0].size
    one_by_one = _rising_sums if is_line else _from_the_top
    cells = np.stack([x if x.min() >= 0 else one_by_one(x) for x in estimates])
    return cells if method == NONNEGATIVE else np.stack([*map(_rounded, cells)])


def _rising_sums(line: Floats) -> Floats:
    """The nearest running sums that never fall. Cutting cells at zero would bias every range."""
    from scipy.optimize import isotonic_regression  # Raw runs need not wait for it.

    sums = isotonic_regression(line.cumsum()).x.clip(min=0)
    return np.asarray(np.diff(sums, prepend=0).clip(min=0).reshape(line.shape))


def _from_the_top(grid: Floats) -> Floats:
    """Halve the grid again and again. A half whose sum is negative takes that from the other."""
    levels = [pad(grid, 2)]
    while levels[-1].size > 1:
        rows, columns = levels[-1].shape
        halves = (rows // 2, 2, columns, 1) if rows > columns else (rows, 1, columns // 2, 2)
        levels[-1] = levels[-1].reshape(halves)
        levels.append(levels[-1].sum(axis=(1, 3)))
    totals = levels.pop().clip(min=0)
    for level in reversed(levels):
        kept = level.clip(min=0)
        sums = kept.sum(axis=(1, 3), keepdims=True)
        shares = np.divide(kept, sums, out=np.zeros_like(kept), where=sums > 0)
        totals = (shares * totals[:, None, :, None]).reshape(len(level) * level.shape[1], -1)
    return np.asarray(crop(totals[np.newaxis], grid.shape)[0])


def _rounded(cells: Floats) -> Floats:
    """Up or down, so that the running sums over whole rows, and each column's, stay near."""
    grid = cells.reshape(len(cells), -1)
    if is_wide := grid.shape[0] < grid.shape[1]:
        grid = grid.T
    whole, fractions = np.floor(grid), grid % 1
    raised = np.diff(fractions.sum(axis=1).cumsum().round(), prepend=0).astype(int)
    if grid.shape[1] == 1:
        whole[:, 0] += raised
    else:
        owed = np.zeros(grid.shape[1])
        for row, fraction, count in zip(whole, fractions, raised, strict=True):
            owed += fraction
            neediest = np.argsort(np.where(fraction > 0, -owed, np.inf), kind="stable")[:count]
            row[neediest] += 1
            owed[neediest] -= 1
    return (whole.T if is_wide else whole).reshape(cells.shape)
