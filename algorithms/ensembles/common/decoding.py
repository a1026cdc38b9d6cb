"""From the outputs of binary classifiers to a class (Allwein, Schapire and Singer, JMLR 2000)."""

from collections.abc import Callable, Iterable

import numpy as np

from dpcomp.privacy.noise import Floats, Ints

_MOST_MARGIN = 30
_ROUNDING = 1e-12

LOSSES: dict[str, Callable[[Floats], Floats]] = {
    "exponential": lambda margin: np.exp(-margin.clip(-_MOST_MARGIN, _MOST_MARGIN)),
    "hamming": lambda margin: (1 - np.sign(margin)) / 2,
}


def distances(code: Ints, outputs: Iterable[Floats], decoding: str) -> Floats:
    """Classes × cases: how far each case's outputs, one for each column, are from each row."""
    loss, total = LOSSES[decoding], None
    for column, output in zip(code.T, outputs, strict=True):
        if total is None:
            zeros = np.count_nonzero(code == 0, axis=1) * loss(np.zeros(1))
            total = np.repeat(zeros[:, np.newaxis], len(output), axis=1)
        total[column > 0] += loss(output)
        total[column < 0] += loss(-output)
    assert total is not None
    return total


def nearest(distances: Floats, coins: np.random.Generator) -> Ints:
    """The class of least distance in each case, with ties broken at random."""
    least = distances.min(axis=0)
    tied = distances <= least + _ROUNDING * np.abs(least)
    classes = tied.argmax(axis=0)
    open_ = np.flatnonzero(tied.sum(axis=0) > 1)
    classes[open_] = (tied[:, open_] * (1 + coins.random((len(tied), len(open_))))).argmax(axis=0)
    return np.asarray(classes)
