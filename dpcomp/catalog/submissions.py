"""Submissions as algorithms of the site's experiments, named as in `my-idea@12`."""

import contextlib
import functools
import logging
import re
import threading
from dataclasses import dataclass

from django.utils.text import slugify

from dpcomp.algorithms import registry
from dpcomp.algorithms.base import Algorithm
from dpcomp.bench.programs.launchers import Launcher
from dpcomp.bench.programs.package import Package
from dpcomp.bench.programs.program import Program
from dpcomp.bench.programs.sandbox import Sandbox
from dpcomp.bench.programs.submitted import Submitted, as_algorithm
from dpcomp.bench.task import get_task
from dpcomp.catalog.launching import site_launcher
from dpcomp.catalog.models import Contestant
from dpcomp.errors import InputError, UnavailableError

logger = logging.getLogger(__name__)


def label_of(contestant: Contestant) -> str:
    if contestant.is_built_in:
        return contestant.name
    return f"{slugify(contestant.name) or 'program'}@{contestant.pk}"


def is_submission(label: str) -> bool:
    return "@" in label


def ranked_submissions(**only: str) -> dict[str, Contestant]:
    """Those that are public and passed their review, oldest first."""
    ranked = Contestant.objects.filter(
        public=True, withdrawn=False, review__status="ranked", **only
    ).exclude(owner=None)
    return {label_of(each): each for each in ranked.order_by("pk")}


def distinct_submissions(task: str) -> dict[str, Contestant]:
    """Copies of one program share their results, so menus offer the first alone."""
    firsts = {each.digest: each for each in reversed(ranked_submissions(task=task).values())}
    return {label_of(each): each for each in firsts.values()}


def first_copies() -> dict[str, str]:
    """For each submission with a ranked copy, the label of the first such copy."""
    firsts = {each.digest: label for label, each in reversed(ranked_submissions().items())}
    copies = Contestant.objects.filter(digest__in=list(firsts) or [""], withdrawn=False)
    return {label_of(each): firsts[each.digest] for each in copies}


def resolve_stored(task: str, label: str, data: str = "") -> Algorithm:
    """For a stored setting, which may be of a submission that is still under review.

    `data` names what it will meet. A program's process never goes on to other data, or it could
    carry one user's data into another's results.
    """
    if not (named := re.search(r"@(\d+)$", label)):
        return registry.resolve(task, label)
    if not (contestant := Contestant.objects.filter(pk=named[1], withdrawn=False).first()):
        raise InputError("It was withdrawn.")
    running = _running(contestant, contestant.digest, threading.get_ident())
    if running.data != data:
        running.algorithm.program.close()
        running.algorithm, running.data = as_submitted(contestant), data
    entered: Algorithm = get_task(task).part("benchmarks").as_entered(running.algorithm)
    return entered


def resolve_on_site(task: str, label: str) -> Algorithm:
    """`registry.resolve`, with ranked submissions. Nothing is launched until a trial runs."""
    if not is_submission(label):
        return registry.resolve(task, label)
    if not (contestant := ranked_submissions(task=task).get(label)):
        raise InputError(f"There is no ranked submission “{label}”. See the list of algorithms.")
    return as_submitted(contestant)


def as_submitted(contestant: Contestant) -> Submitted:
    """With a process of its own, which ends once nobody has asked it for a few seconds."""
    launcher: Launcher = Sandbox()
    # A host without a sandbox still plans trials for those that have one.
    with contextlib.suppress(UnavailableError):
        launcher = site_launcher()
    return as_algorithm(Program(_package(contestant, contestant.digest), launcher, logger.debug))


@functools.lru_cache(maxsize=32)
def _package(contestant: Contestant, digest: str) -> Package:
    return contestant.package()


@dataclass
class _Running:
    algorithm: Submitted
    data: str = ""


@functools.lru_cache(maxsize=32)
def _running(contestant: Contestant, digest: str, thread: int) -> _Running:
    return _Running(as_submitted(contestant))
