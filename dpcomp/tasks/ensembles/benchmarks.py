"""The standard benchmark. It ranks publishers: a scheme is a way to use one."""

from dpcomp.algorithms.ensembles.clientens import ClientEns
from dpcomp.planning.benchmark_files import standard_benchmarks

BENCHMARKS = standard_benchmarks(
    __file__,
    family="publishing",
    as_entered=lambda publisher: ClientEns(publisher=publisher),
    entered_label="clientens:publisher={}",
    choosing=lambda label: {"publisher": label, "schemes": "clientens"},
)
