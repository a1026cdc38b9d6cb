"""The standard benchmark. It ranks publishers: a scheme is a way to use one."""

from dpcomp.algorithms.ensembles.clientens import ClientEns
from dpcomp.planning.benchmarks import Benchmark, BenchmarkCase, Contest

_CLASSIFIED = {"segment": 2_310, "adult-relationship": 5_000, "p2": 5_000}
_CASES = [
    BenchmarkCase(
        f"{source}, {size:,} records",
        f"ε = {epsilon:g}",
        "ensembles",
        source,
        {"size": size},
        epsilon,
    )
    for source, size in _CLASSIFIED.items()
    # At a much larger epsilon, the audit could not expose a program that adds no noise.
    for epsilon in (0.1, 0.5, 2.0)
]
_REMARK = "The entries are publishers, and ClientEns learns from their tables."

CONTEST = Contest(
    [
        Benchmark(
            "ensembles-v1",
            "Private classification",
            "ensembles",
            _CASES,
            remark=_REMARK,
            error_words="The share classified wrongly",
        )
    ],
    family="publishing",
    as_entered=lambda publisher: ClientEns(publisher=publisher),
    entered_label="clientens:publisher={}",
    choosing=lambda label: {"publisher": label, "schemes": "clientens"},
)
