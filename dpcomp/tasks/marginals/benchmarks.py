"""The standard benchmark. Its tables are narrow, so that a submission's review takes minutes."""

from dpcomp.planning.benchmarks import Benchmark, BenchmarkCase, Contest
from dpcomp.privacy.targets import USUAL_DELTA

_TABLES = {
    "Adult's work and family, in pairs": (
        "adult",
        "workclass,marital-status,occupation,relationship,sex,income",
        2,
    ),
    "Adult's age and hours, in threes": ("adult", "age,education,race,hours-per-week,income", 3),
    "Breast-Cancer, in pairs": (
        "breast-cancer",
        "clump_thickness,cell_size_uniformity,bare_nuclei,class",
        2,
    ),
}
_CASES = [
    BenchmarkCase(title, f"ε = {e:g}", "marginals", source, {"columns": names, "ways": ways}, e)
    for title, (source, names, ways) in _TABLES.items()
    for e in (0.3, 2.0)
]

CONTEST = Contest(
    [
        Benchmark(
            "marginals-v1",
            "Whole tables",
            "marginals",
            _CASES,
            trials=10,
            error_words="The L1 error for each record",
            delta=USUAL_DELTA,
        )
    ]
)
