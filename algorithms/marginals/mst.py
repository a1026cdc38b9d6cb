import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dpcomp.algorithms.base import parameter
from dpcomp.algorithms.marginals.common.base import (
    SECONDS_TO_COUNT_A_ROW,
    SECONDS_TO_DRAW_A_VALUE,
    GraphicalAlgorithm,
    each_alone,
    measured,
)
from dpcomp.algorithms.marginals.common.estimator import Measurement, fit
from dpcomp.algorithms.marginals.common.model import Model
from dpcomp.algorithms.marginals.common.table import (
    CodedTable,
    Codes,
    Columns,
    Release,
    Workload,
)
from dpcomp.privacy.budget import Budget
from dpcomp.privacy.noise import Stream

_RARE_BELOW, _FIRST_ITERATIONS = 3, 1000
_MOST_CELLS_IN_PAIRS = 2**26


@dataclass(frozen=True, kw_only=True)
class Mst(GraphicalAlgorithm):
    """The maximum spanning tree mechanism (McKenna, Miklau and Sheldon, JPC 2021).

    A third of ρ measures each column alone. A third chooses d - 1 pairs that join all columns, each
    at a cost of ε²/8, and a third measures them. Which values are merged as rare, and the model
    that a pair's score is taken against, rest on noisy counts alone. So a row moves a score by at
    most 1.
    """

    name = "mst"
    summary = "Measures the most related pairs that join all columns, and makes rows to fit."
    citation = "McKenna, Miklau and Sheldon, JPC 2021"

    iterations: int = parameter(5000, "the most steps of the fit", low=1, high=100_000)

    def declines(self, sizes: Sequence[int], workload: Workload) -> str | None:
        if len(sizes) < 2:
            return "it needs two columns or more"
        if _cells_in_pairs(sizes) > _MOST_CELLS_IN_PAIRS:
            return f"the pairs of columns have over {_MOST_CELLS_IN_PAIRS:,} cells"
        return None

    def release(
        self, table: CodedTable, workload: Workload, budget: Budget, stream: Stream
    ) -> Release:
        third, coins = budget.total / 3, stream.coins
        alone = measured(
            table, each_alone(len(table.sizes)), budget.spend("columns", third), stream
        )
        mergers = [_Merger(each) for each in alone]
        measurements = [merger.measurement for merger in mergers]
        merged = CodedTable(
            tuple(len(each.counts) for each in measurements),
            np.stack([x.merge(codes) for x, codes in zip(mergers, table.codes, strict=True)]),
        )
        unrelated = fit(merged.sizes, measurements, _FIRST_ITERATIONS)
        pairs = self._spanning_pairs(merged, unrelated, budget.spend("selection", third), stream)
        measurements += measured(merged, pairs, budget.spend_rest("pairs"), stream)
        drawn = fit(merged.sizes, measurements, self.iterations).rows(coins).codes
        codes = np.stack([x.split(each, coins) for x, each in zip(mergers, drawn, strict=True)])
        return Release(CodedTable(table.sizes, codes), measured=(*each_alone(len(codes)), *pairs))

    def _spanning_pairs(
        self, table: CodedTable, unrelated: Model, rho: float, stream: Stream
    ) -> list[Columns]:
        alone = [unrelated.marginal(each) for each in each_alone(len(table.sizes))]
        pairs = np.array(list(itertools.combinations(range(len(alone)), 2)))
        expected = (np.outer(alone[a], alone[b] / unrelated.total) for a, b in pairs)
        scores = np.array(
            [
                np.abs(table.marginal((a, b)) - x).sum()
                for (a, b), x in zip(pairs, expected, strict=True)
            ]
        )
        epsilon, parts, chosen = math.sqrt(8 * rho / (len(alone) - 1)), np.arange(len(alone)), []
        while (joining := np.flatnonzero(parts[pairs[:, 0]] != parts[pairs[:, 1]])).size:
            a, b = pairs[joining[stream.pick_best(scores[joining], epsilon)]].tolist()
            parts[parts == parts[b]] = parts[a]
            chosen.append((a, b))
        return [*chosen]

    def seconds_per_trial(self, sizes: Sequence[int], workload: Workload, rows: int) -> float:
        scoring = len(sizes) ** 2 / 2 * (2e-5 + SECONDS_TO_COUNT_A_ROW * rows)
        fitting = self.iterations * 3e-9 * min(_cells_in_pairs(sizes) / len(sizes), rows)
        return scoring + fitting + len(sizes) * (1e-3 + SECONDS_TO_DRAW_A_VALUE * rows)


def _cells_in_pairs(sizes: Sequence[int]) -> int:
    return (sum(sizes) ** 2 - sum(size**2 for size in sizes)) // 2


class _Merger:
    """A column's values whose noisy counts are low become one, which comes last."""

    def __init__(self, alone: Measurement) -> None:
        is_rare = alone.counts < _RARE_BELOW * np.sqrt(alone.variance)
        self._common, self._rare = np.flatnonzero(~is_rare), np.flatnonzero(is_rare)
        self._places = np.where(is_rare, len(self._common), (~is_rare).cumsum() - 1)
        counts, members = np.zeros((2, self._places.max() + 1))
        np.add.at(counts, self._places, alone.counts)
        np.add.at(members, self._places, 1)
        self.measurement = Measurement(alone.columns, counts, alone.variance * members)

    def merge(self, codes: Codes) -> Codes:
        return np.asarray(self._places.astype(np.uint16)[codes])

    def split(self, codes: Codes, coins: np.random.Generator) -> Codes:
        values, is_rare = np.append(self._common, 0)[codes], codes == len(self._common)
        values[is_rare] = coins.choice(self._rare, is_rare.sum())
        return np.asarray(values, np.uint16)
