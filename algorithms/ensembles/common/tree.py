"""scikit-learn's decision tree, with the pessimistic pruning of C4.5 (Quinlan, 1993)."""

from typing import Any

import numpy as np
from scipy.special import betaincinv

from dpcomp.privacy.noise import Floats, Ints

_LEAST_LEAF_WEIGHT = 2
_CONFIDENCE = 0.25


def leaf_weights(features: Any, labels: Ints, weights: Floats, classes: int, cases: Any) -> Floats:
    """Cases × classes: the training weight in the pruned tree's leaf that each case reaches."""
    from sklearn.tree import DecisionTreeClassifier

    least_share = min(0.5, (_LEAST_LEAF_WEIGHT - 1e-6) / weights.sum())
    model = DecisionTreeClassifier(
        criterion="entropy", min_weight_fraction_leaf=least_share, random_state=0
    ).fit(features, labels, sample_weight=weights)
    tree = model.tree_
    held = np.zeros((tree.node_count, classes))
    held[:, model.classes_] = tree.value[:, 0] * tree.weighted_n_node_samples[:, np.newaxis]
    leaves = prune(tree.children_left.tolist(), tree.children_right.tolist(), held.round())
    return np.asarray(held[leaves[model.apply(cases)]].round())


def prune(left: list[int], right: list[int], held: Floats) -> Ints:
    """For each node, the node that answers for it. Children come after their parent.

    A subtree becomes a leaf unless that raises the upper confidence limit on its errors.
    """
    total, right_ones = held.sum(axis=1), held.max(axis=1)
    errors = (total * betaincinv(total - right_ones + 1, right_ones, 1 - _CONFIDENCE)).tolist()
    inner = [node for node, child in enumerate(left) if child >= 0]
    is_cut = [False] * len(left)
    for node in reversed(inner):
        below = errors[left[node]] + errors[right[node]]
        is_cut[node] = errors[node] <= below
        errors[node] = min(errors[node], below)
    answering = list(range(len(left)))
    for node in inner:
        if is_cut[node] or answering[node] != node:
            answering[left[node]] = answering[right[node]] = answering[node]
    return np.array(answering)
