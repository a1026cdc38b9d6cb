"""The jobs on labelled tables, for the ways in that offer either."""

from collections.abc import Callable
from dataclasses import dataclass

from dpcomp.jobs.ensembles import EnsembleOptions, plan_ensembles
from dpcomp.jobs.labelled import LabelledJob, LabelledOptions
from dpcomp.jobs.resampling import ResamplingOptions, plan_resampling


@dataclass(frozen=True)
class LabelledTask:
    name: str
    command: str
    options: type[LabelledOptions]
    plan: Callable[..., LabelledJob]


LABELLED = {
    task.name: task
    for task in (
        LabelledTask("ensembles", "classify", EnsembleOptions, plan_ensembles),
        LabelledTask("resampling", "kde", ResamplingOptions, plan_resampling),
    )
}
