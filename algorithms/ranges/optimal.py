import math
from dataclasses import dataclass

import numpy as np

from dpcomp.algorithms.blas import one_thread
from dpcomp.algorithms.prepared import prepared
from dpcomp.algorithms.ranges.common.base import RangeAlgorithm
from dpcomp.algorithms.ranges.common.grams import axis_gram, cell_gram
from dpcomp.algorithms.ranges.common.queries import AllRanges, Workload
from dpcomp.privacy.budget import Budget
from dpcomp.privacy.guarantees import Guarantee
from dpcomp.privacy.mechanisms import AdditiveNoise
from dpcomp.privacy.noise import Floats, Noise

MAX_SIDE = 1024
# A step costs the cube of the cells, so larger strategies stop at a fraction of a percent.
_MOST_POLISHED, _POLISHED, _NEAR = 256, 1e-6, 4e-3
_MOST_STEPS, _SWEEPS = 30, 2
# Cells that no query tells apart would otherwise get infinite noise.
_RIDGE = 1e-6


@dataclass(frozen=True, kw_only=True)
class OptimalGaussian(RangeAlgorithm):
    """The best unbiased linear mechanism with Gaussian noise (Yuan, Yang, Zhang and Hao, KDD 2016).

    The strategy depends on the workload alone. Each of its columns has length one, and so has each
    column of a product of two. A record therefore moves its answers by one in L2, and all of ρ
    goes to them. Inverting the strategy is post-processing.
    """

    name = "optimal-gaussian"
    summary = "Adds Gaussian noise to the sums of cells that are best for the workload."
    citation = "Yuan, Yang, Zhang and Hao, KDD 2016"
    guarantee = Guarantee.ZCDP
    large_domain_factor = 2

    def declines(self, workload: Workload) -> str | None:
        if max(workload.shape) > MAX_SIDE:
            return f"it optimises for at most {MAX_SIDE:,} cells along an axis"
        return super().declines(workload)

    def seconds_per_trial(self, workload: Workload) -> float:
        sides = _sides(workload)
        return self.seconds_preparing(workload) + math.prod(sides) * (2e-8 + 3e-10 * sum(sides))

    def seconds_preparing(self, workload: Workload) -> float:
        return sum(1e-3 + 1e-6 * side**2 for side in _sides(workload)) / 25

    def release(self, x: Floats, workload: Workload, budget: Budget, noise: Noise) -> Floats:
        additive = AdditiveNoise.paid_from(budget, "strategy")
        factors = strategy(workload)
        with one_thread("numpy"):
            answers = _along_each_axis(factors[::2], x.reshape(_sides(workload)))
            noisy = additive.measure(noise, answers)
            return np.stack([_along_each_axis(factors[1::2], y).reshape(x.shape) for y in noisy])


@dataclass(frozen=True, kw_only=True)
class OptimalAnalytic(OptimalGaussian):
    """The optimal strategy, with the analytic Gaussian mechanism (Balle and Wang, ICML 2018).

    A record moves the strategy's answers by one in L2, as in `OptimalGaussian`. All of ε and δ go
    to them, as the least noise for which that change gives exactly (ε, δ).
    """

    name = "optimal-analytic"
    summary = "Measures the best sums of cells with the least Gaussian noise that gives (ε, δ)."
    citation = "Yuan, Yang, Zhang and Hao, KDD 2016; Balle and Wang, ICML 2018"
    guarantee = Guarantee.APPROXIMATE_DP


def _sides(workload: Workload) -> tuple[int, ...]:
    """Of the strategy's factors. A small grid is optimised whole, as all its ranges need not be."""
    cells = math.prod(workload.shape)
    is_product = cells > MAX_SIDE or isinstance(workload, AllRanges)
    return workload.shape if is_product else (cells,)


def _along_each_axis(matrices: tuple[Floats, ...], values: Floats) -> Floats:
    for matrix in matrices:
        values = (matrix @ values).T
    return values


@prepared
@one_thread("numpy")
def strategy(workload: Workload) -> tuple[Floats, ...]:
    """Each factor, followed by its inverse. Two are optimised in turn, each against the other."""
    if len(workload.shape) == 1:
        return optimise(axis_gram(workload, 0))
    if len(_sides(workload)) == 1:
        return optimise(cell_gram(workload))
    found: dict[int, tuple[Floats, Floats]] = {}
    for axis in [0, 1] * _SWEEPS:
        other = found.get(1 - axis)
        found[axis] = optimise(axis_gram(workload, axis, other and other[1] @ other[1].T))
    return *found[0], *found[1]


def optimise(gram: Floats) -> tuple[Floats, Floats]:
    """The strategy A with columns of length one that minimises tr(gram (AᵀA)⁻¹), and its inverse.

    At the optimum, AᵀA is D⁻¹ (D gram D)^½ D⁻¹ for the diagonal D that gives it a unit diagonal.
    """
    cells = len(gram)
    gram = gram / gram.diagonal().mean() + _RIDGE * np.eye(cells)
    tolerance = _POLISHED if cells <= _MOST_POLISHED else _NEAR
    weights, earlier = np.ones(cells), math.inf
    for _ in range(_MOST_STEPS):
        values, vectors = np.linalg.eigh(weights[:, None] * gram * weights)
        roots = values.clip(min=1e-14 * values[-1]) ** 0.25
        lengths = np.sqrt(vectors**2 @ roots**2)
        inverse = lengths[:, None] * (vectors / roots)
        error = float((gram @ inverse * inverse).sum())
        if error > earlier * (1 - tolerance):
            break
        # Twice the step of the plain fixed-point iteration, which halves the number of steps.
        weights, earlier = lengths**2 / weights, error
    # Turned back, so that the noise does not depend on which signs the eigenvectors were given.
    return (vectors * roots) @ vectors.T / lengths, inverse @ vectors.T
