"""The classifiers that the server trains on the pooled records."""

from typing import Any

import numpy as np

from dpcomp.algorithms.records import Records

LEARNERS = {"knn": "5 nearest neighbours", "nb": "naive Bayes", "mlp": "neural network"}
_NEIGHBOURS = 5


def error_rate(learner: str, train: Records, test: Records) -> float:
    """The share of `test` that is misclassified. Call it within `learning`."""
    centre, spread = train.values.mean(axis=1), train.values.std(axis=1)
    varies = np.ptp(train.values, axis=1) > 0
    if np.count_nonzero(train.class_sizes) == 1 or not varies.any():
        return float(np.mean(test.labels != train.class_sizes.argmax()))
    features, cases = (
        (each.values[varies].T - centre[varies]) / spread[varies] for each in (train, test)
    )
    model = _model(learner, len(train)).fit(features, train.labels)
    return float(np.mean(model.predict(cases) != test.labels))


def seconds_to_learn(learner: str, records: int, attributes: int) -> float:
    # Up to 15 attributes scikit-learn searches a k-d tree, which prunes less with each one.
    searching = (
        2e-10 * attributes * min(records, 300 * 2**attributes)
        if attributes <= 15
        else 1e-9 * records
    )
    costs = {
        "knn": 2e-3 + records * (3e-6 + searching),
        "nb": 1e-3 + 2e-8 * records * attributes,
        "mlp": 1.5e-2 + 3e-5 * records,
    }
    return float(costs[learner])


def _model(learner: str, records: int) -> Any:
    from sklearn.naive_bayes import GaussianNB
    from sklearn.neighbors import KNeighborsClassifier
    from sklearn.neural_network import MLPClassifier

    if learner == "knn":
        return KNeighborsClassifier(min(_NEIGHBOURS, records))
    if learner == "nb":
        return GaussianNB()
    return MLPClassifier([10], "tanh", solver="lbfgs", alpha=1, max_iter=100, random_state=0)
