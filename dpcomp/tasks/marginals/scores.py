"""How far a release is from the real table."""

import numpy as np

from dpcomp.algorithms.learning import boosted_predictions, learning
from dpcomp.algorithms.marginals.common.table import CodedTable, Release, Workload
from dpcomp.privacy.noise import Floats

_MOST_LEARNT_ROWS = 50_000


def errors_of(release: Release, truth: CodedTable, workload: Workload) -> dict[str, float]:
    """One table at a time, so that memory does not grow with their number."""
    facts = []
    for columns in workload:
        true, released = truth.marginal(columns), release.marginal(columns)
        assert released is not None
        errors = np.abs(released - true)
        distance = np.abs(_shares(released) - true / len(truth)).sum() / 2
        facts.append((errors.sum(), distance, np.square(errors).sum(), true.size, errors.max()))
    absolute, distances, squares, cells, largest = np.array(facts).T
    return {
        "l1": absolute.mean() / len(truth),
        "worst_l1": absolute.max() / len(truth),
        "total_variation": distances.mean(),
        "cell_rmse": float(np.sqrt(squares.sum() / cells.sum())),
        "max_error": largest.max(),
    }


def _shares(counts: Floats) -> Floats:
    """A negative count is read as none, and a table with none at all as even."""
    kept = counts.clip(min=0)
    return np.asarray(kept / total if (total := kept.sum()) else np.full_like(kept, 1 / kept.size))


def accuracy(train: CodedTable, test: CodedTable, target: int) -> float:
    """Of gradient boosting that learns one column from all the others."""
    codes = train.codes[:, :: -(-len(train) // _MOST_LEARNT_ROWS)]
    features, cases = (np.delete(each, target, axis=0).T for each in (codes, test.codes))
    with learning():
        predicted = boosted_predictions(features, codes[target].astype(np.int64), cases)
    return float(np.mean(predicted == test.codes[target]))


def majority_accuracy(train: CodedTable, test: CodedTable, target: int) -> float:
    return float(np.mean(test.codes[target] == train.marginal((target,)).argmax()))
