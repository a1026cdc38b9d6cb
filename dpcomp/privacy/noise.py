"""The only source of randomness for built-in algorithms, and for programs that choose it.

True values reach an output through a `Stream`'s methods alone, which lets the audit replay a trial
on neighbouring data and add up the privacy loss that was really incurred. This file is copied
beside such programs, so it imports nothing of DPComp's.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]

_Decision = TypeVar("_Decision")
_NEGLIGIBLE = -700.0
_HELD_AT_ONCE = 2**20


class Stream:
    """One trial's randomness."""

    def __init__(self, generator: np.random.Generator) -> None:
        self._generator = generator

    def measure(self, values: ArrayLike, scale: float | Floats) -> Floats:
        """The Laplace mechanism: `values` plus independent noise of this scale."""
        return self._with_noise(values, scale)

    def measure_gaussian(self, values: ArrayLike, sigma: float | Floats) -> Floats:
        """The Gaussian mechanism: `values` plus independent noise of this standard deviation."""
        noisy = self._generator.standard_normal(np.shape(values))
        noisy *= sigma
        noisy += np.asarray(values)
        return noisy

    def measure_cauchy(self, values: ArrayLike, scale: float) -> Floats:
        """`values` plus Cauchy noise. Its tails are so heavy that the scale may follow the data."""
        return np.asarray(
            scale * self._generator.standard_cauchy(np.shape(values)) + np.asarray(values)
        )

    def decide(
        self, values: Floats, scale: float | Floats, rule: Callable[[Floats], _Decision]
    ) -> _Decision:
        """Apply `rule` to noisy values and reveal only its decision, which can cost far less."""
        return rule(self._with_noise(values, scale))

    def pick(self, scores: Floats) -> int:
        """The exponential mechanism: an index, with probability proportional to exp(score)."""
        # Weights this small change no sum, and computing ones that underflow is slow.
        weights = np.exp(np.maximum(scores - scores.max(), _NEGLIGIBLE)).cumsum()
        return int(weights.searchsorted((1 - self._generator.random()) * weights[-1]))

    def pick_best(self, scores: Floats, epsilon: float) -> int:
        """`pick`, where a record moves each score by at most one. It costs ε, or ρ = ε²/8."""
        return self.pick(scores * epsilon / 2)

    def pick_each(self, scores: Floats, starts: Ints) -> Ints:
        """One `pick` in each run of scores, as an index within the run."""
        lengths = np.diff(starts, append=len(scores))
        relative = scores - np.maximum.reduceat(scores, starts).repeat(lengths)
        weights = np.exp(np.maximum(relative, _NEGLIGIBLE)).cumsum()
        after = weights[starts + lengths - 1]
        drawn = after - self._generator.random(len(starts)) * np.diff(after, prepend=0)
        return np.asarray(weights.searchsorted(drawn) - starts).clip(min=0)

    def pick_point(self, edges: Floats, scores: Floats) -> float:
        """The exponential mechanism on a line. Between two `edges`, density goes as exp(score)."""
        gaps = np.diff(edges)
        with np.errstate(divide="ignore"):
            chosen = self.pick(scores + np.log(gaps))
        return float(edges[chosen + 1] - self._generator.random() * gaps[chosen])

    def over(self, ranges: object) -> "Stream":
        """Says which cells the next step counts, so that a real release can charge those alone."""
        return self

    @property
    def coins(self) -> np.random.Generator:
        """For draws that privacy does not rest on, such as a random code or a tie's winner."""
        return self._generator

    def _with_noise(self, values: ArrayLike, scale: float | Floats) -> Floats:
        # A difference of exponentials is Laplace, and needs no logarithm per draw.
        noisy = self._generator.standard_exponential(np.shape(values))
        noisy -= self._generator.standard_exponential(np.shape(values))
        noisy *= scale
        noisy += np.asarray(values)
        return noisy


class Noise:
    """The streams of several trials that run side by side."""

    def __init__(self, streams: Iterable[Stream]) -> None:
        self._streams = list(streams)

    def __iter__(self) -> Iterator[Stream]:
        return iter(self._streams)

    def __len__(self) -> int:
        return len(self._streams)

    def in_parts(self, numbers: int) -> Iterator["Noise"]:
        """So that trials whose outputs have so many numbers are not all held at once."""
        step = max(1, _HELD_AT_ONCE // numbers)
        return (Noise(self._streams[at : at + step]) for at in range(0, len(self), step))

    def measure(self, values: ArrayLike, scale: float | Floats) -> Floats:
        """Measure the same values once in every trial. Trials are the result's first axis."""
        return np.stack([stream.measure(values, scale) for stream in self])

    def measure_gaussian(self, values: ArrayLike, sigma: float | Floats) -> Floats:
        return np.stack([stream.measure_gaussian(values, sigma) for stream in self])
