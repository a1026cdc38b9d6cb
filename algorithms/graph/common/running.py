"""From noisy values that should never fall to counts of each degree."""

import numpy as np

from dpcomp.privacy.noise import Floats


def rising(noisy: Floats, most: float) -> Floats:
    """The nearest values that never fall, from 0 to `most`."""
    from scipy.optimize import isotonic_regression  # Counts need not wait for it.

    return np.asarray(isotonic_regression(noisy).x.clip(0, most))
