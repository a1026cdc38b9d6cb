"""Repeating the original engine's measurements. See tests/reference/README.md."""

import csv
import math
from collections.abc import Mapping
from pathlib import Path

from dpcomp.bench.local import run_plan
from dpcomp.bench.results import Row
from dpcomp.planning.runs import RunContext
from dpcomp.privacy.noise import Ints
from dpcomp.tables.counts import from_counts
from dpcomp.tasks.ranges.options import RangeOptions
from dpcomp.tasks.ranges.plan import plan_ranges
from dpcomp.tasks.ranges.workload_files import open_workload

FOLDER = Path(__file__).parents[2] / "reference"

Reference = Mapping[str, str]


def rows(file: str) -> list[Reference]:
    return list(csv.DictReader((FOLDER / file).read_text().splitlines()))


def workload_of(row: Reference) -> str:
    domain = row["domain"]
    return str(FOLDER / "inputs" / f"ranges-{domain}.csv") if "x" in domain else "prefix"


def repeat(row: Reference, counts: Ints, label: str, trials: int) -> Row:
    """Our result for this algorithm in the row's setting."""
    options = RangeOptions.parse(
        domain=row["domain"], algorithms=label, epsilons=row["epsilon"], trials=trials
    )
    run = plan_ranges(
        options.changed(workload=open_workload(workload_of(row))), RunContext(from_counts(counts))
    )
    (ours,) = run_plan(run.plan, jobs=1)
    assert ours["trials"] == trials, ours["unranked"]
    return ours


def gap(row: Reference, ours: Row) -> float:
    """Our mean error minus the row's, as a share of the difference that the rule allows."""
    errors = [float(side["rmse_sd"]) / math.sqrt(int(side["trials"])) for side in (ours, row)]
    theirs = float(row["rmse_mean"])
    return float(ours["rmse_mean"] - theirs) / (3.5 * math.hypot(*errors) + 0.05 * theirs)


def agrees(row: Reference, gap: float) -> bool:
    may_be_lower = row["algorithm"] == "hb" and "x" not in row["domain"]
    return (-math.inf if may_be_lower else -1) <= gap <= 1
