"""The range-query task: a histogram, optionally resampled to a scale, and a workload."""

import functools
import hashlib
import io
import math
import threading
from dataclasses import dataclass
from typing import Any, Self

import cachetools
import numpy as np

from dpcomp.algorithms.base import Algorithm
from dpcomp.algorithms.ranges.common.base import RangeAlgorithm
from dpcomp.algorithms.ranges.common.post import RAW, post_processed
from dpcomp.algorithms.ranges.common.queries import AllRanges, Workload, read_only
from dpcomp.bench.results import mean_or_none
from dpcomp.bench.setting import NOT_FINITE, Setting, TrialError
from dpcomp.bench.task import Figures, Problem, Scores, content_key, seeded
from dpcomp.errors import InputError
from dpcomp.privacy.budget import Budget
from dpcomp.privacy.guarantees import Allowance, for_each_of
from dpcomp.privacy.noise import Floats, Ints, Noise
from dpcomp.tables.people import People
from dpcomp.tasks.ranges.metrics import query_errors

# Samples are held as float64, which is exact a little beyond this.
MAX_SCALE = 10**15
_LARGE_DOMAIN = 512 * 512
RMS, WORST, RELATIVE = "rmse", "max_error", "max_relative_error"
"""The scores that the adviser's target can limit."""

_AVERAGED = ("mae", "max_error", "scaled_l1", "scaled_l2", "scaled_linf", "population_rmse")
_OF_PEOPLE = ("lost_rows", "lost_rmse", "noise_rmse")


