"""The standard benchmark of whole tables."""

from dpcomp.planning.benchmark_files import standard_benchmarks

BENCHMARKS = standard_benchmarks(
    __file__,
    scores={
        "worst_l1": "The worst table's L1 error",
        "total_variation": "The total variation",
        "max_error": "The worst cell's error",
    },
)
