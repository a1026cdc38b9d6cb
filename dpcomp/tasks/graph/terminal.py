"""What `dpcomp graph` prints."""

from collections.abc import Sequence

from dpcomp.algorithms.graph.common.base import DEGREES
from dpcomp.bench.results import Row
from dpcomp.cli.output import print_notes
from dpcomp.cli.results import print_results
from dpcomp.tasks.graph.plan import GraphRun


def print_errors(planned: GraphRun, rows: Sequence[Row], output_format: str) -> None:
    is_count = planned.options.statistic != DEGREES
    more = {f"in {planned.subject}": "median_abs_error"} if is_count else {"L1 error": "mean_l1"}
    print_results(planned, rows, output_format, more)
    if is_count and output_format == "table":
        print_notes(["Errors are medians over the trials."])