@dataclass(frozen=True, eq=False)
class RangeProblem(Problem):
    task_name = "ranges"
    advised_scores = RMS, WORST, RELATIVE

    counts: Ints
    workload: Workload
    scale: int | None = None
    """The records in each sample. Without it, every sample is `counts` itself."""
    people: People | None = None
    """The cell of each of their records. With them, a whole person is protected."""
    cap: int = 1
    """The most records that a sample keeps of each of the `people`."""
    relative_above: float | None = None
    """With it, the queries with a greater answer are also scored relative to that answer."""
    post: str = RAW
    """How every estimate is post-processed."""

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
        if self.people:
            raise InputError("People's rows cannot be resampled. Leave the scale out.", "scale")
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
        return self.noise_key if self.post == RAW else content_key(self.noise_key, self.post)

    @property
    def noise_key(self) -> str:
        """So a processed trial is the raw trial of the same number, processed."""
        capping = [[self.people.key, self.cap]] if self.people else []
        relative = [] if self.relative_above is None else [self.relative_above]
        return content_key(self._data_key, self.workload.key, *capping, *relative)

    @functools.cached_property
    def _data_key(self) -> str:
        # Casting weighted counts to integers would give different data one key.
        fits_integers = not (self.counts % 1).any() and float(self.counts.max()) < 2**63
        stored = self.counts.astype("<i8" if fits_integers else "<f8")
        cells = hashlib.sha256(stored.tobytes()).hexdigest()
        return content_key(cells, self.counts.shape, self.scale)

    @property
    def samples(self) -> int | None:
        return None if self.scale or self.people else 1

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
        if self.people:
            arrays |= {"sizes": self.people.sizes, "cells": self.people.rows}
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
        people = People(arrays["sizes"], arrays["cells"]) if "sizes" in arrays else None
        return cls(counts, workload, int(arrays["scale"]) or None, people)

    def declined_by(self, algorithm: Algorithm) -> str | None:
        if self.people and algorithm.public:
            return "it takes the record count as public, which would reveal a person's rows"
        return _for_ranges(algorithm).declines(self.workload)

    def seconds_per_trial(self, algorithm: Algorithm) -> float:
        ranged = _for_ranges(algorithm)
        factor = ranged.large_domain_factor if self.counts.size > _LARGE_DOMAIN else 1
        scoring = 5e-5 + 1e-8 * (self.counts.size + min(len(self.workload), 10**6))
        scoring *= 1 + bool(self.people) + 2 * (self.post != RAW)
        return scoring + factor * ranged.seconds_per_trial(self.workload)

    def seconds_per_further_trial(self, algorithm: Algorithm) -> float:
        preparing = _for_ranges(algorithm).seconds_preparing(self.workload)
        return self.seconds_per_trial(algorithm) - preparing

    @property
    def seconds_per_sample(self) -> float:
        return self.people.seconds_to_cap if self.people else 0.0

    def sample(self, seed: int, number: int) -> Floats:
        """What an algorithm is given: capped people, or DPBench's draw of `scale` records."""
        if self.people:
            key = content_key(self.people.key, self.counts.shape, self.cap, int(seed))
            return _capped_counts(self, key, number)
        if self.scale is None:
            return self.counts.astype(np.float64)
        # Drawing over occupied cells alone keeps rounding from putting records in an empty one.
        occupied = self.counts > 0
        rng = seeded(content_key(self._data_key, int(seed)), number)
        x = np.zeros(self.counts.shape)
        x[occupied] = rng.multinomial(self.scale, self._shares[occupied])
        return x

    def truth(self, sample: Floats) -> Floats:
        """What a release of this sample is scored against. It has the rows that a cap drops."""
        return self.counts.astype(np.float64) if self.people else sample

    def release(
        self, algorithm: Algorithm, epsilon: Allowance | None, x: Floats, noise: Noise
    ) -> Floats:
        budget = Budget(for_each_of(self.cap, epsilon) if self.people and epsilon else epsilon)
        estimates = _for_ranges(algorithm).release(read_only(x), self.workload, budget, noise)
        if estimates.shape != (expected := (len(noise), *x.shape)):
            raise ValueError(f"expected estimates of shape {expected}, not {estimates.shape}")
        # The scores would not show a fault in a cell that no query reads.
        if not np.isfinite(estimates).all():
            raise TrialError(NOT_FINITE)
        return post_processed(estimates, self.post)

    def outputs(
        self, algorithm: Algorithm, epsilon: Allowance | None, noise: Noise
    ) -> list[Floats]:
        return [*self.release(algorithm, epsilon, self.sample(0, 0), noise)]

    @property
    def kind(self) -> int:
        return self.counts.ndim

    def score(
        self, algorithm: Algorithm, epsilon: Allowance | None, seed: int, sample: int, noise: Noise
    ) -> Scores:
        given = self.sample(seed, sample)
        estimates, x = self.release(algorithm, epsilon, given, noise), self.truth(given)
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
        if self.people:
            lost = query_errors(self.workload, (given - x)[np.newaxis]).rmse
            scores["lost_rmse"] = lost.repeat(len(noise))
            scores["lost_rows"] = np.full(len(noise), records - given.sum())
            scores["noise_rmse"] = query_errors(self.workload, estimates - given).rmse
        if self.relative_above is not None:
            scores["max_relative_error"] = self.relative_errors(x, estimates)
        return scores

    def relative_errors(self, truth: Floats, estimates: Floats) -> Floats:
        """Each estimate's greatest, as a share of the query's own answer."""
        answers = self.workload.answer(truth)
        is_large = answers > (self.relative_above or 0)
        errors = np.abs(self.workload.answer(estimates - truth)[:, is_large])
        return np.asarray((errors / answers[is_large]).max(axis=1, initial=0))

    @classmethod
    def summarise(cls, scores: Scores) -> Figures:
        figures = {name: mean_or_none(scores[name]) for name in _AVERAGED}
        figures |= {name: mean_or_none(scores[name]) for name in _OF_PEOPLE if len(scores[name])}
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


def replayed(setting: Setting, trial: int) -> tuple[Floats, Floats]:
    """The true counts, and what this trial released."""
    problem = setting.posed
    assert isinstance(problem, RangeProblem)
    x = problem.sample(setting.seed, trial // problem.task.runs_per_sample)
    (estimate,) = problem.release(setting.algorithm, setting.allowance, x, setting.noise([trial]))
    return problem.truth(x), estimate


@cachetools.cached(
    cachetools.LRUCache(2**25, getsizeof=lambda counts: counts.nbytes),
    key=lambda problem, key, number: (key, number),
    lock=threading.Lock(),
)
def _capped_counts(problem: RangeProblem, key: str, number: int) -> Floats:
    """Kept, as every algorithm meets the same samples."""
    assert problem.people
    kept = problem.people.capped(problem.cap, seeded(key, number))
    counts = np.bincount(kept, minlength=problem.counts.size).reshape(problem.counts.shape)
    return read_only(counts.astype(np.float64))


def _for_ranges(algorithm: Algorithm) -> RangeAlgorithm:
    if not isinstance(algorithm, RangeAlgorithm):
        raise TypeError(f"{algorithm.name} is not a RangeAlgorithm")
    return algorithm
