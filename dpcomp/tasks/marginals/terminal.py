"""What `dpcomp marginals` prints."""

from collections.abc import Sequence

from dpcomp.bench.results import Row
from dpcomp.cli.output import print_notes
from dpcomp.cli.results import print_results
from dpcomp.export import share_text
from dpcomp.tasks.marginals.plan import MarginalRun

_FIGURES = {"worst table": "worst_l1", "cell RMS": "cell_rmse", "NIST score": "k_marginal_score"}


def print_errors(planned: MarginalRun, rows: Sequence[Row], output_format: str) -> None:
    tested = next((row for row in rows if row.get("real_accuracy") is not None), None)
    print_results(
        planned, rows, output_format, _FIGURES | ({"accuracy": "accuracy"} if tested else {})
    )
    if tested and output_format == "table":
        real, majority = (share_text(tested[key]) for key in ("real_accuracy", "majority"))
        print_notes(
            [f"The real rows give an accuracy of {real}, and the largest class {majority}."]
        )
