"""The reference figures for marginals, and our own in the same settings."""

import csv
import functools
import itertools
import json
from pathlib import Path

import numpy as np

from dpcomp.algorithms import registry
from dpcomp.bench.setting import Setting
from dpcomp.planning.planner import plan_run
from dpcomp.planning.runs import RunContext
from dpcomp.planning.sources import open_source
from dpcomp.privacy.targets import USUAL_DELTA, Target
from dpcomp.tasks.marginals import TASK
from dpcomp.tasks.marginals.options import MarginalOptions
from dpcomp.tasks.marginals.scores import errors_of

FOLDER = Path(__file__).parents[2] / "reference"
ROWS = list(csv.DictReader((FOLDER / "marginals.csv").read_text().splitlines()))


def source_and_schema(table):
    schema = json.loads((FOLDER / "coded" / f"{table}-domain.json").read_text())
    return str(FOLDER / "coded" / f"{table}.csv.gz"), schema


@functools.cache
def problem(table, ways=2):
    source, schema = source_and_schema(table)
    options = MarginalOptions.parse_local(schema=schema, ways=ways)
    return plan_run(TASK, options, RunContext(open_source(source))).problem


def repeat(row, trials):
    """Our mean error on all tables of two columns, and on those of three."""
    name, _, aimed_at = row["algorithm"].partition("-")
    algorithm, errors = registry.resolve("marginals", name), {2: [], 3: []}
    # Gaussian noise is added to each workload apart. Synthetic rows answer both.
    for asked, scored in (
        [(2, [2]), (3, [3])] if name == "gaussian" else [(aimed_at[:1] or 2, errors)]
    ):
        posed = problem(row["table"], int(asked))
        setting = Setting(posed, algorithm, float(row["epsilon"]), 0, target=Target(USUAL_DELTA))
        for stream in setting.noise(range(trials)):
            release = posed.release(algorithm, setting.allowance, posed.table, stream)
            for ways in scored:
                workload = tuple(itertools.combinations(range(len(posed.table.sizes)), ways))
                errors[ways].append(errors_of(release, posed.table, workload)["l1"])
    return {ways: float(np.mean(each)) for ways, each in errors.items()}


def limits(row, ways):
    """An error agrees if it lies within a tenth, and three standard deviations, of theirs."""
    theirs = float(row[f"l1_{ways}way"])
    slack = theirs / 10 + 3 * float(row[f"l1_{ways}way_sd"] or 0)
    return theirs - slack, theirs + slack


def fitted_by_mbi(sizes, measurements, iterations):
    """The authors' own estimator, as a function from some columns to their marginal."""
    import jax
    import mbi

    jax.config.update("jax_enable_x64", True)
    domain = mbi.Domain(tuple(map(str, range(len(sizes)))), sizes)
    theirs = [
        mbi.LinearMeasurement(counts.ravel(), tuple(map(str, columns)), variance**0.5)
        for columns, counts, variance in measurements
    ]
    model = mbi.estimation.MirrorDescent().estimate(domain, theirs, iters=iterations)
    return lambda columns: np.asarray(model.project(tuple(map(str, columns))).datavector(False))
