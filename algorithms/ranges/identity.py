from dataclasses import dataclass

from dpcomp.algorithms.ranges.common.base import RangeAlgorithm
from dpcomp.algorithms.ranges.common.queries import Workload
from dpcomp.privacy.budget import Budget
from dpcomp.privacy.noise import Floats, Noise


@dataclass(frozen=True, kw_only=True)
class Identity(RangeAlgorithm):
    """The Laplace mechanism on every cell (Dwork, McSherry, Nissim and Smith, TCC 2006).

    All of epsilon goes to the cells. One record changes one cell by one, so noise of scale 1/ε
    makes them private.
    """

    name = "identity"
    summary = "Adds noise to every cell."
    citation = "Dwork, McSherry, Nissim and Smith, TCC 2006"
    nanoseconds_per_cell = 12

    def release(self, x: Floats, workload: Workload, budget: Budget, noise: Noise) -> Floats:
        return noise.measure(x, 1 / budget.spend_rest("cells"))
