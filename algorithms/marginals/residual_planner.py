import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dpcomp.algorithms.marginals.common.base import (
    MarginalAlgorithm,
)
from dpcomp.algorithms.marginals.common.table import (
    CodedTable,
    Columns,
    Release,
    Workload,
    cells_of,
    subsets_of,
    widened,
)
from dpcomp.privacy.budget import Budget
from dpcomp.privacy.guarantees import Guarantee
from dpcomp.privacy.noise import Floats, Stream

_MOST_RESIDUALS = 100_000


@dataclass(frozen=True, kw_only=True)
class ResidualPlanner(MarginalAlgorithm):
    """ResidualPlanner (Xiao, He, Zhang and Kifer, NeurIPS 2023).

    It measures the residual of every subset A of a table's columns: A's marginal, less its mean
    along each axis in turn. A row moves that by a squared length of p = Π(n - 1)/n, so noise of
    variance σ² costs p/(2σ²). The variances depend on the workload alone. The costs add up to ρ.
    """

    name = "residual-planner"
    summary = "Gives tables that add up, with the least Gaussian noise of any unbiased method."
    citation = "Xiao, He, Zhang and Kifer, NeurIPS 2023"
    guarantee = Guarantee.ZCDP

    def declines(self, sizes: Sequence[int], workload: Workload) -> str | None:
        if sum(2 ** len(columns) for columns in workload) > _MOST_RESIDUALS:
            return f"its tables have over {_MOST_RESIDUALS:,} subtotals in all"
        return None

    def release(
        self, table: CodedTable, workload: Workload, budget: Budget, stream: Stream
    ) -> Release:
        residuals = {}
        for columns, variance in variances(table.sizes, workload, budget.spend_rest("all")).items():
            noisy = stream.measure_gaussian(_centred(table.marginal(columns)), variance**0.5)
            residuals[columns] = _centred(noisy)
        tables = {}
        for columns in workload:
            tables[columns] = answer = np.zeros([table.sizes[column] for column in columns])
            for part in filter(residuals.__contains__, subsets_of(columns)):
                answer += widened(residuals[part], part, columns) * (
                    residuals[part].size / answer.size
                )
        return Release(tables=tables, measured=workload)

    def seconds_per_trial(self, sizes: Sequence[int], workload: Workload, rows: int) -> float:
        return 4 * super().seconds_per_trial(sizes, workload, rows)


def variances(sizes: Sequence[int], workload: Workload, rho: float) -> dict[Columns, float]:
    """Of each residual's noise: those that give the least sum of the cells' variances."""
    harms: dict[Columns, float] = {}
    for columns in workload:
        # A column with one value has no residual.
        for part in subsets_of(tuple(column for column in columns if sizes[column] > 1)):
            freedom = math.prod(sizes[column] - 1 for column in part)
            harm = freedom * cells_of(sizes, part) / cells_of(sizes, columns)
            harms[part] = harms.get(part, 0) + harm
    costs = {part: math.prod(1 - 1 / sizes[column] for column in part) for part in harms}
    total = sum(math.sqrt(costs[part] * harms[part]) for part in harms)
    return {part: total * math.sqrt(costs[part] / harms[part]) / (2 * rho) for part in harms}


def _centred(table: Floats) -> Floats:
    for axis in range(table.ndim):
        table = table - table.mean(axis=axis, keepdims=True)
    return table
