"""Arrays that already hold counts."""

import io
from tokenize import TokenError

import numpy as np
from numpy.typing import ArrayLike

from dpcomp.errors import InputError, refusing
from dpcomp.tables.histogram import MAX_CELLS, Axis, Histogram

# Beyond this, floating point no longer holds every whole number.
MAX_RECORDS = 2**53
MAX_NPY_BYTES = 16 * MAX_CELLS + 2**16
_TOO_LARGE = f"The array is past the limit of {MAX_CELLS:,} cells. Merge neighbouring cells first."


def is_npy(content: bytes) -> bool:
    """Whether a file's first bytes are those of NumPy's format."""
    return content.startswith(np.lib.format.MAGIC_PREFIX)


def read_npy(content: bytes) -> Histogram:
    if len(content) > MAX_NPY_BYTES:
        raise InputError(_TOO_LARGE)
    damaged = "The .npy file is damaged or holds objects. Save an array of numbers with numpy.save."
    faults = (ValueError, TypeError, MemoryError, OverflowError, SyntaxError, TokenError)
    with refusing(damaged, *faults):
        array = np.lib.format.read_array(io.BytesIO(content), allow_pickle=False)
    return from_counts(array)


def from_counts(counts: ArrayLike) -> Histogram:
    """Check an array of counts, and number its cells from 0."""
    with refusing("The rows of counts differ in length. Give a full grid.", ValueError):
        array = np.asarray(counts)
    if array.dtype.kind not in "iuf" or array.ndim not in (1, 2) or not array.size:
        raise InputError(
            f"Counts are numbers in one or two dimensions, not {array.dtype} of shape "
            f"{array.shape}. Give a histogram, or a table and its columns."
        )
    if array.size > MAX_CELLS:
        raise InputError(_TOO_LARGE)
    unusable = ~np.isfinite(array) | (array < 0) | (array != np.floor(array))
    if unusable.any():
        cell = np.argwhere(unusable)[0]
        raise InputError(
            f"Cell {cell.tolist()} holds {array[tuple(cell)]}. Counts must be whole numbers, zero "
            "or more. To bin raw values, give them as a column of a table."
        )
    if array.sum(dtype=np.float64) > MAX_RECORDS:
        raise InputError(f"The counts add up to more than the limit of {MAX_RECORDS:,} records.")
    names = ["Cell"] if array.ndim == 1 else ["Row", "Column"]
    axes = [Axis(name, 0, n - 1, n, step=1) for name, n in zip(names, array.shape, strict=True)]
    return Histogram(array.astype(np.int64), tuple(axes))
