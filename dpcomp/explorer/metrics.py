"""The figures that the explorer can draw, for each task."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from dpcomp.bench.results import Row
from dpcomp.bench.standing import Mean, as_error
from dpcomp.bench.statistics import t_quantile


class Score(NamedTuple):
    error: float
    margin: float

    def is_clearly_below(self, other: "Score") -> bool:
        """Their 95% intervals do not meet."""
        return self.error + self.margin < other.error - other.margin


@dataclass(frozen=True)
class Metric:
    name: str
    title: str
    column: str
    """Of a row of results."""
    is_squared: bool = False
    may_be_chance: bool = False
    """Noise alone gives it a value, so it is shown only once it has an interval."""
    has_baselines: bool = False
    """Whether the sampling error and the lower bound are in its terms."""
    higher_is_better: bool = False
    is_logarithmic: bool = False

    def of(self, row: Row) -> float | None:
        value: float | None = row.get(self.column)
        if value is None or not self.is_squared:
            return value
        margin = self._own_margin(row) if self.may_be_chance else 0
        if margin is None:
            return None
        # A root would make much of an estimate that chance alone explains.
        return math.sqrt(value) if value > margin else 0.0

    def margin_of(self, row: Row) -> float | None:
        margin = self._own_margin(row)
        if margin is None or not self.is_squared:
            return margin
        return math.sqrt(row[self.column] + margin) - (self.of(row) or 0)

    def _own_margin(self, row: Row) -> float | None:
        return row.get(f"{self.column.removesuffix('_mean')}_margin")

    def mean_of(self, row: Row) -> Mean:
        # Summaries that were stored without the number have at least this many.
        observations = row.get("observations") or max(2, row["trials"] // 5)
        error, margin = (
            as_error(self.of(row) or 0, higher_is_better=self.higher_is_better),
            self.margin_of(row),
        )
        spread = math.inf if margin is None else margin / t_quantile(observations - 1)
        return Mean(error, spread, observations)

    def score_of(self, row: Row) -> Score | None:
        value, margin = self.of(row), self.margin_of(row)
        if value is None or margin is None:
            return None
        return Score(-value if self.higher_is_better else value, margin)


def by_name(*metrics: Metric) -> dict[str, Metric]:
    return {metric.name: metric for metric in metrics}
