"""The accuracies between which a private classifier's is judged."""

from typing import Any

import numpy as np

from dpcomp.algorithms.ensembles.common.tree import leaf_weights
from dpcomp.algorithms.learning import boosted_predictions
from dpcomp.algorithms.records import Records

# Growing a tree takes more than linear time, and gains little from still more records.
MOST_TREE_RECORDS = 50_000


def majority_accuracy(train: Records, test: Records) -> float:
    return float(np.mean(test.labels == train.class_sizes.argmax()))


def tree_accuracy(train: Records, test: Records) -> float:
    """Of a pruned tree on the raw records, with categories in their taxonomy's order."""
    train, features, cases = _ranked(train, test)
    weights = leaf_weights(features, train.labels, np.ones(len(train)), train.classes, cases)
    return float(np.mean(weights.argmax(axis=1) == test.labels))


def boosted_accuracy(train: Records, test: Records) -> float:
    """Of gradient boosting on the raw records: about the best that is had without privacy."""
    train, features, cases = _ranked(train, test)
    return float(np.mean(boosted_predictions(features, train.labels, cases) == test.labels))


def _ranked(train: Records, test: Records) -> tuple[Records, Any, Any]:
    """The training records that are used, and both parts' values as records × ranks."""
    if len(train) > MOST_TREE_RECORDS:
        train = train.take(np.random.default_rng(0).choice(len(train), MOST_TREE_RECORDS, False))
    # A tree rounds to single precision, which ranks survive and large values may not.
    levels = [np.unique(values) for values in train.values]
    features, cases = (
        np.stack([*map(np.searchsorted, levels, records.values)], axis=1, dtype=np.float32)
        for records in (train, test)
    )
    return train, features, cases
