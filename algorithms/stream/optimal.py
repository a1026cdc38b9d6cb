from dataclasses import dataclass

import numpy as np

from dpcomp.algorithms.blas import one_thread
from dpcomp.algorithms.prepared import prepared
from dpcomp.algorithms.ranges.optimal import MAX_SIDE, optimise
from dpcomp.algorithms.stream.common.base import StreamAlgorithm
from dpcomp.privacy.budget import Budget
from dpcomp.privacy.guarantees import Guarantee
from dpcomp.privacy.mechanisms import AdditiveNoise
from dpcomp.privacy.noise import Floats, Noise


@dataclass(frozen=True, kw_only=True)
class Optimal(StreamAlgorithm):
    """The best linear mechanism (Denisov, McMahan, Rush, Smith and Thakurta, NeurIPS 2022).

    The best offline strategy is turned so that each measurement looks only back, which changes
    neither its error nor its privacy. Its columns have length at most one, and all of ρ goes to it.
    """

    name = "optimal"
    summary = "Adds Gaussian noise to the sums of earlier counts that are best for the question."
    citation = "Denisov, McMahan, Rush, Smith and Thakurta, NeurIPS 2022"
    guarantee = Guarantee.ZCDP
    nanoseconds_per_step = 500

    def declines(self, steps: int) -> str | None:
        return f"it optimises for at most {MAX_SIDE:,} steps" if steps > MAX_SIDE else None

    def seconds_preparing(self, steps: int) -> float:
        return 1e-3 + 1e-6 * steps**2

    @one_thread("numpy")
    def release(self, x: Floats, window: int, budget: Budget, noise: Noise) -> Floats:
        measuring, answering = factors(len(x), window)
        noisy = AdditiveNoise.paid_from(budget, "strategy").measure(noise, measuring @ x)
        return np.stack([answering @ each for each in noisy])


@prepared
def factors(steps: int, window: int) -> tuple[Floats, Floats]:
    """Both are lower triangular, and their product gives the windows' sums."""
    sums = np.tri(steps) - np.tri(steps, k=-window)
    strategy, _ = optimise(sums.T @ sums)
    measuring = np.linalg.cholesky((strategy.T @ strategy)[::-1, ::-1]).T[::-1, ::-1]
    measuring = measuring / np.linalg.norm(measuring, axis=0).max()
    return measuring, np.tril(sums @ np.linalg.inv(measuring))
