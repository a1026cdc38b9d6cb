"""The only source of randomness for built-in algorithms.

True values reach an output through `measure` alone, which lets the conformance suite replay a
trial on neighbouring data and add up the privacy loss that was really incurred.
"""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]


class Stream:
    """One trial's randomness."""

    def __init__(self, generator: np.random.Generator) -> None:
        self._generator = generator

    def measure(self, values: ArrayLike, scale: float | Floats) -> Floats:
        """The Laplace mechanism: `values` plus independent noise of this scale."""
        # A difference of exponentials is Laplace, and needs no logarithm per draw.
        first, second = self._generator.standard_exponential((2, *np.shape(values)))
        return np.asarray((first - second) * scale + values)


class Noise:
    """The streams of several trials that run side by side."""

    def __init__(self, streams: Iterable[Stream]) -> None:
        self._streams = list(streams)

    def __iter__(self) -> Iterator[Stream]:
        return iter(self._streams)

    def __len__(self) -> int:
        return len(self._streams)

    def measure(self, values: ArrayLike, scale: float | Floats) -> Floats:
        """Measure the same values once in every trial. Trials are the result's first axis."""
        return np.stack([stream.measure(values, scale) for stream in self])
