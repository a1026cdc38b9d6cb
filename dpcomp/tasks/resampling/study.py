"""The experiments of Tan and Ng (PinKDD 2007), who find that resampling costs under 3 points."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from dpcomp.algorithms.resampling.kde import KERNELS
from dpcomp.bench.plan import Plan
from dpcomp.bench.results import Row
from dpcomp.bundled.table_examples import table_examples
from dpcomp.errors import InputError
from dpcomp.planning.runs import RunContext
from dpcomp.planning.sources import Data, open_source
from dpcomp.planning.studies import Report, Request
from dpcomp.tasks.labelled.marked_records import MarkedRecords
from dpcomp.tasks.resampling.learners import LEARNERS
from dpcomp.tasks.resampling.options import SITES, ResamplingOptions
from dpcomp.tasks.resampling.plan import plan_resampling
from dpcomp.tasks.resampling.problem import ResamplingProblem

_PAPERS_PHI = 0.03


@dataclass(frozen=True)
class _Case:
    options: ResamplingOptions
    most_phi: float = 0.05
    """With the Epanechnikov kernel."""


def _options(target: str, test_share: float | None, trials: int = 20) -> ResamplingOptions:
    split = None if test_share else "split"
    return ResamplingOptions.parse(target=target, split=split, test_share=test_share, trials=trials)


_CASES = {
    "iris": _Case(_options("species", 30 / 150)),
    "svmguide1": _Case(_options("label", None, trials=10), most_phi=0.03),
    "pima": _Case(_options("class", 192 / 768)),
    "breast-cancer": _Case(_options("class", 171 / 683), most_phi=0.03),
    "ionosphere": _Case(_options("class", 88 / 351)),
}


def reproduce(request: Request) -> Report:
    report = Report()
    sources: dict[str, Data] = {}
    for name in request.chosen(_CASES):
        if name in table_examples():
            sources[name] = table_examples()[name].table()
        elif request.folder:
            sources[name] = open_source(_find(request.folder, name))
        elif request.only:
            raise InputError(f"{name} is not bundled. Name a folder that holds it, with --from.")
        else:
            report.notes.append(f"{name} is left out. Name a folder that holds it, with --from.")
    for name, table in sources.items():
        own = _CASES[name].options
        options = own.changed(
            kernel=KERNELS, trials=request.trials or own.trials, seed=request.seed
        )
        plan = plan_resampling(options, RunContext(table)).plan
        rows = request.run(_last_class_against_rest(plan) if name == "iris" else plan)
        for kernel in KERNELS:
            _record(report, name, kernel, [row for row in rows if row["kernel"] == kernel])
    return report


def _find(folder: Path, name: str) -> Path:
    for path in (folder / f"{name}.csv", folder / f"{name}.csv.gz"):
        if path.is_file():
            return path
    raise InputError(f"There is no {name}.csv or {name}.csv.gz in {folder}.")


def _last_class_against_rest(plan: Plan) -> Plan:
    """The paper's Iris has two classes."""
    assert isinstance(plan.problem, ResamplingProblem)
    records = plan.problem.source.records
    is_last = np.arange(records.classes) == records.classes - 1
    source = MarkedRecords(records.relabelled(is_last.astype(np.int64), 2))
    return replace(plan, problem=replace(plan.problem, source=source), headings={})


def _record(report: Report, name: str, kernel: str, rows: list[Row]) -> None:
    def at(sites: int, figure: str) -> float:
        return float(np.mean([row[figure] for row in rows if row["sites"] == sites]))

    worst = {
        learner: max(abs(row["phi_mean"]) for row in rows if row["learner"] == learner)
        for learner in LEARNERS
    }
    first, last, auc = at(SITES[0], "dapl"), at(SITES[-1], "dapl"), at(1, "membership_auc")
    report.add(
        "largest mean phi over the numbers of sites",
        data=name,
        kernel=kernel,
        paper_under=_PAPERS_PHI,
        **worst,
        dapl_at_1=first,
        dapl_at_10=last,
        auc_at_1=auc,
        trials=rows[0]["trials"],
    )
    case, most = f"{name}, {kernel}", _CASES[name].most_phi
    if kernel == "gaussian":
        if name != "ionosphere":
            report.expect(case, "DAPL rises from 1 site to 10", last - first, holds=last > first)
        return
    for learner, phi in worst.items():
        if (name, learner) != ("ionosphere", "knn"):
            report.expect(f"{case}, {learner}", f"phi under {most:g}", phi, holds=phi < most)
    if name == "pima":
        report.expect(case, "membership AUC over 0.7 at 1 site", auc, holds=auc > 0.7)
