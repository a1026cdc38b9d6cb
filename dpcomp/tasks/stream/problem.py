"""The stream task: each step's count, and the error of the answers that follow them."""

import functools
import hashlib
import io
import math
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from dpcomp.algorithms.base import Algorithm
from dpcomp.algorithms.stream.common.base import StreamAlgorithm, windowed
from dpcomp.bench.programs.submitted import Submitted
from dpcomp.bench.results import mean_or_none
from dpcomp.bench.statistics import as_root_mean_square
from dpcomp.bench.task import Figures, Problem, Scores, content_key
from dpcomp.privacy.budget import Budget
from dpcomp.privacy.guarantees import Allowance, for_each_of
from dpcomp.privacy.noise import Floats, Ints, Noise
from dpcomp.tables.people import People

RMS = "rms"


def is_offline(label: str) -> bool:
    return label.partition(":")[0].removesuffix("-gaussian") == "offline"


@dataclass(frozen=True, eq=False)
class StreamProblem(Problem):
    task_name = "stream"

    counts: Ints
    window: int
    """For running totals, the number of steps."""
    people: People | None = None
    """The steps of each one's records. With them, a whole person is protected."""
    cap: int = 1

    @functools.cached_property
    def key(self) -> str:
        digest = hashlib.sha256(self.counts.astype("<i8").tobytes()).hexdigest()
        return content_key(digest, self.window, self.people and [self.people.key, self.cap])

    @property
    def samples(self) -> int:
        return 1

    @functools.cached_property
    def truth(self) -> Floats:
        return windowed(self.counts.cumsum(dtype=float), self.window)

    @functools.cached_property
    def given(self) -> Floats:
        """What an algorithm gets. A cap keeps a person's first records, as it cannot wait."""
        if not self.people:
            return self.counts.astype(float)
        return np.bincount(self.people.earliest(self.cap), minlength=len(self.counts)).astype(float)

    def to_bytes(self) -> bytes:
        people: dict[str, Any] = (
            {"sizes": self.people.sizes, "rows": self.people.rows} if self.people else {}
        )
        np.savez_compressed(
            stored := io.BytesIO(), counts=self.counts, window=self.window, **people
        )
        return stored.getvalue()

    @classmethod
    def from_bytes(cls, stored: bytes) -> Self:
        arrays = np.load(io.BytesIO(stored), allow_pickle=False)
        people = People(arrays["sizes"], arrays["rows"]) if "rows" in arrays else None
        return cls(arrays["counts"], int(arrays["window"]), people)

    def declined_by(self, algorithm: Algorithm) -> str | None:
        return _for_streams(algorithm).declines(len(self.counts))

    def seconds_per_trial(self, algorithm: Algorithm) -> float:
        preparing = _for_streams(algorithm).seconds_preparing(len(self.counts)) / 50
        return preparing + self.seconds_per_further_trial(algorithm)

    def seconds_per_further_trial(self, algorithm: Algorithm) -> float:
        return 1e-4 + 1e-9 * (10 + _for_streams(algorithm).nanoseconds_per_step) * len(self.counts)

    def outputs(
        self, algorithm: Algorithm, epsilon: Allowance | None, noise: Noise
    ) -> list[Floats]:
        assert epsilon
        budget = Budget(for_each_of(self.cap, epsilon) if self.people else epsilon)
        return [*_for_streams(algorithm).release(self.given.copy(), self.window, budget, noise)]

    def score(
        self, algorithm: Algorithm, epsilon: Allowance | None, seed: int, sample: int, noise: Noise
    ) -> Scores:
        kept, runs = windowed(self.given.cumsum(), self.window), []
        for part in noise.in_parts(len(kept)):
            if isinstance(algorithm, Submitted):
                # A program that had met this stream before would know its future.
                algorithm.program.close()
            runs += [self._errors(each, kept) for each in self.outputs(algorithm, epsilon, part)]
        return {name: np.array([run[name] for run in runs], float) for name in runs[0]}

    def _errors(self, answers: Floats, kept: Floats) -> dict[str, float]:
        errors = answers - self.truth
        scores = {RMS: _rms(errors), "worst_step": np.abs(errors).max()}
        if self.people:
            scores["lost_rows"] = self.counts.sum() - self.given.sum()
            scores["lost_rms"], scores["noise_rms"] = _rms(kept - self.truth), _rms(answers - kept)
        return scores

    def neighbours(self) -> dict[str, Self]:
        """A record at the first step lies in the most intervals, and moves the most answers."""
        steps = np.arange(len(self.counts))
        return {
            f"one more record at step {step + 1:,}": replace(
                self, counts=self.counts + (steps == step)
            )
            for step in sorted({0, len(steps) // 2})
        }

    @classmethod
    def observations(cls, scores: Scores) -> Floats:
        return as_root_mean_square(scores[RMS])

    @classmethod
    def summarise(cls, scores: Scores) -> Figures:
        figures = {
            "rms_error": _rms(scores[RMS]) if len(scores[RMS]) else None,
            "worst_step": mean_or_none(scores["worst_step"]),
        }
        of_people = ("lost_rows", "lost_rms", "noise_rms")
        return figures | {name: _rms(scores[name]) for name in of_people if len(scores[name])}

    @classmethod
    def objection(cls, label: str) -> str | None:
        return "it waits for the whole stream" if is_offline(label) else None


def _rms(values: Floats) -> float:
    return math.sqrt(np.square(values).mean())


def _for_streams(algorithm: Algorithm) -> StreamAlgorithm:
    if not isinstance(algorithm, StreamAlgorithm):
        raise TypeError(f"{algorithm.name} is not a StreamAlgorithm")
    return algorithm
