"""Real releases: their error beside the benchmark's, their margins, their audits and their speed.

Their noise takes no seed, so the figures differ a little from run to run.
"""

import dataclasses
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import click
import numpy as np
import pandas as pd

import dpcomp
from dpcomp.algorithms import registry
from dpcomp.algorithms.marginals.common.table import Release
from dpcomp.bench.audit import audit
from dpcomp.bench.task import get_task
from dpcomp.cli.output import print_table
from dpcomp.privacy.guarantees import Rho
from dpcomp.privacy.noise import Noise
from dpcomp.privacy.tape import Tape
from dpcomp.privacy.targets import USUAL_DELTA, Target
from dpcomp.releasing.choosing import product_of
from dpcomp.releasing.exact import ExactStream
from dpcomp.releasing.listed import LISTED, MAKE_ROWS, RANGES
from dpcomp.releasing.options import ReleaseOptions
from dpcomp.releasing.publishing import draw
from dpcomp.releasing.records import read_records
from dpcomp.releasing.statement import error_rows
from dpcomp.releasing.steps import CHOICE
from dpcomp.tables.reading import AUTOMATIC
from dpcomp.tasks.marginals.scores import errors_of
from tests.releasing.support import HISTOGRAM, SCHEMA, TABLES, visits

_EVERY = [(task, name) for task, names in LISTED.items() for name in names]


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command()
@click.option("--releases", type=click.IntRange(2), default=400, show_default=True)
@click.option("--rows", type=click.IntRange(3), default=3000, show_default=True)
def agreement(releases: int, rows: int) -> None:
    """At ε = 1. The error is the RMS over prefixes, or the L1 error of three tables."""
    lines = [
        _agreement(task, name, post, visits(rows), releases)
        for task, name in _EVERY
        for post in (["whole"] if name in MAKE_ROWS else ["none", "whole"])
    ]
    header = ["algorithm", "post", "released", "benchmark", "gap in SE", "covered", "least"]
    print_table(header, lines, "<<>>>>>")


def _agreement(task: str, name: str, post: str, table: pd.DataFrame, releases: int) -> list[str]:
    shared = (HISTOGRAM if task == RANGES else TABLES) | {"schema": SCHEMA, "delta": USUAL_DELTA}
    unused = {"epsilon": 1, "ledger": "-", "out": "-"}
    product = product_of(ReleaseOptions.parse_local(**shared, **unused, algorithm=name, post=post))
    codes = read_records(table, product.axes, None, 1, AUTOMATIC).codes
    truth = product.input_of(codes)
    allowance = Target(USUAL_DELTA).allowance(product.algorithm.guarantee, 1.0)
    errors, covered = [], dict[int, list[float]]()
    for _ in range(releases):
        finished, steps, released = draw(product, codes, allowance, 1)
        tape = Tape(0, [step.result for step in steps])
        output = product.measure(truth, ExactStream(allowance, 1).budget(), tape)
        exact = [step.values for step in tape.steps if step.kind != CHOICE]
        stated = error_rows(steps, finished, released)
        for place, (row, counts, true) in enumerate(zip(stated, released, exact, strict=True)):
            covered.setdefault(place, []).append((abs(counts - true) <= row["margin"]).mean())
        if task == RANGES:
            errors.append(np.sqrt(np.mean((finished.as_input - truth).cumsum() ** 2)))
        else:
            output = Release(finished.as_input) if finished.as_input else output
            errors.append(errors_of(output, truth, product.workload)["l1"])
    given = shared | {"algorithms": name, "epsilons": 1, "trials": releases, "jobs": 1}
    if task == RANGES:
        mean, sd = dpcomp.run(table, **given, post=post).loc[0, ["rmse_mean", "rmse_sd"]]
    else:
        mean, sd = dpcomp.marginals(table, **given).loc[0, ["l1_mean", "l1_sd"]]
    gap = (np.mean(errors) - mean) / np.sqrt((np.var(errors) + sd**2) / releases)
    shares = [np.mean(each) for each in covered.values() if len(each) > releases / 2]
    figures = f"{np.mean(errors):.4g}", f"{mean:.4g}", f"{gap:+.1f}"
    return [name, post, *figures, f"{np.mean(shares):.1%}", f"{min(shares):.1%}"]


@main.command()
@click.option("--effort", type=float, default=0.1, show_default=True)
def audits(effort: float) -> None:
    """The black-box audit on small inputs, with OpenDP's noise. The tests trace this path."""
    for task, name in _EVERY:
        report = audit(get_task(task).part("audit"), _with_exact_noise(task, name), effort=effort)
        figures = f"{report.epsilon_lower_bound:.2f} of {report.epsilon_allowed:g}"
        click.echo(f"{name}: {report.verdict}; {figures}, in {report.runs:,} runs")


def _with_exact_noise(task: str, name: str):
    @dataclasses.dataclass(frozen=True, kw_only=True)
    class Exact(registry.installed(task)[name]):
        def release(self, given, workload, budget, noise):
            def once():
                stream = ExactStream(Rho(budget.total) if budget.is_rho else budget.total, 1)
                source = Noise([stream]) if task == RANGES else stream
                return super(Exact, self).release(given, workload, stream.budget(), source)

            return np.concatenate([once() for _ in noise]) if task == RANGES else once()

    return Exact()


@main.command()
def speed() -> None:
    """Seconds for a whole process, on a million rows in 256 × 256 cells."""
    with tempfile.TemporaryDirectory() as name:
        folder, rng = Path(name), np.random.default_rng(0)
        points = rng.normal(128, 40, (10**6, 2)).clip(0, 255).astype(int)
        pd.DataFrame(points, columns=["x", "y"]).to_csv(folder / "points.csv", index=False)
        (folder / "schema.json").write_text(json.dumps({"x": 256, "y": 256}))
        dpcomp.ledger(folder / "budget", create=True, epsilon=10, delta=1e-6)
        for algorithm in LISTED[RANGES]:
            flags = "--schema schema.json --columns x,y --epsilon 1 --ledger budget --algorithm"
            words = f"-m dpcomp release points.csv {flags} {algorithm} --out {algorithm}".split()
            start = time.perf_counter()
            subprocess.run([sys.executable, *words], cwd=folder, check=True, capture_output=True)
            click.echo(f"{algorithm}: {time.perf_counter() - start:.1f} s")


if __name__ == "__main__":
    main()
