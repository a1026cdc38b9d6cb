"""The accuracies between which a private classifier's is judged."""

import numpy as np

from dpcomp.algorithms.ensembles.common.tree import leaf_weights
from dpcomp.algorithms.records import Records

# Growing a tree takes more than linear time, and gains little from still more records.
MOST_TREE_RECORDS = 50_000


def majority_accuracy(train: Records, test: Records) -> float:
    return float(np.mean(test.labels == train.class_sizes.argmax()))


def nonprivate_accuracy(train: Records, test: Records) -> float:
    """Of a pruned tree on the raw records, with categories in their taxonomy's order."""
    if len(train) > MOST_TREE_RECORDS:
        train = train.take(np.random.default_rng(0).choice(len(train), MOST_TREE_RECORDS, False))
    # The tree rounds to single precision, which ranks survive and large values may not.
    levels = [np.unique(values) for values in train.values]
    features, cases = (
        np.stack([*map(np.searchsorted, levels, records.values)], axis=1, dtype=np.float32)
        for records in (train, test)
    )
    weights = leaf_weights(features, train.labels, np.ones(len(train)), train.classes, cases)
    return float(np.mean(weights.argmax(axis=1) == test.labels))
