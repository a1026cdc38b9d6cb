import math
from dataclasses import dataclass

import numpy as np

from dpcomp.algorithms.base import parameter
from dpcomp.algorithms.blas import one_thread
from dpcomp.algorithms.prepared import prepared
from dpcomp.algorithms.ranges.common import p_identity
from dpcomp.algorithms.ranges.common.base import RangeAlgorithm
from dpcomp.algorithms.ranges.common.grams import axis_gram
from dpcomp.algorithms.ranges.common.queries import AllRanges, Workload
from dpcomp.privacy.budget import Budget
from dpcomp.privacy.noise import Floats, Noise

MAX_SIDE = 1024
# A step costs the cube of the side, so longer axes try only the first starting point.
_LONGEST_WITH_RESTARTS = 256
_SWEEPS = 3


@dataclass(frozen=True, kw_only=True)
class Hdmm(RangeAlgorithm):
    """The high-dimensional matrix mechanism (McKenna, Miklau, Hay and Machanavajjhala, PVLDB 2018).

    The strategy is optimised for the workload alone. Each of its columns is non-negative and adds
    up to one, and so does each column of a product of two. A record therefore changes its answers
    by one in all, and all of epsilon goes to them. Least squares is post-processing.
    """

    name = "hdmm"
    summary = "Measures weighted sums of cells that are optimised for the workload."
    citation = "McKenna, Miklau, Hay and Machanavajjhala, PVLDB 2018"
    large_domain_factor = 6

    steps: int = parameter(100, "optimisation steps from each starting point", low=1, high=2000)

    def declines(self, workload: Workload) -> str | None:
        if max(workload.shape) > MAX_SIDE:
            return f"it optimises for at most {MAX_SIDE:,} cells along an axis"
        return super().declines(workload)

    def seconds_per_trial(self, workload: Workload) -> float:
        return self.seconds_preparing(workload) + 1e-7 * math.prod(workload.shape)

    def seconds_preparing(self, workload: Workload) -> float:
        # Any batch may be the one that has to optimise.
        return self.steps * sum(1e-3 + 1e-8 * side**2 for side in workload.shape) / 25

    def release(self, x: Floats, workload: Workload, budget: Budget, noise: Noise) -> Floats:
        scale = 1 / budget.spend_rest("strategy")
        with one_thread():
            thetas = strategy(workload, self.steps)
            # Transposing after each axis's factor brings the next axis to the front.
            answers = x.reshape(len(x), -1)
            for theta in thetas:
                answers = p_identity.answer(theta, answers).T
            estimates = []
            for stream in noise:
                values = stream.measure(answers.T if x.ndim == 1 else answers, scale)
                for theta in thetas:
                    values = p_identity.reconstruct(theta, values).T
                estimates.append(values.reshape(x.shape))
        return np.stack(estimates)


@prepared
@one_thread()
def strategy(workload: Workload, steps: int) -> tuple[Floats, ...]:
    """One factor for each axis. In 2D each is optimised in turn, against the other's errors."""
    is_product = len(workload.shape) == 1 or isinstance(workload, AllRanges)
    if not is_product:
        steps = -(-steps // _SWEEPS)
    thetas: dict[int, Floats] = {}
    for _ in range(1 if is_product else _SWEEPS):
        for axis, side in enumerate(workload.shape):
            if axis in thetas and thetas[axis].any():
                starts = [thetas[axis]]
            else:
                tries = 1 if side > _LONGEST_WITH_RESTARTS else None
                starts = p_identity.starting_points(side)[:tries]
            other = p_identity.covariance(thetas[1 - axis]) if 1 - axis in thetas else None
            thetas[axis] = p_identity.optimise(axis_gram(workload, axis, other), starts, steps)
    return tuple(thetas.values())
