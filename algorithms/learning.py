"""How scikit-learn is run. It is imported late, as that takes a second."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from dpcomp.algorithms.blas import one_thread
from dpcomp.privacy.noise import Ints

_TREES, _LEAST_ROUNDS = 80, 12


@contextmanager
def learning() -> Iterator[None]:
    """Run scikit-learn on one thread, without the checks that cost more than a small fit."""
    import sklearn
    from sklearn.exceptions import ConvergenceWarning

    unchecked = sklearn.config_context(assume_finite=True, skip_parameter_validation=True)
    with one_thread("sklearn.svm"), unchecked, warnings.catch_warnings():
        # The limits on iterations are part of each learner's definition.
        warnings.simplefilter("ignore", ConvergenceWarning)
        warnings.filterwarnings("ignore", "The number of unique classes")
        yield


def boosted_predictions(features: Any, labels: Ints, cases: Any) -> Ints:
    """The classes that gradient boosting gives the `cases`. Both are records × features."""
    from sklearn.ensemble import HistGradientBoostingClassifier

    if (classes := len(np.unique(labels))) < 2:
        return np.full(len(cases), labels[0])
    model = HistGradientBoostingClassifier(
        learning_rate=0.3,
        # Each round grows a tree for every class.
        max_iter=max(_LEAST_ROUNDS, _TREES // classes),
        max_leaf_nodes=16,
        min_samples_leaf=max(1, min(20, len(labels) // 50)),
        l2_regularization=1,
        early_stopping=False,
        random_state=0,
    )
    return np.asarray(model.fit(features, labels).predict(cases))
