"""Files of ranges: who may use one, and under which name they know it."""

from collections.abc import Collection
from dataclasses import replace

from django.db import transaction

from dpcomp.catalog.models import SharedWorkload, Viewer, WorkloadFile
from dpcomp.errors import InputError
from dpcomp.experiments.models import Experiment
from dpcomp.experiments.overview import listed_experiments
from dpcomp.jobs.workloads import Ranges


def workload_names(viewer: Viewer, files: Collection[int]) -> dict[int, str]:
    """Of those files that are shared, the viewer's own, or part of an experiment that they see."""
    names = {}
    stored = WorkloadFile.objects.filter(pk__in=files)
    for pk, name, owner, shared in stored.values_list("pk", "name", "owner", "shared__name"):
        if shared or owner == viewer.pk:
            names[pk] = shared or name
        elif using := listed_experiments(viewer).filter(details__workload_file=pk).first():
            names[pk] = using.options["workload"]
    return names


def listed_ranges(viewer: Viewer, file: int) -> Ranges:
    if not (name := workload_names(viewer, [file]).get(file)):
        raise InputError("This workload is no longer shared. Choose another.", "workload")
    return replace(WorkloadFile.objects.get(pk=file).ranges(), name=name)


@transaction.atomic
def stop_sharing(shared: SharedWorkload) -> None:
    """Experiments that people started with it keep its ranges."""
    if shared.file_id:
        background = Experiment.objects.filter(explored=True, public=True)
        background.filter(details__workload_file=shared.file_id).update(public=False)
    shared.delete()
