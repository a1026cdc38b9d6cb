"""The standard benchmarks: a year of cancelled flights, and a quiet stream with bursts."""

from dpcomp.planning.benchmarks import Benchmark, BenchmarkCase, Contest

_STREAMS: dict[str, tuple[str, dict[str, int]]] = {
    "Cancelled flights, in total": ("cancelled-flights", {"steps": 365}),
    "Cancelled flights, in the last week": ("cancelled-flights", {"steps": 365, "window": 7}),
    "Rare alerts, in total": ("alerts", {"steps": 1024}),
}
_CASES = [
    BenchmarkCase(title, f"ε = {epsilon:g}", "stream", source, options, epsilon)
    for title, (source, options) in _STREAMS.items()
    for epsilon in (0.1, 1.0)
]
_PURE = Benchmark("stream-v1", "Streams", "stream", _CASES, trials=50, error_words="The RMS error")

CONTEST = Contest([_PURE, _PURE.with_delta()])
