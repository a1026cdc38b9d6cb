"""The standard benchmark of resampling."""

from dpcomp.planning.benchmark_files import standard_benchmarks

BENCHMARKS = standard_benchmarks(
    __file__,
    choosing=lambda label: {"resampler": label},
    # One resampler alone would make no Pareto set.
    variants=("kde:bandwidth=0.5", "kde:bandwidth=2", "kde:kernel=gaussian"),
)
