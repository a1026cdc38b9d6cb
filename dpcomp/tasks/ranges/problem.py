"""The range-query task: a histogram, optionally resampled to a scale, and a workload."""

import functools
import hashlib
import io
import math
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from dpcomp.algorithms.base import Algorithm
from dpcomp.algorithms.ranges.common.base import RangeAlgorithm
from dpcomp.algorithms.ranges.common.queries import AllRanges, Workload, read_only
from dpcomp.bench.results import mean_or_none
from dpcomp.bench.setting import NOT_FINITE, TrialError
from dpcomp.bench.task import Figures, Problem, Scores, content_key, seeded
from dpcomp.errors import InputError
from dpcomp.privacy.budget import Budget
from dpcomp.privacy.noise import Floats, Ints, Noise
from dpcomp.tasks.ranges.metrics import query_errors

# Samples are held as float64, which is exact a little beyond this.
MAX_SCALE = 10**15
_LARGE_DOMAIN = 512 * 512

_AVERAGED = ("mae", "max_error", "scaled_l1", "scaled_l2", "scaled_linf", "population_rmse")


@dataclass(frozen=True, eq=False)
class RangeProblem(Problem):
    task_name = "ranges"

    counts: Ints
    workload: Workload
    scale: int | None = None
    """The records in each sample. Without it, every sample is `counts` itself."""

    def __post_init__(self) -> None:
        if not (np.isfinite(self.counts) & (self.counts >= 0)).all():
            raise InputError("A count is negative, missing or infinite. Give counts of 0 or more.")
        if self.workload.shape != self.counts.shape:
            asked, held = ("x".join(map(str, each.shape)) for each in (self.workload, self.counts))
            raise InputError(
                f"The workload is for {asked} cells and the data has {held}. Choose another.",
                "workload",
            )
        if self.scale is None:
            return
        if not 1 <= self.scale <= MAX_SCALE or self.scale % 1:
            raise InputError(
                f"The scale must be a whole number from 1 to {MAX_SCALE:,}, not {self.scale}.",
                "scale",
            )
        if not self.counts.any():
            raise InputError("There are no records to resample. Leave the scale out.", "scale")
        # The scale is hashed as text, where 1000 and 1e3 would be two problems.
        object.__setattr__(self, "scale", int(self.scale))

    @property
    def key(self) -> str:
        return content_key(self._data_key, self.workload.key)

    @functools.cached_property
    def _data_key(self) -> str:
        # Casting weighted counts to integers would give different data one key.
        fits_integers = not (self.counts % 1).any() and float(self.counts.max()) < 2**63
        stored = self.counts.astype("<i8" if fits_integers else "<f8")
        cells = hashlib.sha256(stored.tobytes()).hexdigest()
        return content_key(cells, self.counts.shape, self.scale)

    @property
    def samples(self) -> int | None:
        return None if self.scale else 1

    @property
    def records(self) -> int:
        return self.scale or int(self.counts.sum())

    @property
    def _shares(self) -> Floats:
        counts = self.counts.astype(np.float64)
        return counts / float(counts.sum())

    def to_bytes(self) -> bytes:
        arrays: dict[str, Any] = {"counts": self.counts, "scale": self.scale or 0}
        if not isinstance(self.workload, AllRanges):
            arrays |= {"lo": self.workload.lo, "hi": self.workload.hi}
        stored = io.BytesIO()
        np.savez_compressed(stored, **arrays)
        return stored.getvalue()

    @classmethod
    def from_bytes(cls, stored: bytes) -> Self:
        arrays = np.load(io.BytesIO(stored), allow_pickle=False)
        counts = arrays["counts"]
        if "lo" in arrays:
            workload = Workload(counts.shape, arrays["lo"], arrays["hi"])
        else:
            workload = AllRanges(counts.shape)
        return cls(counts, workload, int(arrays["scale"]) or None)

    def declined_by(self, algorithm: Algorithm) -> str | None:
        return _for_ranges(algorithm).declines(self.workload)

    def seconds_per_trial(self, algorithm: Algorithm) -> float:
        ranged = _for_ranges(algorithm)
        factor = ranged.large_domain_factor if self.counts.size > _LARGE_DOMAIN else 1
        scoring = 5e-5 + 1e-8 * (self.counts.size + min(len(self.workload), 10**6))
        return scoring + factor * ranged.seconds_per_trial(self.workload)

    def seconds_per_further_trial(self, algorithm: Algorithm) -> float:
        preparing = _for_ranges(algorithm).seconds_preparing(self.workload)
        return self.seconds_per_trial(algorithm) - preparing

    def sample(self, seed: int, number: int) -> Floats:
        """DPBench's data generator: `scale` records drawn from the histogram's shape."""
        if self.scale is None:
            return self.counts.astype(np.float64)
        # Drawing over occupied cells alone keeps rounding from putting records in an empty one.
        occupied = self.counts > 0
        rng = seeded(content_key(self._data_key, int(seed)), number)
        x = np.zeros(self.counts.shape)
        x[occupied] = rng.multinomial(self.scale, self._shares[occupied])
        return x

    def release(
        self, algorithm: Algorithm, epsilon: float | None, x: Floats, noise: Noise
    ) -> Floats:
        budget = Budget(epsilon)
        estimates = _for_ranges(algorithm).release(read_only(x), self.workload, budget, noise)
        if estimates.shape != (expected := (len(noise), *x.shape)):
            raise ValueError(f"expected estimates of shape {expected}, not {estimates.shape}")
        # The scores would not show a fault in a cell that no query reads.
        if not np.isfinite(estimates).all():
            raise TrialError(NOT_FINITE)
        return estimates

    def outputs(self, algorithm: Algorithm, epsilon: float | None, noise: Noise) -> list[Floats]:
        return [*self.release(algorithm, epsilon, self.sample(0, 0), noise)]

    def score(
        self, algorithm: Algorithm, epsilon: float | None, seed: int, sample: int, noise: Noise
    ) -> Scores:
        x = self.sample(seed, sample)
        estimates = self.release(algorithm, epsilon, x, noise)
        errors = query_errors(self.workload, estimates - x)
        scores = {
            "rmse": errors.rmse,
            "mae": errors.mean_absolute,
            "max_error": errors.largest,
            "overlap": errors.overlap,
            "earlier_runs": np.arange(len(noise), dtype=np.float64),
        }
        if records := float(x.sum()):
            # DPBench divides the L2 norm by the number of queries, not by its root.
            scores["scaled_l2"] = errors.rmse / (math.sqrt(len(self.workload)) * records)
            scores["scaled_l1"] = errors.mean_absolute / records
            scores["scaled_linf"] = errors.largest / records
        if self.scale:
            population = self.scale * self._shares
            scores["population_rmse"] = query_errors(self.workload, estimates - population).rmse
        return scores

    @classmethod
    def summarise(cls, scores: Scores) -> Figures:
        figures = {name: mean_or_none(scores[name]) for name in _AVERAGED}
        population = scores["population_rmse"]
        figures["population_rmse_p95"] = (
            float(np.quantile(population, 0.95)) if len(population) else None
        )
        figures["squared_bias"] = figures["variance"] = None
        if pairs := scores["earlier_runs"].sum():
            mean_square = float(np.square(scores["rmse"]).mean())
            squared_bias = min(max(float(scores["overlap"].sum() / pairs), 0.0), mean_square)
            figures |= {"squared_bias": squared_bias, "variance": mean_square - squared_bias}
        return figures


def _for_ranges(algorithm: Algorithm) -> RangeAlgorithm:
    if not isinstance(algorithm, RangeAlgorithm):
        raise TypeError(f"{algorithm.name} is not a RangeAlgorithm")
    return algorithm
