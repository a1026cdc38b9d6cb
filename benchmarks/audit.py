"""Audit built-in algorithms, and print each one's verdict, bound and time.

python benchmarks/audit.py [--epsilon 1] [--effort 1] [--seed 0] [ALGORITHM ...]
"""

import argparse
import time

from dpcomp.algorithms import registry
from dpcomp.algorithms.base import Algorithm
from dpcomp.algorithms.publishing.common.base import Publisher
from dpcomp.bench.audit import audit
from dpcomp.jobs.standard import benchmarks_of

TASKS = {"ranges": "ranges", "publishing": "ensembles"}


def built_ins() -> dict[str, Algorithm]:
    found: dict[str, Algorithm] = {}
    for kind in TASKS:
        for name, algorithm in registry.installed(kind).items():
            found[name] = algorithm()
            if "strict" in algorithm.declared():
                found[f"{name}:strict=true"] = algorithm.from_text({"strict": "true"})
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("algorithms", nargs="*")
    parser.add_argument("--epsilon", type=float, default=1.0)
    parser.add_argument("--effort", type=float, default=1.0)
    parser.add_argument("--seed", type=int, default=0)
    asked = parser.parse_args()
    algorithms = built_ins()
    print("| Algorithm | Verdict | ε | Bound | Allowed | Seconds |")
    print("| --- | --- | --: | --: | --: | --: |")
    for label in asked.algorithms or algorithms:
        algorithm = algorithms[label]
        algorithm.warm_up()
        task = TASKS["publishing" if isinstance(algorithm, Publisher) else "ranges"]
        cases = [
            (case.title, case.problem, case.epsilon)
            for benchmark in benchmarks_of(task)
            for case in benchmark.cases
        ]
        started = time.process_time()
        report = audit(algorithm, asked.epsilon, cases, seed=asked.seed, effort=asked.effort)
        print(
            f"| `{label}` | {report.verdict.replace('-', ' ')} | {report.epsilon:g} "
            f"| {report.epsilon_lower_bound:.2f} | {report.epsilon_allowed:g} "
            f"| {time.process_time() - started:.1f} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
