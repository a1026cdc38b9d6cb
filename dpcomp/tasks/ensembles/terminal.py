"""What `dpcomp classify` prints."""

from collections.abc import Sequence
from dataclasses import asdict

from dpcomp.bench.results import Row, varied_within
from dpcomp.cli.output import print_notes, print_rows
from dpcomp.tasks.ensembles.problem import PARAMETERS
from dpcomp.tasks.labelled.plan import LabelledRun
from dpcomp.tasks.labelled.terminal import print_groups

_FIGURES = {
    "accuracy": "accuracy_mean",
    "±95%": "accuracy_margin",
    "balanced": "balanced_accuracy",
    "majority": "majority",
    "non-private tree": "nonprivate",
    "boosted": "nonprivate_boosted",
    "tables per record": "delta",
}
_MEANINGS = [
    "",
    "Accuracy is the share of test records that are classified correctly.",
    "Balanced accuracy is the mean of that share over the classes.",
    "The majority class, the tree and gradient boosting are baselines without privacy.",
    "Epsilon is divided by the most tables that one record enters.",
]


def print_accuracies(planned: LabelledRun, rows: Sequence[Row], output_format: str) -> None:
    if output_format != "table":
        return print_rows(rows, output_format)
    rows = [row | asdict(planned.table.under(row)) for row in rows]
    sizes = [key for key in ("classes", "features", "records") if len({r[key] for r in rows}) > 1]
    names = ["scheme", *varied_within(rows, "scheme", list(PARAMETERS))]
    print_groups(rows, [*sizes, "epsilon"], names, _FIGURES)
    return print_notes(_MEANINGS)
