"""Learning from a published table: each positive count is one row, weighted by that count."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from dpcomp.algorithms.ensembles.common.tree import leaf_weights
from dpcomp.algorithms.publishing.common.table import Cut
from dpcomp.privacy.noise import Floats, Ints

# Wider tables are held sparse, or a taxonomy with many leaves would fill the memory.
_MOST_DENSE_COLUMNS = 64


class Cells:
    """A cut's cells as the learners see them."""

    def __init__(self, cut: Cut) -> None:
        self._cut = cut

    @functools.cached_property
    def indicators(self) -> Any:
        """One column for each interval. Midpoints would let a linear model see only a trend."""
        return self._features(ranks=False)

    @functools.cached_property
    def ranks(self) -> Any:
        """The rank of a number's interval, and indicators for categories."""
        return self._features(ranks=True).astype(np.float32)

    def _features(self, *, ranks: bool) -> Any:
        from scipy.sparse import csr_array

        cut, cells = self._cut, self._cut.cells
        # The first column is constant: the intercept, and all there is of an uncut table.
        columns, values, width = [np.zeros(cells, np.int64)], [np.ones(cells)], 1
        for index, intervals in cut.intervals_of(np.arange(cells)).items():
            as_rank = ranks and cut.attributes[index].is_numeric
            columns.append(np.full(cells, width) if as_rank else width + intervals)
            values.append(intervals.astype(float) if as_rank else np.ones(cells))
            width += 1 if as_rank else cut.shape[index]
        places = np.stack(columns, axis=1, dtype=np.int32).ravel()
        starts = np.arange(cells + 1, dtype=np.int32) * len(columns)
        matrix = csr_array((np.stack(values, axis=1).ravel(), places, starts), (cells, width))
        return matrix.toarray() if width <= _MOST_DENSE_COLUMNS else matrix


def class_weights(cells: Cells, counts: Floats) -> Floats:
    """Cells × classes: the weights in each cell's leaf of a pruned tree."""
    rows, labels = np.nonzero(counts)
    if not len(rows):
        return counts
    features = cells.ranks
    return leaf_weights(features[rows], labels, counts[rows, labels], counts.shape[1], features)


def _svm(cells: Cells, counts: Floats) -> Floats:
    from sklearn.svm import LinearSVC

    rows, labels = np.nonzero(counts)
    features = cells.indicators
    model = LinearSVC(dual=False, fit_intercept=False, random_state=0)
    model.fit(features[rows], labels, sample_weight=counts[rows, labels])
    return np.asarray(features @ model.coef_[0])


def _tree(cells: Cells, counts: Floats) -> Floats:
    weights = class_weights(cells, counts)
    return np.asarray(2 * (weights[:, 1] + 1) / (weights.sum(axis=1) + 2) - 1)


LEARNERS: dict[str, Callable[[Cells, Floats], Floats]] = {"svm": _svm, "tree": _tree}


def binary_outputs(learner: str, cells: Cells, counts: Floats) -> Floats:
    """Each cell's signed confidence, from counts of the negative and the positive class."""
    has_negative, has_positive = (bool(side.any()) for side in counts.T)
    if has_negative and has_positive:
        return LEARNERS[learner](cells, counts)
    return np.full(len(counts), float(has_positive - has_negative))


def sides(column: Ints) -> Ints:
    """Each class's label in a code column's problem: 0, 1, or -1 to be left out."""
    return np.where(column == 0, -1, column > 0)
