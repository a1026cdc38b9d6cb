"""What the site says about resampling, and how the explorer shows it."""

from collections.abc import Sequence

from dpcomp.bench.task import Task
from dpcomp.experiments.models import Experiment
from dpcomp.experiments.site_task import SiteTask
from dpcomp.explorer.explorers import Explorer
from dpcomp.explorer.metrics import Metric, by_name
from dpcomp.explorer.scene import Panel
from dpcomp.explorer.stored_experiments import Placed, StoredExperiments


class ResamplingSite(SiteTask):
    def shown_of_records(self, experiment: Experiment) -> str:
        target = experiment.subject
        return f"The records themselves, as points: every feature's value, with its {target}."


class _BySites(StoredExperiments):
    level_name, level_title, usual_level, choice_name = "sites", "Sites", 4, "learner"
    along, first_title, place_titles = "number of sites", "Against sites", {"sites": "{} sites"}

    def middle_panels(self, at_level: Sequence[Placed]) -> list[Panel]:
        places = self.places(at_level, "learner", self.choice)
        return [Panel("domain", "Against the learner", "Learner", places)]


class ResamplingExplorer(Explorer):
    exploration = _BySites
    address_fields = {"sites": "The held number of sites.", "learner": "The held learner."}

    def __init__(self, task: Task) -> None:
        super().__init__(task)
        self.metrics = by_name(
            Metric("phi", "Added error, φ", "phi_mean"),
            Metric("auc", "Membership attack, AUC", "membership_auc"),
            Metric("dapl", "Distance from the true density, DAPL", "dapl"),
        )
