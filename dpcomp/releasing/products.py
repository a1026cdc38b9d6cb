"""What can be released: a histogram, or tables and synthetic rows.

Only `measure` is given the data. The rest is post-processing of what it returns.
"""

import math
import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, cast

import numpy as np
import pandas as pd

from dpcomp.algorithms.base import Algorithm
from dpcomp.algorithms.marginals.common.base import MarginalAlgorithm
from dpcomp.algorithms.marginals.common.estimator import Measurement, fit
from dpcomp.algorithms.marginals.common.table import CodedTable, Columns, Release, Workload
from dpcomp.algorithms.ranges.common import queries
from dpcomp.algorithms.ranges.common.base import RangeAlgorithm
from dpcomp.algorithms.ranges.common.post import RAW, post_processed
from dpcomp.privacy.budget import Budget
from dpcomp.privacy.noise import Floats, Ints, Noise, Stream
from dpcomp.releasing.columns import Column
from dpcomp.releasing.steps import CHOICE, Step
from dpcomp.tables.names import distinct_names
from dpcomp.wording import counted

_FITTING_STEPS, _LONGEST_NAME, _TABLES_NAMED = 20_000, 55, 6


@dataclass(frozen=True)
class Finished:
    files: dict[str, pd.DataFrame]
    subjects: list[str]
    """What each step counted, but for the choices."""
    as_input: Any
    """The release in the form that `measure` takes, or None if it is the noisy counts as drawn."""


@dataclass(frozen=True)
class Product(ABC):
    axes: Sequence[Column]
    algorithm: Algorithm
    post: str

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(axis.cells for axis in self.axes)

    @property
    @abstractmethod
    def words(self) -> str: ...

    @abstractmethod
    def input_of(self, codes: Ints) -> Any: ...

    @abstractmethod
    def measure(self, given: Any, budget: Budget, stream: Stream) -> Any: ...

    @abstractmethod
    def finish(self, measured: Any, steps: Sequence[Step], coins: np.random.Generator) -> Finished:
        pass

    def unmeasured(self, finished: Finished) -> list[str]:
        """The tables that were asked for, and that no step counted."""
        return []

    def _title(self, columns: Columns) -> str:
        return " × ".join(self.axes[column].name for column in columns) or "the total"

    def _counts(self, columns: Columns, counts: Floats, *, is_whole: bool) -> pd.DataFrame:
        axes = [self.axes[column] for column in columns]
        cells = pd.MultiIndex.from_product([axis.labels for axis in axes]).to_frame(index=False)
        cells[len(axes)] = counts.ravel().astype(np.int64 if is_whole else float)
        count, *names = distinct_names(["count", *(axis.name for axis in axes)])
        return cells.set_axis([*names, count], axis=1)


@dataclass(frozen=True)
class Histogram(Product):
    workload: queries.Workload

    @property
    def words(self) -> str:
        cells = counted(math.prod(self.shape), "cell")
        return f"a histogram of {self._title(tuple(range(len(self.axes))))}, in {cells}"

    def input_of(self, codes: Ints) -> Floats:
        cells = np.ravel_multi_index(tuple(codes), self.shape)
        return np.bincount(cells, minlength=math.prod(self.shape)).reshape(self.shape).astype(float)

    def measure(self, given: Floats, budget: Budget, stream: Stream) -> Floats:
        algorithm = cast(RangeAlgorithm, self.algorithm)
        return algorithm.release(queries.read_only(given), self.workload, budget, Noise([stream]))

    def finish(self, measured: Floats, steps: Sequence[Step], coins: object) -> Finished:
        (counts,) = post_processed(measured, self.post)
        table = self._counts(tuple(range(counts.ndim)), counts, is_whole=self.post == "whole")
        return Finished({"counts.csv": table}, [*map(_boxes, steps, range(len(steps)))], counts)


def _boxes(step: Step, number: int) -> str:
    if step.ranges is None:
        return f"sums of cells, level {number} of the tree" if number else "each cell"
    cells = (step.ranges.hi - step.ranges.lo + 1).prod(axis=1)
    least = f"{cells.min():,} to " * bool(cells.min() < cells.max())
    return "single cells" if cells.max() == 1 else f"sums of {least}{cells.max():,} cells"


@dataclass(frozen=True)
class Tables(Product):
    named: Workload
    """In the order that the user gave their columns."""
    workload: Workload

    @property
    def words(self) -> str:
        first = [
            *map(self._title, self.named[:_TABLES_NAMED]),
            *"…" * (len(self.named) > _TABLES_NAMED),
        ]
        return f"{counted(len(self.named), 'table')}: {', '.join(first)}"

    def unmeasured(self, finished: Finished) -> list[str]:
        rising = (self._title(tuple(sorted(columns))) for columns in self.named)
        return [title for title in rising if title not in finished.subjects]

    def input_of(self, codes: Ints) -> CodedTable:
        return CodedTable(self.shape, np.ascontiguousarray(codes, np.uint16))

    def measure(self, given: CodedTable, budget: Budget, stream: Stream) -> Release:
        return cast(MarginalAlgorithm, self.algorithm).release(given, self.workload, budget, stream)

    def finish(
        self, measured: Release, steps: Sequence[Step], coins: np.random.Generator
    ) -> Finished:
        """Tables that are counted from one set of rows add up, and are whole and never negative."""
        counting = [step for step in steps if step.kind != CHOICE]
        rows = measured.rows
        if rows is None and self.post != RAW:
            noisy = zip(measured.measured, counting, strict=True)
            known = [Measurement(x, step.result, step.scales**2) for x, step in noisy if x]
            rows = fit(self.shape, known, _FITTING_STEPS).rows(coins)
        released = measured if rows is None else Release(rows)
        return Finished(self._files(released), [*map(self._title, measured.measured)], rows)

    def _files(self, released: Release) -> dict[str, pd.DataFrame]:
        plain = (re.sub(r"\W+", "-", self._title(x)).strip("-") for x in self.named)
        names = distinct_names(name.lower()[:_LONGEST_NAME] or "table" for name in plain)
        files = {}
        for name, columns in zip(names, self.named, strict=True):
            rising = tuple(sorted(columns))
            counts = np.transpose(
                cast(Floats, released.marginal(rising)), [*map(rising.index, columns)]
            )
            files[f"{name}.csv"] = self._counts(columns, counts, is_whole=released.rows is not None)
        return files


@dataclass(frozen=True)
class SyntheticRows(Tables):
    @property
    def words(self) -> str:
        return f"a synthetic table of {', '.join(axis.name for axis in self.axes)}"

    def _files(self, released: Release) -> dict[str, pd.DataFrame]:
        assert released.rows is not None
        columns = zip(self.axes, released.rows.codes, strict=True)
        return {"synthetic.csv": pd.DataFrame({x.name: x.values[codes] for x, codes in columns})}
