"""The figures that the explorer can draw, for each task."""

import math
from dataclasses import dataclass

from dpcomp.bench.results import Row


@dataclass(frozen=True)
class Metric:
    name: str
    title: str
    column: str
    """Of a row of results."""
    is_squared: bool = False
    has_baselines: bool = False
    """Whether the sampling error and the lower bound are in its terms."""
    higher_is_better: bool = False

    def of(self, row: Row) -> float | None:
        value: float | None = row.get(self.column)
        return math.sqrt(value) if value and self.is_squared else value

    def margin_of(self, row: Row) -> float | None:
        return row.get(f"{self.column.removesuffix('_mean')}_margin")


def _by_name(*metrics: Metric) -> dict[str, Metric]:
    return {metric.name: metric for metric in metrics}


METRICS = {
    "ranges": _by_name(
        Metric("rmse", "Sample error, mean", "rmse_mean", has_baselines=True),
        Metric("p95", "Sample error, 95th percentile", "rmse_p95", has_baselines=True),
        Metric("population", "Population error, mean", "population_rmse", has_baselines=True),
        Metric(
            "population-p95",
            "Population error, 95th percentile",
            "population_rmse_p95",
            has_baselines=True,
        ),
        Metric("bias", "Bias", "squared_bias", is_squared=True),
        Metric("variance", "Root of the variance", "variance", is_squared=True, has_baselines=True),
        Metric("mae", "Mean absolute error", "mae"),
        Metric("max", "Largest error", "max_error"),
    ),
    "ensembles": _by_name(Metric("accuracy", "Accuracy", "accuracy_mean", higher_is_better=True)),
    "resampling": _by_name(
        Metric("phi", "Added error, φ", "phi_mean"),
        Metric("auc", "Membership attack, AUC", "membership_auc"),
        Metric("dapl", "Privacy loss, DAPL", "dapl"),
    ),
}
