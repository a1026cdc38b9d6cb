import functools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dpcomp.algorithms.base import parameter
from dpcomp.algorithms.marginals.common.base import (
    SECONDS_TO_COUNT_A_ROW,
    SECONDS_TO_DRAW_A_VALUE,
    MarginalAlgorithm,
)
from dpcomp.algorithms.marginals.common.rows import blank_rows, fill_column
from dpcomp.algorithms.marginals.common.table import (
    CodedTable,
    Columns,
    Release,
    Workload,
)
from dpcomp.privacy.budget import Budget
from dpcomp.privacy.noise import Stream

_COUNT_SHARE, _NETWORK_SHARE = 0.05, 0.3
_USEFUL_SIGNAL, _MOST_CELLS = 4, 2**18
SENSITIVITY = 2

_Family = tuple[int, Columns]
"""A column and its parents."""


@dataclass(frozen=True, kw_only=True)
class PrivBayes(MarginalAlgorithm):
    """PrivBayes (Zhang, Cormode, Procopiuc, Srivastava and Xiao, TODS 2017), with a private count.

    5% of epsilon counts the rows, which the paper takes as public. Of the rest, 30% places the
    columns one by one, each with the parents that it depends on most. A row moves a family's table
    by 1 and the product of its margins by under 3, so the score by under 2. The candidates depend
    on the noisy count alone. The other 70% measures the d families, with noise of scale d over it.
    """

    name = "privbayes"
    summary = "Learns which columns each depends on, measures those tables, and makes rows."
    citation = "Zhang, Cormode, Procopiuc, Srivastava and Xiao, TODS 2017"

    candidates: int = parameter(200, "sets of parents drawn for each choice", low=1, high=100_000)

    def release(
        self, table: CodedTable, workload: Workload, budget: Budget, stream: Stream
    ) -> Release:
        sizes, coins = table.sizes, stream.coins
        counting = budget.spend("row count", _COUNT_SHARE * budget.epsilon)
        total = float(stream.measure(len(table), 1 / counting))
        choosing = len(sizes) > 1 and budget.spend("network", _NETWORK_SHARE * budget.remaining)
        scale = len(sizes) / budget.spend_rest("families")
        most_cells = min(total / (_USEFUL_SIGNAL * scale), _MOST_CELLS)
        score = functools.cache(functools.partial(dependence, table))
        network: list[_Family] = [(int(coins.integers(len(sizes))), ())]
        while len(network) < len(sizes):
            families = self._families(sizes, [column for column, _ in network], most_cells, coins)
            scores = np.array([score(*family) for family in families])
            network.append(
                families[stream.pick(scores * choosing / (len(sizes) - 1) / (2 * SENSITIVITY))]
            )
        rows = blank_rows(sizes, total)
        marginals = tuple(tuple(sorted((column, *parents))) for column, parents in network)
        for (column, _), columns in zip(network, marginals, strict=True):
            noisy = stream.measure(table.marginal(columns), scale).clip(min=0)
            fill_column(rows, column, columns, noisy, coins)
        return Release(rows, measured=marginals)

    def _families(
        self, sizes: Sequence[int], placed: list[int], most_cells: float, coins: np.random.Generator
    ) -> list[_Family]:
        """Unplaced columns with as many parents as fit. Listing all such sets would never end."""
        unplaced = [column for column in range(len(sizes)) if column not in placed]
        draws = unplaced * -(-self.candidates // len(unplaced))
        orders = coins.permuted(np.tile(placed, (len(draws), 1)), axis=1).tolist()
        families = set()
        for column, order in zip(draws, orders, strict=True):
            parents, cells = [], sizes[column]
            for parent in order:
                if sizes[parent] > 1 and cells * sizes[parent] <= most_cells:
                    parents.append(parent)
                    cells *= sizes[parent]
            families.add((column, tuple(sorted(parents))))
        return sorted(families)

    def seconds_per_trial(self, sizes: Sequence[int], workload: Workload, rows: int) -> float:
        scored = min(self.candidates, len(sizes) ** 2 / 4) * (5e-5 + SECONDS_TO_COUNT_A_ROW * rows)
        return len(sizes) * (5e-4 + scored / 2 + SECONDS_TO_DRAW_A_VALUE * rows)


def dependence(table: CodedTable, column: int, parents: Columns) -> float:
    """Half the L1 distance, in records, from a family's table to the product of its margins."""
    if not len(table) or not parents:
        return 0.0
    joint = table.marginal((*parents, column)).reshape(-1, table.sizes[column])
    unrelated = np.outer(joint.sum(axis=1), joint.sum(axis=0) / len(table))
    return float(np.abs(joint - unrelated).sum() / 2)
