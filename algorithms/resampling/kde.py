import functools
import math
from dataclasses import dataclass

import numpy as np

from dpcomp.algorithms import compiled
from dpcomp.algorithms.base import choice, parameter
from dpcomp.algorithms.resampling.base import Resampler
from dpcomp.privacy.noise import Floats

KERNELS = ("epanechnikov", "gaussian")
# Without a floor, a value that is constant within a group would be published exactly.
_LEAST_SPREAD = 0.01
_NEGLIGIBLE = -30.0


@dataclass(frozen=True, kw_only=True)
class KdeResampler(Resampler):
    """Draws from a kernel density estimate (Tan and Ng, PinKDD 2007).

    It has no differential privacy guarantee, and spends no epsilon. Group sizes are exact,
    bandwidths depend on the records, and every output lies near a real record.
    """

    name = "kde"
    summary = "Moves randomly chosen records by a little noise."
    citation = "Tan and Ng, PinKDD 2007"

    kernel: str = choice(KERNELS[0], "the shape of the noise", among=KERNELS)
    bandwidth: float = parameter(1.0, "a factor on Silverman's rule", low=0.001, high=1000)

    def widths(self, group: Floats, spans: Floats) -> Floats:
        records, dimensions = group.shape
        rule = (4 / ((dimensions + 2) * records)) ** (1 / (dimensions + 4))
        spread = np.maximum(group.std(axis=0, ddof=1), _LEAST_SPREAD * spans)
        return np.asarray(self.bandwidth * rule * spread)

    def resample(self, group: Floats, spans: Floats, coins: np.random.Generator) -> Floats:
        return self.draw(group, spans, len(group), coins)

    def draw(self, group: Floats, spans: Floats, count: int, coins: np.random.Generator) -> Floats:
        shape = (count, group.shape[1])
        is_gaussian = self.kernel == "gaussian"
        steps = coins.standard_normal(shape) if is_gaussian else 2 * coins.beta(2, 2, shape) - 1
        return group[coins.integers(len(group), size=count)] + self.widths(group, spans) * steps

    def log_density(self, group: Floats, spans: Floats, points: Floats) -> Floats:
        widths = self.widths(group, spans)
        is_gaussian = self.kernel == "gaussian"
        peak = 1 / math.sqrt(2 * math.pi) if is_gaussian else 0.75
        centres = np.ascontiguousarray((group / widths).T)
        sums = _log_kernel_sums(centres, np.ascontiguousarray(points / widths), is_gaussian)
        return sums + float(np.log(peak / widths).sum()) - math.log(len(group))

    @classmethod
    @functools.cache
    def warm_up(cls) -> None:
        _log_kernel_sums(np.zeros((1, 1)), np.zeros((1, 1)), True)


@compiled.kernel
def _log_kernel_sums(centres: Floats, points: Floats, is_gaussian: bool) -> Floats:
    """At each point, over attributes × centres, of kernels with width 1 and peak 1."""
    sums, terms = np.empty(len(points)), np.empty(centres.shape[1])
    for p in range(len(points)):
        terms[:] = 0.0 if is_gaussian else 1.0
        for axis in range(len(centres)):
            row, at = centres[axis], points[p, axis]
            if is_gaussian:
                for c in range(len(row)):
                    terms[c] -= 0.5 * (row[c] - at) ** 2
            else:
                for c in range(len(row)):
                    terms[c] *= max(0.0, 1 - (row[c] - at) ** 2)
        top, total = -np.inf if is_gaussian else 0.0, 0.0
        if is_gaussian:
            for term in terms:
                top = max(top, term)
            for term in terms:
                if term - top > _NEGLIGIBLE:
                    total += math.exp(term - top)
        else:
            for term in terms:
                total += term
        sums[p] = top + np.log(total)
    return sums
