"""Noise from OpenDP's exact samplers, with each step's cost confirmed by its privacy map."""

import functools
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from opendp.domains import atom_domain, vector_domain
from opendp.measurements import make_gaussian, make_laplace, make_noisy_max
from opendp.measures import max_divergence, zero_concentrated_divergence
from opendp.metrics import l1_distance, l2_distance, linf_distance
from opendp.mod import enable_features

from dpcomp.algorithms.ranges.common.queries import Workload
from dpcomp.privacy.budget import Budget, BudgetError
from dpcomp.privacy.guarantees import Rho, for_each_of
from dpcomp.privacy.noise import Floats, Stream
from dpcomp.releasing.steps import CHOICE, GAUSSIAN, LAPLACE, Step

# OpenDP keeps every mechanism that is not yet through its own vetting behind this switch.
enable_features("contrib")

_GRID = 2**10
"""Noise is whole in these parts of a record, so its spread is that which benchmarks simulate."""
_HELD_BACK = 1e-6
"""Of the budget, since OpenDP rounds each cost up."""
_LARGEST_SCORE, _SCORE_ROUNDING = 2.0**31, 2.0**-10
"""A score is a sum of floats below 2³⁶, so its rounding error is far below the second."""


@dataclass(frozen=True)
class _Sampler:
    draw: Any
    cost: float


class ExactStream(Stream):
    """It takes the system's randomness, and refuses a step that would pass the allowance.

    The allowance protects `rows` rows together.
    """

    def __init__(self, allowance: float | Rho, rows: int) -> None:
        self._is_rho, self._rows = isinstance(allowance, Rho), rows
        self._limit = allowance.rho if isinstance(allowance, Rho) else allowance
        self._spent: Floats = np.zeros(())
        """By a row anywhere, or by a row in each cell."""
        self._ranges: Workload | None = None
        self.steps: list[Step] = []

    def budget(self) -> Budget:
        """For one row, as algorithms take it."""
        amount = self._limit * (1 - _HELD_BACK)
        return Budget(for_each_of(self._rows, Rho(amount) if self._is_rho else amount))

    def over(self, ranges: object) -> Self:
        assert isinstance(ranges, Workload)
        self._ranges = ranges
        return self

    def measure(self, values: ArrayLike, scale: float | Floats) -> Floats:
        return self._add_noise(LAPLACE, values, scale)

    def measure_gaussian(self, values: ArrayLike, sigma: float | Floats) -> Floats:
        return self._add_noise(GAUSSIAN, values, sigma)

    def pick_best(self, scores: Floats, epsilon: float) -> int:
        moved = 1 + _SCORE_ROUNDING
        space = vector_domain(atom_domain(T="f64", nan=False)), linf_distance(T="f64")
        unit = zero_concentrated_divergence() if self._is_rho else max_divergence()
        choose = make_noisy_max(*space, unit, scale := 2 * moved / epsilon)
        spent = self._charge(cost := choose.map(self._rows * moved))
        chosen = int(choose(scores.clip(-_LARGEST_SCORE, _LARGEST_SCORE).tolist()))
        self.steps.append(Step(CHOICE, np.array([chosen]), np.array([scale]), cost, spent))
        return chosen

    @functools.cached_property
    def coins(self) -> np.random.Generator:
        """Seeded with noise on no data, so that all chance in a release comes from OpenDP."""
        seed = _sampler(LAPLACE, 2.0**40, 1).draw(np.zeros(4, np.int64))
        return np.random.default_rng([abs(part) for part in seed])

    @property
    def _generator(self) -> np.random.Generator:  # type: ignore[override]
        raise BudgetError("this kind of step has no exact sampler")

    def _add_noise(self, kind: str, values: ArrayLike, scale: float | Floats) -> Floats:
        counts = np.asarray(values)
        if (kind == GAUSSIAN) != self._is_rho or (counts % 1).any():
            raise BudgetError("a step must add the budget's own kind of noise to whole counts")
        parts, scales = counts.astype(np.int64) * _GRID, np.broadcast_to(scale, counts.shape)
        distinct, places = np.unique(scales.ravel(), return_inverse=True)
        places = places.reshape(counts.shape)
        samplers = [_sampler(kind, float(each), self._rows) for each in distinct]
        costs = np.array([each.cost for each in samplers])[places]
        ranges, self._ranges = self._ranges, None
        spent = self._charge(costs.max() if ranges is None else ranges.spread(costs))
        noisy = np.zeros(counts.shape)
        for place, sampler in enumerate(samplers):
            noisy[places == place] = np.array(sampler.draw(parts[places == place])) / _GRID
        self.steps.append(Step(kind, noisy.copy(), scales, float(costs.max()), spent, ranges))
        return noisy

    def _charge(self, cost: float | Floats) -> float:
        self._spent = self._spent + cost
        if not (most := float(self._spent.max())) <= self._limit:
            raise BudgetError(f"the steps would cost {most}, and {self._limit} is allowed")
        return most


def _sampler(kind: str, scale: float, rows: int) -> _Sampler:
    """One row changes one count by one, so `rows` move the counts by that much in either norm."""
    whole = vector_domain(atom_domain(T="i64"))
    if kind == GAUSSIAN:
        draw = make_gaussian(whole, l2_distance(T="i64"), scale * _GRID)
    else:
        draw = make_laplace(whole, l1_distance(T="i64"), scale * _GRID)
    return _Sampler(draw, draw.map(rows * _GRID))
