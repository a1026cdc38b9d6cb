"""Cutting a domain into square blocks. Blocks at the far edges may be smaller."""

import numpy as np

from dpcomp.algorithms.ranges.common.queries import Shape
from dpcomp.privacy.noise import Floats


def block_totals(x: Floats, side: int) -> Floats:
    for axis, length in enumerate(x.shape):
        x = np.add.reduceat(x, np.arange(0, length, side), axis=axis)
    return x


def spread_blocks(totals: Floats, side: int, shape: Shape) -> Floats:
    """Share each block's total equally among its cells. Leading axes are batch axes."""
    for axis, length in enumerate(shape, start=-len(shape)):
        widths = np.diff([*range(0, length, side), length])
        shares = totals / widths.reshape(-1, *[1] * (-axis - 1))
        totals = np.repeat(shares, widths, axis=axis)
    return totals


def whole(value: float) -> int:
    """Round down, but not below one."""
    return max(1, int(value))
