"""What the site stores and hands out for range queries."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dpcomp.bench.options import Options
from dpcomp.catalog.models import Viewer
from dpcomp.experiments.models import Experiment
from dpcomp.experiments.site_task import HistogramSite, SiteTask
from dpcomp.export import csv_pieces
from dpcomp.tasks.ranges.advice import stored
from dpcomp.tasks.ranges.explorer.survey import survey
from dpcomp.tasks.ranges.library.downloads import range_lines
from dpcomp.tasks.ranges.library.stored_workloads import shared_workload
from dpcomp.tasks.ranges.options import WORKLOAD_FILE
from dpcomp.tasks.ranges.stored import problem_of


class RangeSite(HistogramSite):
    def read_options(self, given: Mapping[str, Any], kind: type[Options] | None = None) -> Any:
        workload = shared_workload(given.get("workload", ""))
        return super().read_options({**given, "workload": workload}, kind)

    def shown_of_options(self, experiment: Experiment) -> list[str]:
        sentence = f"The name and the ranges of its workload, “{experiment.options['workload']}”."
        return [sentence] if experiment.details["workload_file"] else []

    def shown_of_records(self, experiment: Experiment) -> str:
        of_people = " The number of people, and how many rows each cap drops."
        return super().shown_of_records(experiment) + of_people * ("people" in experiment.details)

    def counts(self, experiment: Experiment) -> NDArray[np.int64]:
        return problem_of(experiment).counts

    def bundled(
        self, experiment: Experiment, viewer: Viewer
    ) -> tuple[dict[str, Any], dict[str, bytes]]:
        options, files = super().bundled(experiment, viewer)
        if "people" in experiment.details:
            # Counts do not say whose rows they hold.
            table_options, files = SiteTask.bundled(self, experiment, viewer)
            options |= table_options
        if experiment.details["workload_file"]:
            lines = range_lines(problem_of(experiment).workload)
            files[WORKLOAD_FILE] = "".join(csv_pieces(lines)).encode()
        return options, files

    def queue_background_work(self, give_way: Callable[[], None]) -> None:
        survey(give_way)

    ask, consultation_of = staticmethod(stored.ask), staticmethod(stored.consultation_of)
