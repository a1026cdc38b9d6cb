"""The standard benchmarks of graphs. For edges under edge privacy, there is nothing to win."""

from dpcomp.planning.benchmark_files import standard_benchmarks

BENCHMARKS = standard_benchmarks(__file__)
