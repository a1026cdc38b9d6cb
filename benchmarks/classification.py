"""The processor time of one classification trial, and its growth with ten times the records.

python benchmarks/classification.py

A trial is splitting, publishing, learning and scoring. Each fold's baselines are computed once
for all schemes, and are timed apart.
"""

import time
from dataclasses import replace

import click
import numpy as np

from dpcomp.bench.plan import Plan
from dpcomp.bundled.table_examples import table_examples
from dpcomp.cli.output import print_table
from dpcomp.planning.runs import RunContext
from dpcomp.tasks.ensembles.options import EnsembleOptions
from dpcomp.tasks.ensembles.plan import plan_ensembles
from dpcomp.tasks.ensembles.sweeps import ENSEMBLES
from dpcomp.tasks.labelled.marked_records import MarkedRecords

# Each scheme's specialisations, and the folds, as `dpcomp reproduce ensembles` has them.
_CASES = {
    "adult-marital": ((7, 4), 3),
    "adult-relationship": ((10, 7), 3),
    "shuttle": ((13, 10), None),
}
_TRIALS = 6


@click.command(help=__doc__)
def main() -> None:
    lines = []
    for name, (depths, folds) in _CASES.items():
        example = table_examples()[name]
        for scheme, depth in zip(ENSEMBLES, depths, strict=True):
            for learner in ("svm", "tree"):
                options = EnsembleOptions.parse(
                    schemes=scheme, specializations=depth, learner=learner, folds=folds, epsilons=3
                )
                plan = plan_ensembles(options, RunContext(example.table(), example)).plan
                (first, once), (_, tenfold) = _seconds(plan), _seconds(_ten_times(plan))
                figures = f"{once:.3f}", f"{first:.3f}", f"{tenfold:.3f}", f"{tenfold / once:.1f}"
                lines.append([name, scheme, learner, str(depth), *figures])
    header = ["data", "scheme", "learner", "h", "trial (s)", "on a new fold", "at 10×", "growth"]
    print_table(header, lines, "<<<>>>>>")


def _seconds(plan: Plan) -> tuple[float, float]:
    """The mean time of a trial that computes its fold's baselines, and of one that finds them."""
    plan.warm_up()
    ((_, setting),) = plan.settings()
    # A seed of its own gives folds whose baselines no earlier case has left behind.
    setting = replace(setting, seed=int(setting.key[:8], 16))
    folds, times = plan.problem.samples or 1, []
    for trial in range(folds + _TRIALS):
        start = time.process_time()
        setting.run_batch(trial, 1)
        times.append(time.process_time() - start)
    return float(np.mean(times[:folds])), float(np.mean(times[folds:]))


def _ten_times(plan: Plan) -> Plan:
    """Ten copies of each record, with their numbers moved a little so that they are distinct."""
    source = plan.problem.source
    pool: MarkedRecords = source.take(np.tile(np.arange(len(source.records)), 10))
    rng = np.random.default_rng(0)
    for values, attribute in zip(pool.records.values, pool.records.attributes, strict=True):
        if attribute.is_numeric:
            values += rng.uniform(-0.5, 0.5, len(values))
            values.clip(attribute.lo, attribute.hi, out=values)
    return replace(plan, problem=replace(plan.problem, source=pool))


if __name__ == "__main__":
    main()
