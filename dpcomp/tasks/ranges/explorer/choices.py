"""The algorithms and the figures that a view of range queries offers."""

from django.db.models import QuerySet

from dpcomp.catalog.submissions import distinct_submissions
from dpcomp.experiments.models import Setting
from dpcomp.explorer.metrics import Metric, by_name
from dpcomp.tasks.ranges.plan import default_algorithms, range_algorithms
from dpcomp.tasks.ranges.problem import RangeProblem

RANGES = RangeProblem.task_name


BASELINES = ("identity", "uniform")


METRICS = by_name(
    Metric("rmse", "RMS error, mean", "rmse_mean", has_baselines=True),
    Metric("p95", "RMS error, 95th percentile", "rmse_p95", has_baselines=True),
    Metric(
        "population",
        "RMS error against the population, mean",
        "population_rmse",
        has_baselines=True,
    ),
    Metric(
        "population-p95",
        "RMS error against the population, 95th percentile",
        "population_rmse_p95",
        has_baselines=True,
    ),
    Metric("bias", "Bias", "squared_bias", is_squared=True, may_be_chance=True),
    Metric("variance", "Root of the variance", "variance", is_squared=True, has_baselines=True),
    Metric("mae", "Mean absolute error", "mae"),
    Metric("max", "Error of the worst query", "max_error"),
)


def offered_labels(dimensions: int) -> dict[str, bool]:
    """This site's algorithms for a pure ε, and whether each is compared by default."""
    private = default_algorithms(dimensions)
    installed = [
        name
        for name, each in range_algorithms().items()
        if dimensions in each.dimensions and not each.guarantee.is_relaxed
    ]
    submitted = [
        label
        for label, each in distinct_submissions(RANGES).items()
        if dimensions in each.about["dimensions"] and not each.guarantee.is_relaxed
    ]
    return {name: name in private for name in installed} | dict.fromkeys(sorted(submitted), True)


def raw_settings() -> QuerySet[Setting]:
    """The explorer compares algorithms as they are, without post-processing."""
    return Setting.objects.exclude(conditions__has_key="post")
