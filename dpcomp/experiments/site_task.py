"""What the site stores and hands out for a task. A task's `site` may change any of it."""

import functools
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from django.contrib.auth.models import User
from numpy.typing import NDArray

from dpcomp.bench.options import Options
from dpcomp.bench.task import Task, get_task
from dpcomp.catalog.models import Dataset, Viewer
from dpcomp.catalog.submissions import resolve_on_site
from dpcomp.experiments.models import Advice, Experiment
from dpcomp.export import npy_bytes
from dpcomp.planning import bundles
from dpcomp.planning.histogram_options import BinningOptions
from dpcomp.planning.histograms import bin_data
from dpcomp.planning.planner import options_of, plan_run, takes_counts
from dpcomp.planning.runs import PlannedRun, RunContext
from dpcomp.tables.histogram import domain_text
from dpcomp.wording import listed


class SiteTask:
    """For a task on a table."""

    def __init__(self, task: Task) -> None:
        self.task = task

    def read_options(self, given: Mapping[str, Any], kind: type[Options] | None = None) -> Any:
        """From the fields of a request to the API."""
        return (kind or options_of(self.task)).parse(**given)

    def plan(self, dataset: Dataset, options: Options) -> PlannedRun:
        example = dataset.table_example
        context = RunContext(dataset.open(), example, resolve_on_site, with_companions=True)
        return plan_run(self.task, options, context)

    def shown_of_records(self, experiment: Experiment) -> str:
        """What publishing an experiment shows of a user's table, as a sentence."""
        columns = listed(experiment.details["columns"])
        return (
            f"The number of records in {columns}, with any categories. The results describe them."
        )

    def shown_of_options(self, experiment: Experiment) -> list[str]:
        """The same for any files among its options."""
        return []

    def bundled(
        self, experiment: Experiment, viewer: Viewer
    ) -> tuple[dict[str, Any], dict[str, bytes]]:
        """The options and the files that its bundle needs beside the stored options."""
        dataset = experiment.dataset
        if dataset.example or not dataset.is_downloadable_by(viewer):
            return {}, {}
        return experiment.overrides, {bundles.TABLE: dataset.content()}

    def queue_background_work(self, give_way: Callable[[], None]) -> None:
        """Called every few seconds. Between its steps it calls `give_way`."""

    def ask(self, consultation: Any, run: Any, dataset: Dataset, owner: User) -> Advice:
        """For a task with an adviser: store and queue what its `plan` gave."""
        raise NotImplementedError

    def consultation_of(self, advice: Advice) -> Any:
        """What `ask` stored."""
        raise NotImplementedError


class HistogramSite(SiteTask):
    """For a task on a histogram. Others get its counts, and never the records."""

    def shown_of_records(self, experiment: Experiment) -> str:
        axes = experiment.details["axes"]
        names = " by ".join(axis["name"] for axis in axes)
        has_categories = any(axis.get("labels") for axis in axes)
        return f"The true counts of {names}, with the bounds{' and categories' * has_categories}."

    def counts(self, experiment: Experiment) -> NDArray[np.int64]:
        binning = {name: experiment.options.get(name) or None for name in BinningOptions.declared()}
        data = experiment.dataset.open(experiment.overrides)
        return bin_data(data, BinningOptions.parse(**binning)).histogram.counts

    def bundled(
        self, experiment: Experiment, viewer: Viewer
    ) -> tuple[dict[str, Any], dict[str, bytes]]:
        counts = self.counts(experiment)
        return {"cells": domain_text(counts.shape)}, {bundles.COUNTS: npy_bytes(counts)}


@functools.cache
def site_of(task_name: str) -> SiteTask:
    task = get_task(task_name)
    kind: type[SiteTask] = task.part("site") or (HistogramSite if takes_counts(task) else SiteTask)
    return kind(task)
