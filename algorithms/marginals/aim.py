import functools
import itertools
import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dpcomp.algorithms.base import parameter
from dpcomp.algorithms.blas import one_thread
from dpcomp.algorithms.marginals.common.base import (
    SECONDS_TO_COUNT_A_ROW,
    SECONDS_TO_DRAW_A_VALUE,
    GraphicalAlgorithm,
    each_alone,
    measured,
)
from dpcomp.algorithms.marginals.common.estimator import fit
from dpcomp.algorithms.marginals.common.junction_tree import Graph, linked, model_cells, unlinked
from dpcomp.algorithms.marginals.common.model import Model
from dpcomp.algorithms.marginals.common.table import (
    CodedTable,
    Columns,
    Release,
    Workload,
    cells_of,
    subsets_of,
)
from dpcomp.privacy.budget import Budget
from dpcomp.privacy.noise import Floats, Stream

PAPERS_MEGABYTES, PAPERS_ITERATIONS = 80.0, 1000
_MEASURING_SHARE, _CELLS_IN_A_MEGABYTE, _LAST_FIT = 0.9, 2**17, 5
_MOST_CANDIDATES_TIMES_COLUMNS = 20_000
_MEAN_ERROR = math.sqrt(2 / math.pi)


@dataclass(frozen=True, kw_only=True)
class Aim(GraphicalAlgorithm):
    """The adaptive and iterative mechanism (McKenna, Mullins, Sheldon and Miklau, PVLDB 2022).

    It measures each column alone. Each round then spends a tenth of its ρ to choose the marginal
    that the model answers worst, and the rest to measure it. A row moves a candidate's score by at
    most its weight. Which candidates fit, and what a round may spend, rest on earlier noisy results
    alone. The last round spends exactly what is left.
    """

    name = "aim"
    summary = "Measures the marginal that its model answers worst, refits, and makes rows at last."
    citation = "McKenna, Mullins, Sheldon and Miklau, PVLDB 2022"

    megabytes: float = parameter(1.0, "the largest model; 80 in the paper", low=0.001, high=200)
    iterations: int = parameter(200, "steps of each fit; 1,000 in the paper", low=1, high=100_000)
    rounds: int = parameter(16, "for each column, which sets the first noise", low=2, high=1000)

    @property
    def remark(self) -> str | None:
        if self.megabytes >= PAPERS_MEGABYTES and self.iterations >= PAPERS_ITERATIONS:
            return None
        return (
            f"bounded to {self.megabytes:g} MB and {self.iterations:,} iterations; the paper has "
            f"{PAPERS_MEGABYTES:g} and {PAPERS_ITERATIONS:,}"
        )

    def declines(self, sizes: Sequence[int], workload: Workload) -> str | None:
        most = _MOST_CANDIDATES_TIMES_COLUMNS // len(sizes)
        if (
            len(workload) > most
            or 2 ** max(map(len, workload)) > most
            or len(_weights(workload)) > most
        ):
            return (
                f"it weighs every table and subtotal in each round, and with {len(sizes)} columns "
                f"takes {most:,} at most"
            )
        return None

    @one_thread("numpy")
    def release(
        self, table: CodedTable, workload: Workload, budget: Budget, stream: Stream
    ) -> Release:
        sizes, weights = table.sizes, _weights(workload)
        truth = functools.cache(table.marginal)
        rho = budget.total / (self.rounds * len(sizes))
        alone = budget.spend("columns", _MEASURING_SHARE * rho * len(sizes))
        measurements = measured(table, each_alone(len(sizes)), alone, stream)
        model, graph = fit(sizes, measurements, self.iterations), unlinked(len(sizes))
        for number in itertools.count(1):
            is_last = budget.remaining < 2 * rho
            rho = budget.spend(f"round {number}", budget.remaining if is_last else rho)
            sigma = (2 * _MEASURING_SHARE * rho) ** -0.5
            room = self.megabytes * _CELLS_IN_A_MEGABYTE * (1 - budget.remaining / budget.total)
            estimates = {x: model.marginal(x) for x in weights if _fits(x, model, graph, room)}
            gains = [
                _gain(truth(columns), estimate, sigma) for columns, estimate in estimates.items()
            ]
            kept = np.array([weights[columns] for columns in estimates])
            epsilon = math.sqrt(8 * (1 - _MEASURING_SHARE) * rho)
            chosen = [*estimates][stream.pick_best(kept / kept.max() * gains, epsilon)]
            measurements += measured(table, [chosen], _MEASURING_SHARE * rho, stream)
            iterations = self.iterations * (_LAST_FIT if is_last else 1)
            model, graph = fit(sizes, measurements, iterations, model), linked(graph, [chosen])
            if is_last:
                break
            # If even the worst marginal taught it nothing, the noise was too large.
            if _gain(model.marginal(chosen), estimates[chosen], sigma) <= 0:
                rho *= 4
        return Release(model.rows(stream.coins), measured=tuple(x.columns for x in measurements))

    def seconds_per_trial(self, sizes: Sequence[int], workload: Workload, rows: int) -> float:
        candidates, rounds = len(_weights(workload)), 3 * len(sizes)
        cells = min(math.prod(sizes), self.megabytes * _CELLS_IN_A_MEGABYTE, 20 * rows) / 2
        each_round = 1e-3 + 1e-5 * candidates * len(sizes) + 2e-9 * self.iterations * cells
        return rounds * each_round + rows * (
            SECONDS_TO_COUNT_A_ROW * candidates + SECONDS_TO_DRAW_A_VALUE * len(sizes)
        )


@functools.lru_cache(maxsize=8)
def _weights(workload: Workload) -> dict[Columns, int]:
    """A candidate is part of a table, and weighs as much as it overlaps with all of them."""
    uses = Counter(column for columns in workload for column in columns)
    parts = {part for columns in workload for part in subsets_of(columns) if part}
    return {part: sum(uses[column] for column in part) for part in sorted(parts)}


def _fits(columns: Columns, model: Model, graph: Graph, room: float) -> bool:
    if any(map({*columns}.issubset, model.tree.cliques)):
        return True
    is_small = cells_of(model.sizes, columns) <= room
    return is_small and model_cells(model.sizes, linked(graph, [columns])) <= room


def _gain(one: Floats, other: Floats, sigma: float) -> float:
    """Their L1 distance, less that which noise alone would give."""
    return float(np.abs(one - other).sum()) - _MEAN_ERROR * sigma * one.size
