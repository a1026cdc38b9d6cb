"""The conditions under which scikit-learn runs. It is imported late, as that takes a second."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from dpcomp.algorithms.blas import one_thread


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
