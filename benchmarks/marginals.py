"""The algorithms for whole tables: their agreement, their speed, and how that grows."""

import itertools
import multiprocessing
import resource
import time
from collections.abc import Callable
from typing import Any

import click
import numpy as np

from dpcomp.algorithms import registry
from dpcomp.algorithms.marginals.common.base import each_alone, measured
from dpcomp.algorithms.marginals.common.estimator import fit
from dpcomp.algorithms.marginals.common.table import CodedTable
from dpcomp.algorithms.marginals.common.workloads import every_table
from dpcomp.bench.setting import Setting
from dpcomp.cli.output import print_table
from dpcomp.privacy.conversions import rho_within
from dpcomp.privacy.noise import Stream
from dpcomp.privacy.targets import USUAL_DELTA, Target
from dpcomp.tasks.marginals.problem import MarginalProblem
from tests.tasks.marginals import reference


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command()
@click.option("--trials", type=click.IntRange(5), default=10, show_default=True)
def agreement(trials: int) -> None:
    """Every reference figure beside ours. It exits with status 1 if ours is too high."""
    table, verdicts = [], []
    for row in reference.ROWS:
        for ways, ours in reference.repeat(row, trials).items():
            low, high = reference.limits(row, ways)
            verdicts.append("HIGHER" if ours > high else "lower" if ours < low else "agrees")
            setting = [row[key] for key in ("table", "algorithm", "implementation", "epsilon")]
            table.append([*setting, str(ways), row[f"l1_{ways}way"], f"{ours:.4f}", verdicts[-1]])
    header = ["table", "algorithm", "by", "epsilon", "ways", "theirs", "ours", ""]
    print_table(header, table, "<<<>>>><")
    raise SystemExit("HIGHER" in verdicts)


@main.command()
def speed() -> None:
    """One trial with its scoring, each in a new process."""
    papers = "aim:megabytes=80:iterations=1000"
    cases = [("adult", 2, "mst"), ("adult", 2, "aim"), ("adult7", 3, "aim"), ("adult7", 3, papers)]
    table = [[*map(str, case), *_apart(_reference_trial, *case)] for case in cases]
    print_table(["table", "ways", "algorithm", "L1 error", "seconds", "MB"], table, "<><>>>")


@main.command()
def growth() -> None:
    """Seconds and megabytes for one trial on a generated table, scored on all pairs."""
    shapes = [(50_000, 10), (500_000, 10), (50_000, 100)]
    table = [
        [name, *(", ".join(_apart(_generated_trial, *shape, name)[1:]) for shape in shapes)]
        for name in registry.installed("marginals")
    ]
    print_table(["", *(f"{rows:,} × {columns}" for rows, columns in shapes)], table, "<>>>")


@main.command()
@click.option("--iterations", type=click.IntRange(1), default=1000, show_default=True)
def estimator(iterations: int) -> None:
    """Our fit beside that of mbi, on a chain through Adult. It needs the extra `reference`."""
    import mbi  # noqa: F401  Importing is not timed.

    table = reference.problem("adult").table
    marginals = [*each_alone(len(table.sizes)), *itertools.pairwise(range(len(table.sizes)))]
    stream = Stream(np.random.default_rng(0))
    measurements = measured(table, marginals, rho_within(1, USUAL_DELTA), stream)
    fits = {
        "ours": lambda: fit(table.sizes, measurements, iterations).marginal,
        "mbi": lambda: reference.fitted_by_mbi(table.sizes, measurements, iterations),
    }
    lines = []
    for (name, run), turn in itertools.product(fits.items(), ("first", "second")):
        started = time.process_time()
        marginal = run()
        loss = sum(np.square(marginal(x) - y).sum() / (2 * v) for x, y, v in measurements)
        lines.append([name, turn, f"{time.process_time() - started:.2f}", f"{loss:,.1f}"])
    print_table(["estimator", "fit", "seconds", "loss"], lines, "<<>>")


def _apart(trial: Callable[..., list[str]], *arguments: Any) -> list[str]:
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.apply(trial, arguments)


def _reference_trial(table: str, ways: int, label: str) -> list[str]:
    return _timed(reference.problem(table, ways), label)


def _generated_trial(rows: int, columns: int, label: str) -> list[str]:
    """Each column of ten values follows the one before it in most rows."""
    rng, codes = np.random.default_rng(0), np.zeros((columns, rows), np.uint16)
    for column in range(columns):
        fresh = rng.binomial(9, 0.3, rows)
        codes[column] = np.where(rng.random(rows) < 0.6 * bool(column), codes[column - 1], fresh)
    return _timed(
        MarginalProblem(CodedTable((10,) * columns, codes), every_table(columns, 2)), label
    )


def _timed(problem: MarginalProblem, label: str) -> list[str]:
    if problem.declined_by(algorithm := registry.resolve("marginals", label)):
        return ["", "declines"]
    scores = Setting(problem, algorithm, 1.0, 0, target=Target(USUAL_DELTA)).run_batch(0, 1)
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return [f"{scores['l1'][0]:.4f}", f"{scores['cpu_seconds'][0]:.2f}", f"{megabytes:.0f}"]


if __name__ == "__main__":
    main()
