"""The standard benchmarks of streams."""

from dpcomp.planning.benchmark_files import standard_benchmarks

BENCHMARKS = standard_benchmarks(
    __file__, also_with_delta=True, scores={"worst_step": "The worst step's error"}
)
