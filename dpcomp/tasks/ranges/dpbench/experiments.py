"""DPBench's grid as background experiments. Queueing it again adds only what is missing."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from django.db.models import QuerySet, Sum

from dpcomp.bundled import dpbench
from dpcomp.catalog.models import Dataset
from dpcomp.errors import InputError
from dpcomp.experiments.models import Batch, Entry, Experiment
from dpcomp.experiments.queue import UNFINISHED
from dpcomp.experiments.submit import submit_run
from dpcomp.planning.histogram_options import parse_domain
from dpcomp.planning.runs import RunContext
from dpcomp.tasks.ranges import TASK
from dpcomp.tasks.ranges.dpbench.study import EPSILON, Errors, GridPoint
from dpcomp.tasks.ranges.options import RangeOptions
from dpcomp.tasks.ranges.plan import plan_ranges


def imported(dimensions: int) -> dict[str, Dataset]:
    """By name, in lower case."""
    names = [x.name for x in dpbench.published().values() if x.path.startswith(f"{dimensions}D")]
    found = {each.source: each for each in Dataset.objects.filter(example=True, source__in=names)}
    if not found:
        raise InputError(
            "DPBench's histograms are not here yet. Run “dpcomp datasets import dpbench” first, or "
            "give --from."
        )
    return {name.lower(): found[name] for name in names if name in found}


class GridRun:
    def __init__(self, labels: Sequence[str], trials: int, seed: int) -> None:
        self._labels, self._trials, self._seed = tuple(labels), trials, seed
        self._experiments: list[Experiment] = []
        self.total_trials = 0

    def queue(self, dataset: Dataset, case: GridPoint) -> None:
        options = RangeOptions(
            domain=parse_domain(case.domain),
            scale=case.scale,
            workload=case.workload,
            algorithms=self._labels,
            epsilons=(EPSILON,),
            trials=self._trials,
            seed=self._seed,
        )
        run = plan_ranges(options, RunContext(dataset.open()))
        self._experiments.append(submit_run(run, dataset, None, explored=True))
        self.total_trials += run.plan.total_trials

    def trials_left(self) -> int:
        entries = Entry.objects.filter(experiment__in=self._experiments)
        owed = self._batches().filter(setting__in=entries.values("setting"), state__in=UNFINISHED)
        return int(owed.aggregate(left=Sum("runs", default=0))["left"])

    def _batches(self) -> QuerySet[Batch]:
        return Batch.objects.filter(sample__lt=len(TASK.batch_sizes(self._trials)))

    def errors(self) -> tuple[Errors, list[str]]:
        """Of the algorithms that finished every case, and a note on each of the others."""
        sizes = TASK.batch_sizes(self._trials)
        shape = len(self._experiments), len(sizes)
        errors = defaultdict[str, np.ndarray](lambda: np.full(shape, np.nan))
        reasons = dict.fromkeys(self._labels, "it does not take every case")
        for case, experiment in enumerate(self._experiments):
            batches = self._batches().filter(setting__entries__experiment=experiment)
            outcomes = batches.values_list("setting__entries__label", "sample", "scores", "failure")
            for label, sample, scores, failure in outcomes:
                if values := scores.get("rmse", [])[: sizes[sample]]:
                    errors[label][case, sample] = np.mean(values)
                elif failure:
                    reasons[label] = f"it failed: {failure}"
        whole = {label: each for label, each in errors.items() if np.isfinite(each).all()}
        return whole, [f"{x} is not ranked: {why}." for x, why in reasons.items() if x not in whole]
