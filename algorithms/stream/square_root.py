from dataclasses import dataclass

import numpy as np

from dpcomp.algorithms.stream.common.base import StreamAlgorithm, windowed
from dpcomp.privacy.budget import Budget
from dpcomp.privacy.guarantees import Guarantee
from dpcomp.privacy.mechanisms import AdditiveNoise
from dpcomp.privacy.noise import Floats, Noise


@dataclass(frozen=True, kw_only=True)
class SquareRoot(StreamAlgorithm):
    """The square root of summing (Fichtenberger, Henzinger and Upadhyay, ICML 2023).

    Two passes of one filter, which looks only back, give the running totals. All of ρ goes to the
    result of the first. A record moves that by at most the length of the filter's weights.
    """

    name = "square-root"
    summary = "Sums in two equal halves, and adds Gaussian noise between them."
    citation = "Fichtenberger, Henzinger and Upadhyay, ICML 2023"
    guarantee = Guarantee.ZCDP
    nanoseconds_per_step = 150

    def release(self, x: Floats, window: int, budget: Budget, noise: Noise) -> Floats:
        weights = np.append(1, np.cumprod(1 - 0.5 / np.arange(1, len(x))))
        size = 1 << (2 * len(x) - 1).bit_length()
        spectrum, length = np.fft.rfft(weights, size), np.sqrt(np.square(weights).sum())

        def filtered(values: Floats) -> Floats:
            return np.fft.irfft(np.fft.rfft(values, size) * spectrum, size)[..., : len(x)]

        noisy = AdditiveNoise.paid_from(budget, "halves").measure(noise, filtered(x) / length)
        return windowed(filtered(noisy * length), window)
