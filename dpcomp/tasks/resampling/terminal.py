"""What `dpcomp kde` prints."""

from collections.abc import Sequence

from dpcomp.bench.results import Row, varied_within
from dpcomp.cli.output import print_notes, print_rows
from dpcomp.tasks.labelled.plan import LabelledRun
from dpcomp.tasks.labelled.terminal import print_groups
from dpcomp.tasks.resampling.plan import NO_GUARANTEE

_FIGURES = {
    "phi": "phi_mean",
    "±95%": "phi_margin",
    "error": "error_resampled",
    "site alone": "error_alone",
    "DAPL": "dapl",
    "membership AUC": "membership_auc",
}


def print_costs(planned: LabelledRun, rows: Sequence[Row], output_format: str) -> None:
    if output_format != "table":
        print_rows(rows, output_format)
    else:
        varied = varied_within(rows, "learner", ("resampler", "kernel", "bandwidth"))
        print_groups(rows, ["sites"], ["learner", *varied], _FIGURES)
        print_notes(["", "Phi is the test error that resampling adds. DAPL is an estimate."])
    print_notes([NO_GUARANTEE])
