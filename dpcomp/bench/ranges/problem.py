"""The range-query task: a histogram, optionally resampled to a scale, and a workload."""

import functools
import hashlib
import io
import math
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from dpcomp.algorithms.base import Algorithm, Guarantee
from dpcomp.algorithms.budget import Budget
from dpcomp.algorithms.noise import Floats, Ints, Noise
from dpcomp.algorithms.ranges.common.base import RangeAlgorithm
from dpcomp.algorithms.ranges.common.queries import AllRanges, Workload
from dpcomp.bench.ranges.metrics import query_errors
from dpcomp.bench.results import mean_or_none
from dpcomp.bench.task import Figures, Problem, Scores, Task, content_key, seeded
from dpcomp.errors import InputError

_AVERAGED = ("mae", "max_error", "scaled_l1", "scaled_l2", "scaled_linf", "population_rmse")


@dataclass(frozen=True, eq=False)
class RangeProblem(Problem):
    task_name = "ranges"

    counts: Ints
    workload: Workload
    scale: int | None = None
    """The records in each sample. Without it, every sample is `counts` itself."""

    def __post_init__(self) -> None:
        if self.scale and not self.counts.any():
            raise InputError("There are no records to resample. Leave the scale out.", "scale")

    @property
    def key(self) -> str:
        return content_key(self._data_key, self.workload.key)

    @functools.cached_property
    def _data_key(self) -> str:
        cells = hashlib.sha256(self.counts.astype("<i8").tobytes()).hexdigest()
        return content_key(cells, self.counts.shape, self.scale)

    @property
    def resampled(self) -> bool:
        return self.scale is not None

    @property
    def records(self) -> int:
        return self.scale or int(self.counts.sum())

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
        scoring = 5e-5 + 1e-8 * (self.counts.size + min(len(self.workload), 10**6))
        return scoring + _for_ranges(algorithm).seconds_per_trial(self.workload)

    def sample(self, seed: int, number: int) -> Floats:
        """DPBench's data generator: `scale` records drawn from the histogram's shape."""
        if self.scale is None:
            return self.counts.astype(np.float64)
        # Drawing over occupied cells alone keeps rounding from putting records in an empty one.
        occupied = self.counts > 0
        shares = self.counts[occupied] / self.counts.sum()
        x = np.zeros(self.counts.shape)
        x[occupied] = seeded(content_key(self._data_key, seed), number).multinomial(
            self.scale, shares
        )
        return x

    def release(self, algorithm: Algorithm, epsilon: float, x: Floats, noise: Noise) -> Floats:
        # The referee scores against x, so a contestant gets no way to change it.
        readable = x.view()
        readable.flags.writeable = False
        estimates = _for_ranges(algorithm).release(readable, self.workload, Budget(epsilon), noise)
        if estimates.shape != (expected := (len(noise), *x.shape)):
            raise ValueError(f"expected estimates of shape {expected}, not {estimates.shape}")
        return estimates

    def score(
        self, algorithm: Algorithm, epsilon: float, seed: int, sample: int, noise: Noise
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
        if records := self.records:
            # DPBench divides the L2 norm by the number of queries, not by its root.
            scores["scaled_l2"] = errors.rmse / (math.sqrt(len(self.workload)) * records)
            scores["scaled_l1"] = errors.mean_absolute / records
            scores["scaled_linf"] = errors.largest / records
        if self.scale:
            population = self.counts * (self.scale / self.counts.sum())
            scores["population_rmse"] = query_errors(self.workload, estimates - population).rmse
        return scores

    @classmethod
    def summarise(cls, scores: Scores) -> Figures:
        figures = {name: mean_or_none(scores[name]) for name in _AVERAGED}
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


TASK = Task(RangeProblem.task_name, RangeProblem, Guarantee.PURE_DP, ranked_by="rmse")
