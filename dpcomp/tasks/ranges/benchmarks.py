"""The standard benchmarks of range queries."""

from dpcomp.planning.benchmark_files import standard_benchmarks

BENCHMARKS = standard_benchmarks(
    __file__,
    also_with_delta=True,
    scores={"mae": "The mean absolute error", "max_error": "The worst query's error"},
)
