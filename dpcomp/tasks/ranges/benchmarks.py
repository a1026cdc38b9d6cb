"""The standard benchmarks of range queries."""

from collections.abc import Mapping

from dpcomp.planning.benchmarks import Benchmark, BenchmarkCase, Contest

# Records and epsilon: a signal of 100, of 10,000 and of a million.
_SIGNALS = ((1_000, 0.1), (10_000, 1.0), (10_000_000, 0.1))
_LINES = {
    "flight-delays": "1024",
    "flight-departures": "256",
    "flight-distances": "256",
    "adult-capital-gain": "512",
}
_GRIDS = {
    "world-cities": "64x64",
    "adult-age-hours": "32x32",
    "us-airports": "32x32",
    "flight-delay-pairs": "32x32",
}


def _benchmark(dimensions: int, domains: Mapping[str, str]) -> Benchmark:
    cases = [
        BenchmarkCase(
            f"{source}, {domain.replace('x', ' × ')} cells",
            f"{scale:,} records, ε = {epsilon:g}",
            "ranges",
            source,
            {"domain": domain, "scale": scale},
            epsilon,
        )
        for source, domain in domains.items()
        for scale, epsilon in _SIGNALS
    ]
    name, title = f"ranges-{dimensions}d-v1", f"Range queries, {dimensions}D"
    # 50 trials: five share a sample, and five samples would separate few entries.
    return Benchmark(name, title, "ranges", cases, dimensions, 50, "", "The error in records")


_PURE = [_benchmark(1, _LINES), _benchmark(2, _GRIDS)]
CONTEST = Contest([*_PURE, *(each.with_delta() for each in _PURE)])
