"""Audit built-in algorithms as `dpcomp audit` does, and print each one's verdict, bound and time.

python benchmarks/audit.py [--epsilon 1] [--effort 1] [--seed 0] [ALGORITHM ...]
"""

import argparse
import time

from dpcomp.bench.task import warm_up_installed
from dpcomp.planning.contestants import built_in_contestants
from dpcomp.planning.local_audit import AuditOptions, run_audit


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("algorithms", nargs="*")
    for option in AuditOptions.declared():
        parser.add_argument(f"--{option}")
    asked = vars(parser.parse_args())
    audited = [name for name, task in built_in_contestants().items() if task != "resampling"]
    labels, options = asked.pop("algorithms") or audited, AuditOptions.parse(**asked)
    warm_up_installed()
    print("| Algorithm | Verdict | Bound | Allowed | Seconds |")
    print("| --- | --- | --: | --: | --: |")
    for label in labels:
        started = time.process_time()
        report = run_audit(label, options)
        print(
            f"| `{label}` | {report.verdict.replace('-', ' ')} | {report.epsilon_lower_bound:.2f} "
            f"| {report.epsilon_allowed:g} | {time.process_time() - started:.0f} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
