import functools
from dataclasses import dataclass

import numpy as np

from dpcomp.algorithms.base import parameter
from dpcomp.algorithms.ranges.auto import Auto
from dpcomp.algorithms.ranges.common.base import RangeAlgorithm
from dpcomp.algorithms.ranges.common.queries import Workload, read_only
from dpcomp.algorithms.ranges.hb import HB
from dpcomp.algorithms.ranges.hdmm import Hdmm
from dpcomp.algorithms.ranges.optimal import MAX_SIDE, OptimalGaussian
from dpcomp.algorithms.stream.common.base import StreamAlgorithm, windowed
from dpcomp.privacy.budget import Budget
from dpcomp.privacy.guarantees import Guarantee
from dpcomp.privacy.noise import Floats, Noise


@dataclass(frozen=True, kw_only=True)
class Offline(StreamAlgorithm):
    """A range algorithm on the whole stream, as a yardstick (Hay et al., SIGMOD 2016).

    All of epsilon goes to `hdmm`, or `hb` on a long stream, or else to `auto`. Each is private on
    a histogram, which a stream's counts are. It sees the future, so it is never ranked.
    """

    name = "offline"
    summary = "Waits for the whole stream, to show what answering at once costs."
    citation = "Hay, Machanavajjhala, Miklau, Chen and Zhang, SIGMOD 2016"
    nanoseconds_per_step = 600

    adaptive: bool = parameter(False, "use auto, which adapts to the data")

    def seconds_preparing(self, steps: int) -> float:
        return 0.0 if self.adaptive or steps > MAX_SIDE else 0.05 + 3e-6 * steps**2

    def release(self, x: Floats, window: int, budget: Budget, noise: Noise) -> Floats:
        best: RangeAlgorithm = OptimalGaussian() if budget.is_rho else Hdmm()
        chosen = Auto() if self.adaptive else best if len(x) <= MAX_SIDE else HB()
        counts = chosen.release(read_only(x), _windows(len(x), window), budget, noise)
        return windowed(counts.cumsum(axis=1), window)

    @classmethod
    @functools.cache
    def warm_up(cls) -> None:
        Auto.warm_up()


@dataclass(frozen=True, kw_only=True)
class OfflineGaussian(Offline):
    """The same yardstick with Gaussian noise (Yuan, Yang, Zhang and Hao, KDD 2016).

    All of ρ goes to the optimal strategy, or `hb` on a long stream, or else to `auto`.
    """

    name = "offline-gaussian"
    summary = "Waits for the whole stream, and adds Gaussian noise."
    citation = "Yuan, Yang, Zhang and Hao, KDD 2016"
    guarantee = Guarantee.ZCDP


@functools.lru_cache(maxsize=2)
def _windows(steps: int, window: int) -> Workload:
    lasts = np.arange(steps)[:, np.newaxis]
    return Workload((steps,), (lasts + 1 - window).clip(min=0), lasts)
