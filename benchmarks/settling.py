"""How many epsilons `--settle` decides on the bundled 1D examples, and how long that takes."""

import time

import click

import dpcomp
from dpcomp.bench.standing import UNDECIDED
from dpcomp.bundled import examples
from dpcomp.cli.output import print_table


@click.command(help=__doc__)
def main() -> None:
    dpcomp.run([1, 2, 3], trials=1)  # Compiling is not timed.
    table = []
    for name, example in examples().items():
        if example.histogram().counts.ndim == 1:
            started = time.perf_counter()
            rows = dpcomp.run(name, settle=True, jobs=2)
            seconds, epsilons = time.perf_counter() - started, rows.epsilon.nunique()
            decided = epsilons - rows[rows.standing == UNDECIDED].epsilon.nunique()
            table.append(
                [name, f"{decided} of {epsilons}", f"{rows.trials.sum():,}", f"{seconds:.1f}"]
            )
    print_table(["example", "decided", "trials", "seconds"], table, "<>>>")


if __name__ == "__main__":
    main()
