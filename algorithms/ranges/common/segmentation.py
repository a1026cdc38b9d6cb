"""The least squared error of cutting a histogram into a given number of flat buckets."""

import numpy as np

from dpcomp.algorithms.compiled import kernel, subroutine
from dpcomp.algorithms.prepared import prepared
from dpcomp.privacy.noise import Floats

# Along a flat run all starts tie, and rounding must not keep them in the search.
_ROUNDING = 1e-15


@prepared
def least_errors(x: Floats, buckets: int) -> Floats:
    """Entry [k, j] is for the first j cells in k buckets, where 1 <= k <= j."""
    table = np.zeros((buckets + 1, len(x) + 1))
    sums, squares = _moments(x)
    table[1:2, 1:] = squares[1:] - sums[1:] ** 2 / np.arange(1, len(x) + 1)
    _tabulate_bucket_errors(sums, squares, table)
    return table


def errors_up_to(x: Floats, end: int) -> Floats:
    """Entry j is the squared error of one bucket from cell j up to `end`."""
    sums, squares = _moments(x[:end][::-1])
    return np.asarray(squares[1:] - sums[1:] ** 2 / np.arange(1, end + 1))[::-1]


def _moments(x: Floats) -> tuple[Floats, Floats]:
    """Running sums about the first count, which keeps large flat counts from cancelling."""
    centred = np.concatenate([[0], x - x[0]])
    return centred.cumsum(), np.square(centred).cumsum()


@kernel
def _tabulate_bucket_errors(sums: Floats, squares: Floats, table: Floats) -> None:
    """Search for the last bucket's start, and pass over starts that a lower bound rules out.

    A bucket costs at least as much as its two parts. So the best cost up to a start s, over a block
    of earlier starts, bounds that whole block for every later end. Blocks nest as Fenwick's do.
    """
    block_least = np.zeros(len(sums))
    for buckets in range(2, len(table)):
        fewer, row = table[buckets - 1], table[buckets]
        first = best_start = buckets - 1
        for end in range(buckets, len(sums)):
            latest = end - 1
            block_least[latest] = fewer[latest]
            for start in range(max(first, latest - (latest & -latest) + 1), latest):
                cost = fewer[start] + _error(sums, squares, start, latest)
                block_least[latest] = min(block_least[latest], cost)

            least = fewer[best_start] + _error(sums, squares, best_start, end)
            rounding, start = _ROUNDING * squares[end], latest
            while start >= first:
                last = _error(sums, squares, start, end)
                if fewer[start] + last < least:
                    least, best_start = fewer[start] + last, start
                # The row itself is such a bound, for all earlier starts at once.
                if row[start] + last >= least - rounding:
                    break
                is_ruled_out = block_least[start] + last >= least - rounding
                start -= start & -start if is_ruled_out else 1
            row[end] = least


@subroutine
def _error(sums: Floats, squares: Floats, start: int, end: int) -> float:
    return float(squares[end] - squares[start] - (sums[end] - sums[start]) ** 2 / (end - start))
