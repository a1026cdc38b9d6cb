from collections.abc import Sequence
from dataclasses import dataclass

from dpcomp.algorithms.marginals.common.base import (
    SECONDS_TO_DRAW_A_VALUE,
    GraphicalAlgorithm,
    each_alone,
    measured,
)
from dpcomp.algorithms.marginals.common.estimator import fit
from dpcomp.algorithms.marginals.common.table import (
    CodedTable,
    Release,
    Workload,
)
from dpcomp.privacy.budget import Budget
from dpcomp.privacy.noise import Stream

_ITERATIONS = 1000


@dataclass(frozen=True, kw_only=True)
class Independent(GraphicalAlgorithm):
    """Rows whose columns are unrelated: the baseline of McKenna et al. (PVLDB 2022).

    All of ρ goes to the counts of each column alone, in equal shares. A row changes one count of
    each by one. Fitting and drawing the rows are post-processing.
    """

    name = "independent"
    summary = "Measures each column alone, and makes rows in which the columns are unrelated."
    citation = "McKenna, Mullins, Sheldon and Miklau, PVLDB 2022"

    def release(
        self, table: CodedTable, workload: Workload, budget: Budget, stream: Stream
    ) -> Release:
        columns = each_alone(len(table.sizes))
        measurements = measured(table, columns, budget.spend_rest("columns"), stream)
        model = fit(table.sizes, measurements, _ITERATIONS)
        return Release(model.rows(stream.coins), measured=columns)

    def seconds_per_trial(self, sizes: Sequence[int], workload: Workload, rows: int) -> float:
        return len(sizes) * (5e-4 + SECONDS_TO_DRAW_A_VALUE * rows) + 2e-5 * sum(sizes)
