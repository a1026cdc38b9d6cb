"""What the site says about a classification, and how the explorer shows it."""

from collections.abc import Sequence

from dpcomp.experiments.models import Experiment
from dpcomp.experiments.site_task import SiteTask
from dpcomp.explorer.explorers import Explorer
from dpcomp.explorer.scene import Panel
from dpcomp.explorer.stored_experiments import Placed, StoredExperiments
from dpcomp.tasks.ensembles.problem import EXTENT


class EnsembleSite(SiteTask):
    def shown_of_records(self, experiment: Experiment) -> str:
        return (
            f"The classes of {experiment.subject} with their sizes, the features' bounds and "
            "categories, and simulated tables of counts. Their noise comes from a known seed, so "
            "it protects nobody."
        )

    def shown_of_options(self, experiment: Experiment) -> list[str]:
        is_own = experiment.options.get("taxonomy") and not experiment.dataset.example
        return ["Its taxonomy."] if is_own else []


class _BySize(StoredExperiments):
    usual_level, part_names, companion = 3, EXTENT, "grid"
    first_note = "Where an experiment varies the part of its table, the largest is shown."
    place_titles = {**StoredExperiments.place_titles, "size": "{:,} records"}

    def middle_panels(self, at_level: Sequence[Placed]) -> list[Panel]:
        """The companion cuts the whole table down, at one epsilon alone."""
        is_whole = not any(each.where.keys() & set(EXTENT) for each in at_level)
        swept = self.placed_in(self.focus, companion=True) if is_whole else []
        swept *= len({each.where["size"] for each in swept}) > 1
        epsilon = swept[0].result.epsilon if swept else None
        places = self.places(swept if epsilon == self.level else at_level, "size")
        note = f"At ε = {self.level:g}."
        if len(places) < 2:
            note = f"At ε = {self.level:g}, this experiment does not vary the number of records."
            note += f" It does at ε = {epsilon:g}." if epsilon not in (None, self.level) else ""
        return [Panel("domain", "Against the records", "Records", places, note)]


class EnsembleExplorer(Explorer):
    exploration = _BySize
