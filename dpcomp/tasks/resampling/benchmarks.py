"""The standard benchmark of resampling."""

from dpcomp.planning.benchmarks import Benchmark, BenchmarkCase, Contest

_CASES = [
    BenchmarkCase(
        source, f"{sites} sites", "resampling", source, {"sites": sites, "learners": "knn"}, None
    )
    for source in ("iris", "breast-cancer", "ionosphere")
    for sites in (2, 6)
]

CONTEST = Contest(
    [Benchmark("resampling-v1", "Distributed resampling", "resampling", _CASES)],
    choosing=lambda label: {"resampler": label},
    # One resampler alone would make no Pareto set.
    variants=("kde:bandwidth=0.5", "kde:bandwidth=2", "kde:kernel=gaussian"),
)
