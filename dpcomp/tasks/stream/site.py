"""What the site says and hands out about streams."""

from typing import Any

from dpcomp.catalog.models import Viewer
from dpcomp.experiments.models import Experiment
from dpcomp.experiments.site_task import SiteTask
from dpcomp.export import npy_bytes
from dpcomp.planning import bundles
from dpcomp.tasks.stream.problem import StreamProblem


class StreamSite(SiteTask):
    def shown_of_records(self, experiment: Experiment) -> str:
        return "The true count at each step, with the first and the last time."

    def bundled(
        self, experiment: Experiment, viewer: Viewer
    ) -> tuple[dict[str, Any], dict[str, bytes]]:
        """Others get its counts. With people, the bundle needs the records."""
        if "people" in experiment.details:
            return super().bundled(experiment, viewer)
        problem = StreamProblem.from_bytes(bytes(experiment.problem.content))
        return {}, {bundles.COUNTS: npy_bytes(problem.counts)}
