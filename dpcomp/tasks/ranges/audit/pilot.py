"""Where to change a histogram, judged from a few runs on it."""

import numpy as np

from dpcomp.bench.audit.pairs import DECIMALS, TOLERANCE
from dpcomp.privacy.noise import Floats

_NEARBY_WEIGHTS = np.array([1, 1, 1, 4, 1, 1, 1]) / 10


class Pilot:
    def __init__(self, x: Floats, estimates: Floats, rng: np.random.Generator) -> None:
        self._x = x.ravel()
        errors = estimates.reshape(len(estimates), -1) - self._x
        self._bias = errors.mean(axis=0).round(DECIMALS)
        self._spread = np.abs(errors - self._bias).mean(axis=0).round(DECIMALS)
        # Among thousands of cells some look quiet by chance, but seldom their neighbours too.
        margin = len(_NEARBY_WEIGHTS) // 2
        padded = np.pad(np.log(self._spread + TOLERANCE), margin, mode="edge")
        loudness = np.convolve(padded, _NEARBY_WEIGHTS, "valid").round(DECIMALS)
        self._quietest_first = np.lexsort((rng.random(len(loudness)), loudness))

    def quietest(self) -> int:
        """The cell with the least noise."""
        return int(self._quietest_first[0])

    def before_a_jump(self, records: int) -> list[int]:
        """The cell that these records would take past the likeliest threshold, if any can.

        A threshold on true counts shows as a jump in noise or bias from one count to the next.
        """
        counts, cells, level_of, sizes = np.unique(
            self._x, return_index=True, return_inverse=True, return_counts=True
        )
        reachable = np.diff(counts) <= records
        if not reachable.any():
            return []
        spread, bias = (np.bincount(level_of, each) / sizes for each in (self._spread, self._bias))
        jumps = np.abs(np.diff(spread)) + np.abs(np.diff(bias))
        jumps /= spread[:-1] + spread[1:] + TOLERANCE
        return [int(cells[np.where(reachable, jumps, -1).argmax()])]

    def as_moves(self, gains: Floats) -> Floats:
        """The gains, with as many records taken from quiet cells.

        Where the other cells hold too few, the emptiest cell gains them. Failing that, none does.
        """
        records, to_emptiest = gains.sum(), np.zeros_like(gains)
        to_emptiest[self._x.argmin()] = records
        for moves in (gains.copy(), to_emptiest):
            donors = self._quietest_first[moves[self._quietest_first] == 0]
            # A loss shows best where one cell bears all of it.
            donors = donors[np.argsort(self._x[donors] < records, kind="stable")]
            given = np.minimum(np.floor(self._x[donors]).cumsum(), records)
            if len(donors) and given[-1] == records:
                moves[donors] -= np.diff(given, prepend=0)
                return moves
        return np.zeros_like(gains)
