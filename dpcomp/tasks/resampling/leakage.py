"""Two measures of what a release gives away about one class's records (records × attributes)."""

from collections.abc import Sequence

import numpy as np

from dpcomp.algorithms.resampling.base import Resampler
from dpcomp.algorithms.resampling.kde import KdeResampler
from dpcomp.privacy.noise import Floats

_DAPL_POINTS = 400
# The AUC's standard error is under 0.01 by then.
_MOST_PROBES = 2000


def dapl(
    resampler: Resampler,
    pooled: Floats,
    site_sizes: Sequence[int],
    spans: Floats,
    coins: np.random.Generator,
) -> float | None:
    """Estimate the sites' mean total variation distance from the true density (Tan and Ng).

    The pooled records' Gaussian estimate stands in for that density. Each site is drawn afresh
    from it, because its real records would make the distance zero for a single site.
    """
    truth = KdeResampler(kernel="gaussian")
    points = truth.draw(pooled, spans, _DAPL_POINTS, coins)
    true_density = truth.log_density(pooled, spans, points)
    distances = []
    for size in site_sizes:
        density = resampler.log_density(truth.draw(pooled, spans, size, coins), spans, points)
        if density is None:
            return None
        distances.append(-np.expm1(np.minimum(density - true_density, 0)).mean())
    return float(np.average(distances, weights=site_sizes))


def membership_auc(
    released: Floats, members: Floats, outsiders: Floats, coins: np.random.Generator
) -> float:
    """The chance that a member lies nearer to the release than an outsider does."""
    from sklearn.neighbors import NearestNeighbors

    search = NearestNeighbors(n_neighbors=1).fit(released)
    inside, outside = (
        np.sort(search.kneighbors(coins.permutation(probes)[:_MOST_PROBES])[0].ravel())
        for probes in (members, outsiders)
    )
    nearer = inside.searchsorted(outside, "left") + inside.searchsorted(outside, "right")
    return float(nearer.mean() / (2 * len(inside)))
