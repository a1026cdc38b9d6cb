"""Files of ranges: who may use one, and under which name they know it."""

from collections.abc import Collection
from dataclasses import replace

from django.contrib.auth.models import User
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction

from dpcomp.catalog.models import VISITOR, SharedWorkload, Viewer, WorkloadFile
from dpcomp.catalog.quotas import check_storage, take_turn
from dpcomp.catalog.uploads import content_of
from dpcomp.errors import InputError
from dpcomp.experiments.models import Experiment
from dpcomp.experiments.overview import listed_experiments
from dpcomp.planning.sources import open_content
from dpcomp.tasks.ranges.workload_files import Ranges, read_ranges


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
    return replace(ranges_in(WorkloadFile.objects.get(pk=file)), name=name, file=file)


@transaction.atomic
def stop_sharing(shared: SharedWorkload) -> None:
    """Experiments that people started with it keep its ranges."""
    if shared.file_id:
        background = Experiment.objects.filter(explored=True, public=True)
        background.filter(details__workload_file=shared.file_id).update(public=False)
    shared.delete()


def read_workload(upload: "UploadedFile[bytes]", owner: User) -> WorkloadFile:
    """Not stored yet."""
    return WorkloadFile(name=upload.name or "upload", owner=owner, content=content_of(upload))


def store_workload(upload: "UploadedFile[bytes]", owner: User) -> WorkloadFile:
    """A form that is sent twice finds the file that it brought the first time."""
    workload = read_workload(upload, owner)
    ranges_in(workload)
    with transaction.atomic():
        take_turn(owner)
        copies = owner.workloads.filter(name=workload.name, content=workload.content, shared=None)
        if known := copies.first():
            return known
        check_storage(owner, len(workload.content))
        workload.save()
    return workload


def ranges_in(file: WorkloadFile) -> Ranges:
    return read_ranges(file.name, open_content(bytes(file.content)))


def shared_workload(key: str) -> str | Ranges:
    """A standard label as it is, or the ranges of the shared file that has this key."""
    number = key.removeprefix("file-")
    if number == key or not (number.isascii() and number.isdecimal()):
        return key
    if not SharedWorkload.objects.filter(file=(file := int(number[:18]))).exists():
        raise InputError(f"No shared workload has the key “{key}”.", "workload")
    return listed_ranges(VISITOR, file)
