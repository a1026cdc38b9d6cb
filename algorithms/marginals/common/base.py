"""The contract of an algorithm for marginals."""

import functools
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dpcomp.algorithms.base import Algorithm
from dpcomp.algorithms.marginals.common.estimator import Measurement, fit
from dpcomp.algorithms.marginals.common.table import (
    CodedTable,
    Columns,
    Release,
    Workload,
    cells_of,
)
from dpcomp.privacy.budget import Budget
from dpcomp.privacy.guarantees import Guarantee
from dpcomp.privacy.noise import Stream

SECONDS_TO_COUNT_A_ROW, SECONDS_TO_DRAW_A_VALUE = 3e-9, 5e-8


@dataclass(frozen=True, kw_only=True)
class MarginalAlgorithm(Algorithm):
    """Neighbouring tables differ by adding or removing one row.

    The columns' sizes and the workload are public, and the number of rows is not.
    """

    @abstractmethod
    def release(
        self, table: CodedTable, workload: Workload, budget: Budget, stream: Stream
    ) -> Release: ...

    def declines(self, sizes: Sequence[int], workload: Workload) -> str | None:
        return None

    def seconds_per_trial(self, sizes: Sequence[int], workload: Workload, rows: int) -> float:
        cells = sum(cells_of(sizes, each) for each in workload)
        return len(workload) * (3e-5 + SECONDS_TO_COUNT_A_ROW * rows) + 2e-8 * cells

    @property
    def remark(self) -> str | None:
        """What a reader of its results must know."""
        return None


@dataclass(frozen=True, kw_only=True)
class GraphicalAlgorithm(MarginalAlgorithm):
    """One that measures marginals with Gaussian noise, and draws rows from a model of them."""

    guarantee = Guarantee.ZCDP

    @classmethod
    @functools.cache
    def warm_up(cls) -> None:
        fit((2,), [Measurement((0,), np.ones(2), 1.0)], 1)


def measured(
    table: CodedTable, marginals: Sequence[Columns], rho: float, stream: Stream
) -> list[Measurement]:
    """A row changes one cell of each marginal by one, so together they cost `rho`."""
    variance = len(marginals) / (2 * rho)
    return [
        Measurement(each, stream.measure_gaussian(table.marginal(each), variance**0.5), variance)
        for each in marginals
    ]


def each_alone(columns: int) -> Workload:
    return tuple((column,) for column in range(columns))
