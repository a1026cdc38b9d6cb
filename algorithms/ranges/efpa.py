import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from dpcomp.algorithms.base import parameter
from dpcomp.algorithms.ranges.common.base import RangeAlgorithm
from dpcomp.algorithms.ranges.common.queries import Workload
from dpcomp.privacy.budget import Budget
from dpcomp.privacy.guarantees import Guarantee
from dpcomp.privacy.noise import Floats, Ints, Noise, Stream

Spectrum = NDArray[np.complex128]


@dataclass(frozen=True, kw_only=True)
class Efpa(RangeAlgorithm):
    """Enhanced Fourier perturbation (Ács, Castelluccia and Chen, ICDM 2012).

    The transform is orthonormal, so a record moves the coordinates by a vector of length one. A
    share `rho` of epsilon picks a cutoff by the length of what is dropped, which therefore changes
    by one at most. The rest measures the z kept coordinates, which change by √z in all at most.
    """

    name = "efpa"
    summary = "Keeps the data's lowest frequencies, and adds noise to those."
    citation = "Ács, Castelluccia and Chen, ICDM 2012"
    dimensions = (1,)
    nanoseconds_per_cell = 25

    rho: float = parameter(0.5, "the cutoff's share of epsilon", low=0.01, high=0.99)

    def release(self, x: Floats, workload: Workload, budget: Budget, noise: Noise) -> Floats:
        selecting = budget.spend("cutoff", self.rho * budget.epsilon)
        measuring = budget.spend_rest("coefficients")
        gain = self._gain(len(x))
        spectrum = np.fft.rfft(x, norm="ortho") * gain
        # Each frequency stands for two real coordinates, but for the two that have no phase.
        frequencies = np.arange(len(spectrum))
        coordinates = np.where((frequencies == 0) | (2 * frequencies == len(x)), 1, 2)
        kept = coordinates.cumsum()
        # Summed from the top, so that rounding cannot make it negative.
        dropped = np.append((coordinates * np.abs(spectrum) ** 2)[:0:-1].cumsum()[::-1], 0)
        scores = -selecting / 2 * (np.sqrt(dropped) + math.sqrt(2) * kept / measuring)
        estimates = []
        for stream in noise:
            cutoff = stream.pick(scores)
            scale = math.sqrt(kept[cutoff]) / measuring
            noisy = self._perturb(spectrum[: cutoff + 1], coordinates[: cutoff + 1], scale, stream)
            estimates.append(np.fft.irfft(noisy / gain, len(x), norm="ortho"))
        return np.stack(estimates)

    def _gain(self, cells: int) -> float:
        return 1

    def _perturb(self, kept: Spectrum, coordinates: Ints, scale: float, stream: Stream) -> Spectrum:
        stretch, has_phase = np.sqrt(coordinates), coordinates == 2
        noisy = stream.measure(stretch * kept.real, scale).astype(np.complex128)
        noisy[has_phase] += 1j * stream.measure((stretch * kept.imag)[has_phase], scale)
        return np.asarray(noisy / stretch)


@dataclass(frozen=True, kw_only=True)
class EfpaDPBench(Efpa):
    """EFPA (Ács, Castelluccia and Chen, ICDM 2012) as DPBench's code has it. It is NOT private.

    It divides epsilon as `Efpa` does, but its transform is √n times too large for the noise, and it
    releases the true phases.
    """

    name = "efpa-dpbench"
    summary = "EFPA as DPBench ran it, which reveals the true phases and is not private."
    guarantee = Guarantee.NONE

    def _gain(self, cells: int) -> float:
        return math.sqrt(cells)

    def _perturb(self, kept: Spectrum, coordinates: Ints, scale: float, stream: Stream) -> Spectrum:
        return np.asarray(stream.measure(np.abs(kept), scale) * np.exp(1j * np.angle(kept)))
