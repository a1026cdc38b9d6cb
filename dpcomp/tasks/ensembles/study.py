"""The experiments of Sazonova and Matwin (Transactions on Data Privacy, 2014), at ε = 3.

The paper reports each scheme at its best number of specialisations h, which is optimistic. Here h
is fixed beforehand, except in the cases that sweep it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from dpcomp.algorithms.ensembles.common.codes import CODES
from dpcomp.bench.results import Row
from dpcomp.bundled.table_examples import table_examples
from dpcomp.planning.runs import RunContext
from dpcomp.planning.studies import Report, Request
from dpcomp.tasks.ensembles.findings import cross_over, differences
from dpcomp.tasks.ensembles.options import EnsembleOptions, open_taxonomy
from dpcomp.tasks.ensembles.plan import plan_ensembles
from dpcomp.tasks.ensembles.sweeps import ENSEMBLES

Pair = tuple[float, float]
"""Of ClientEns and of CuratorEns."""

_EPSILON = 3.0
_PAPERS_TAXONOMY = "adult-taxonomy.json"
_OWN_TAXONOMY = (
    "Adult ran with DPComp's own taxonomy. Its targets were set with the paper's, which may not be "
    f"shipped. To use that, name a folder that holds it as {_PAPERS_TAXONOMY}, with --from."
)
_SWEEP = (2, 5, 10, 16, 22)
_CROSS_OVER_H, _CROSS_OVER_EPSILONS = 4, (0.1, 0.5, 1.0, 2.0, 10.0)
_CODE_TRIALS = 6
# Segment is held to the figures of an independent implementation at the same settings.
_SEGMENT = {"svm": (0.730, 0.728), "tree": (0.791, 0.761)}


@dataclass(frozen=True)
class _Case:
    svm: Pair
    tree: Pair
    h: tuple[int, int] | None
    """None takes the best of a sweep."""
    trials: int
    folds: int | None = 10
    hamming: Pair | None = None


_CASES = {
    "ecoli": _Case((0.64, 0.49), (0.58, 0.47), (5, 7), 50),
    "glass": _Case((0.50, 0.41), (0.50, 0.35), (5, 7), 50),
    "segment": _Case((0.72, 0.67), (0.82, 0.77), (13, 8), 50),
    "shuttle": _Case((0.93, 0.95), (0.93, 0.98), (13, 10), 30, None),
    "adult-marital": _Case((0.813, 0.823), (0.82, 0.827), (7, 4), 30, 3, (0.815, 0.823)),
    "adult-relationship": _Case((0.764, 0.750), (0.773, 0.747), (10, 7), 30, 3, (0.764, 0.750)),
    "p1": _Case((0.994, 0.992), (0.994, 0.993), (10, 2), 20),
    "p2": _Case((0.969, 0.989), (0.990, 0.994), (16, 10), 20),
    "p3": _Case((0.628, 0.669), (0.628, 0.694), None, 10),
    "p4": _Case((0.900, 0.895), (0.900, 0.898), None, 10),
    "p5": _Case((0.634, 0.662), (0.642, 0.673), None, 10, hamming=(0.522, 0.527)),
}


def reproduce(request: Request) -> Report:
    report, chosen = Report(), request.chosen([*_CASES, "cross-over", "codes"])
    for name in chosen:
        if name == "cross-over":
            _cross_over(request, report)
        elif name == "codes":
            _codes(request, report)
        else:
            _accuracy(name, request, report)
    uses_adult = any(name.startswith(("adult", "cross-over", "codes")) for name in chosen)
    if uses_adult and not request.folder:
        report.notes.append(_OWN_TAXONOMY)
    return report


def _accuracy(name: str, request: Request, report: Report) -> None:
    case = _CASES[name]
    variants = [("svm", "exponential", case.svm), ("tree", "exponential", case.tree)]
    if case.hamming:
        variants.append(("svm", "hamming", case.hamming))
    for learner, decoding, paper in variants:
        client, curator = _best_of_each(name, request, learner=(learner,), decoding=(decoding,))
        ours = client["accuracy_mean"], curator["accuracy_mean"]
        h = f"{client['specializations']}/{curator['specializations']}"
        report.add(
            "accuracy" if decoding == "exponential" else "hamming decoding",
            data=name,
            learner=learner,
            paper_clientens=paper[0],
            clientens=ours[0],
            paper_curatorens=paper[1],
            curatorens=ours[1],
            h=h if case.h else f"{h}, best of a sweep",
            trials=client["trials"],
        )
        if decoding == "exponential":
            _judge(report, name, learner, paper, ours)


def _best_of_each(name: str, request: Request, **options: Any) -> list[Row]:
    fixed = _CASES[name].h
    sweeps = [(h,) for h in fixed] if fixed else [_SWEEP] * 2
    return [
        max(
            _run(name, request, schemes=(scheme,), specializations=sweep, **options),
            key=lambda row: row["accuracy_mean"],
        )
        for scheme, sweep in zip(ENSEMBLES, sweeps, strict=True)
    ]


def _judge(report: Report, name: str, learner: str, paper: Pair, ours: Pair) -> None:
    case, lead = f"{name}, {learner}", ours[1] - ours[0]

    def within(most: float, wanted: Pair, whose: str) -> None:
        gap = max(abs(one - other) for one, other in zip(ours, wanted, strict=True))
        report.expect(case, f"within {most:g} of {whose}", gap, holds=gap <= most)

    def ahead(sign: int, by: float = 0) -> None:
        target = f"{'CuratorEns' if sign > 0 else 'ClientEns'} ahead{f' by {by:g}' * bool(by)}"
        report.expect(case, target, sign * lead, holds=sign * lead > by)

    if name.startswith("adult"):
        within(0.02, paper, "the paper")
        ahead(1 if paper[1] > paper[0] else -1)
    if name in ("p1", "p2"):
        within(0.015, paper, "the paper")
    if name in ("p2", "shuttle"):
        ahead(1)
    if name == "shuttle":
        report.expect(case, "ClientEns at least 0.91", ours[0], holds=ours[0] >= 0.91)
        report.expect(case, "CuratorEns at least 0.925", ours[1], holds=ours[1] >= 0.925)
    if name == "segment":
        within(0.05, _SEGMENT[learner], "an independent implementation")
    if name == "ecoli":
        ahead(-1, 0.03)


def _cross_over(request: Request, report: Report) -> None:
    given = {"specializations": (_CROSS_OVER_H,), "epsilons": _CROSS_OVER_EPSILONS}
    rows = _run("adult-marital", request, schemes=(*ENSEMBLES, "noens"), **given)
    for (epsilon,), difference in differences(rows, ["epsilon"]).items():
        means = _means([row for row in rows if row["epsilon"] == epsilon])
        row = {"epsilon": f"{epsilon:g}", **means, "p_value": difference.p_value}
        report.add("cross-over on adult-marital", **row)
        lead, case = difference.lead, f"cross-over, ε = {epsilon:g}"
        if epsilon == min(_CROSS_OVER_EPSILONS):
            report.expect(case, "ClientEns ahead by 0.05", -lead, holds=-lead > 0.05)
        elif epsilon >= 2:
            report.expect(case, "CuratorEns ahead", lead, holds=lead > 0)
    crossing = cross_over(rows)
    report.notes.append(
        f"The cross-over is at about ε = {crossing:.2g}, with a significant win on each side."
        if crossing
        else "These trials show no cross-over with a significant win on each side of it."
    )


def _codes(request: Request, report: Report) -> None:
    for code in CODES:
        rows = _best_of_each("adult-marital", request, code=(code,), trials=_CODE_TRIALS)
        report.add("codes on adult-marital", code=code, **_means(rows))


def _means(rows: Sequence[Row]) -> dict[str, float]:
    return {row["scheme"]: row["accuracy_mean"] for row in rows}


def _run(name: str, request: Request, **given: Any) -> list[Row]:
    example, case = table_examples()[name], _CASES[name]
    given = {"epsilons": (_EPSILON,), "folds": case.folds, "trials": case.trials, **given}
    given |= {"trials": request.trials or given["trials"], "seed": request.seed}
    if example.taxonomy and request.folder:
        given["taxonomy"] = open_taxonomy(request.folder / _PAPERS_TAXONOMY)
    context = RunContext(example.table(), example)
    return request.run(plan_ensembles(EnsembleOptions.parse(**given), context).plan)
