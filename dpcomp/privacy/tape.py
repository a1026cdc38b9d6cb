"""A stream that keeps a record of its steps, and can give another run's noisy results again.

This file is copied beside programs that draw through a `Stream`, as `noise.py` is.
"""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from dpcomp.privacy.noise import Floats, Ints, Stream

LAPLACE, GAUSSIAN, DECISION, CHOICE, POINT = "laplace", "gaussian", "decision", "choice", "point"
CAUCHY = "cauchy"
_PLUMBING = ("noise.py", "tape.py", "mechanisms.py")


@dataclass(frozen=True)
class Step:
    kind: str
    values: Floats
    """What depends on the data: the values that get noise, or the scores of a choice."""
    frame: Floats
    """The noise's scale, where each run of scores starts, or the edges between the scores."""
    result: Floats
    line: str
    rule: Any = None
    """That of a decision."""


class Tape(Stream):
    """Two with one seed have the same `coins`, so those cannot hide anything."""

    def __init__(self, seed: int, results: Sequence[ArrayLike] | None = None) -> None:
        """With the `results` of another run's steps, it gives those for as long as they fit."""
        self._coins, generator = (np.random.default_rng([seed, each]) for each in range(2))
        super().__init__(generator)
        self.results, self.steps = results, list[Step]()
        self._fresh = Stream(generator)

    @property
    def coins(self) -> np.random.Generator:
        return self._coins

    def measure(self, values: ArrayLike, scale: float | Floats) -> Floats:
        return self._step(LAPLACE, values, scale, self._fresh.measure(values, scale))

    def measure_gaussian(self, values: ArrayLike, sigma: float | Floats) -> Floats:
        return self._step(GAUSSIAN, values, sigma, self._fresh.measure_gaussian(values, sigma))

    def measure_cauchy(self, values: ArrayLike, scale: float) -> Floats:
        return self._step(CAUCHY, values, scale, self._fresh.measure_cauchy(values, scale))

    def decide(self, values: Floats, scale: float | Floats, rule: Callable[[Floats], Any]) -> Any:
        return rule(self._step(DECISION, values, scale, self._fresh.measure(values, scale), rule))

    def pick(self, scores: Floats) -> int:
        drawn = self._fresh.pick(np.asarray(scores))
        return int(self._step(CHOICE, scores, [0], [drawn], ends=len(scores))[0])

    def pick_each(self, scores: Floats, starts: Ints) -> Ints:
        drawn, lengths = self._fresh.pick_each(scores, starts), np.diff(starts, append=len(scores))
        return self._step(CHOICE, scores, starts, drawn, ends=lengths).astype(np.int64)

    def pick_point(self, edges: Floats, scores: Floats) -> float:
        return float(self._step(POINT, scores, edges, self._fresh.pick_point(edges, scores)))

    def _step(
        self, kind: str, values: Any, frame: Any, drawn: Any, rule: Any = None, ends: Any = None
    ) -> Floats:
        """It keeps copies, as an algorithm may go on to change its arrays in place."""
        result = np.array(drawn, float)
        if self.results and len(self.steps) < len(self.results):
            earlier = np.array(self.results[len(self.steps)], float)
            if earlier.size == result.size and (ends is None or (earlier < ends).all()):
                result = earlier.reshape(result.shape)
        values, frame = np.array(values, float), np.array(frame, float)
        self.steps.append(Step(kind, values, frame, result, _calling_line(), rule))
        return result.copy()


def _calling_line() -> str:
    frame = inspect.currentframe()
    while frame and frame.f_back and _is_plumbing(frame.f_code.co_filename):
        frame = frame.f_back
    return f"line {frame.f_lineno} of {Path(frame.f_code.co_filename).name}" if frame else ""


def _is_plumbing(filename: str) -> bool:
    folder, _, name = filename.rpartition("/")
    return name in _PLUMBING and folder == __file__.rpartition("/")[0]
