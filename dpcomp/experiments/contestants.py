"""Entering algorithms for the leaderboards, publishing them and withdrawing them."""

from datetime import timedelta
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import F, Sum
from django.db.models.functions import Now

from dpcomp.algorithms.base import Algorithm
from dpcomp.bench.programs.environments import site_environment
from dpcomp.bench.programs.package import Package
from dpcomp.bench.programs.program import Program
from dpcomp.bench.programs.sandbox import Sandbox
from dpcomp.bench.programs.submitted import as_algorithm
from dpcomp.catalog.launching import site_launcher
from dpcomp.catalog.models import Contestant, ProgramFile
from dpcomp.catalog.quotas import check_storage, take_turn
from dpcomp.catalog.submissions import label_of
from dpcomp.errors import InputError, QuotaError
from dpcomp.experiments.models import Entry, Review, Setting
from dpcomp.experiments.requirements import SANDBOX, digest_of
from dpcomp.experiments.reviews import queue_checks, start_again, stop_batches, wake_reviews
from dpcomp.experiments.submit import delete_settings, pruning
from dpcomp.experiments.worker_status import live_workers
from dpcomp.planning.contestants import (
    benchmarks_for,
    built_in_contestants,
    dimensions_of,
    entered_label,
    problems_of,
    resolve_contestant,
    seconds_per_trial,
)

LICENCE = "MIT"
MAX_NAME = 60
MAX_UNFINISHED, MAX_PER_DAY = 5, 50
_UNDECLARED = {"summary": "", "citation": "", "public": [], "parameters": {}, "suffix": ""}


def check_sandbox() -> None:
    """Raises `UnavailableError`, unless this host or some worker can run submitted code."""
    if not live_workers(SANDBOX):
        site_launcher()


def enter(package: Package, name: str, owner: User, *, draft: bool) -> tuple[Contestant, bool]:
    """Queue a new version of `name`, and say whether it is new.

    The same content finds its version again. That retries a failed one, and publishes no draft.
    """
    name = _checked_name(name, package.manifest.task, owner)
    # Building the algorithm launches nothing.
    task, algorithm = package.manifest.task, as_algorithm(Program(package, Sandbox(), print))
    if not benchmarks_for(task, algorithm):
        for_these = "".join(f" for {each}" for each in problems_of(algorithm))
        raise InputError(f"The task {task} has no leaderboard to enter{for_these}.", "file")
    check_sandbox()
    site_environment(package.manifest.packages)
    with transaction.atomic():
        take_turn(owner)
        versions = owner.submissions.filter(name__iexact=name).order_by("version")
        if known := versions.filter(digest=package.digest, withdrawn=False).first():
            _retry_if_failed(known, owner)
            return known, False
        _check_quotas(owner)
        last = versions.last()
        contestant = Contestant.objects.create(
            name=last.name if last else name,
            version=last.version + 1 if last else 1,
            owner=owner,
            digest=package.digest,
            task=package.manifest.task,
            about=_about(algorithm) | {"suffix": package.suffix},
            licence=LICENCE,
            public=not draft,
        )
        ProgramFile.objects.create(contestant=contestant, content=package.to_bytes())
        check_storage(owner)
        queue_checks(Review.objects.create(contestant=contestant))
        wake_reviews(task=contestant.task)
    return contestant, True


def _retry_if_failed(contestant: Contestant, owner: User) -> None:
    if (failed := Review.objects.filter(pk=contestant.pk, status=Review.Status.FAILED)).exists():
        _check_quotas(owner)
        failed.update(queued=Now(), requests=F("requests") + 1)
        start_again(failed.get())


def _checked_name(given: str, task: str, owner: User) -> str:
    name = " ".join(given.split())
    if not 1 <= len(name) <= MAX_NAME or not name.isprintable():
        raise InputError(f"Give a name of 1 to {MAX_NAME} printable characters.", "name")
    # A built-in that came later takes the name from nobody.
    is_taken = built_in_contestants().get(name.lower()) == task
    if is_taken and not owner.submissions.filter(name=name).exists():
        raise InputError(f"“{name}” is a built-in algorithm. Choose another name.", "name")
    return name


def _check_quotas(owner: User) -> None:
    if owner.submissions.filter(review__status__in=Review.LIVE).count() >= MAX_UNFINISHED:
        raise QuotaError(
            f"You have {MAX_UNFINISHED} submissions under way, which is the limit. Wait for one "
            "to finish, or withdraw one."
        )
    recent = owner.submissions.filter(review__queued__gt=Now() - timedelta(days=1))
    if recent.aggregate(made=Sum("review__requests", default=0))["made"] >= MAX_PER_DAY:
        raise QuotaError(
            f"You have made {MAX_PER_DAY} submissions in 24 hours, which is the limit. Meanwhile, "
            "dpcomp run and dpcomp audit work on your own machine."
        )


def publish(contestant: Contestant) -> None:
    if contestant.withdrawn:
        raise InputError("This version is withdrawn. Submit it again to publish it.")
    contestant.public = True
    contestant.save(update_fields=["public"])


@transaction.atomic
def withdraw(contestant: Contestant) -> None:
    """The row stays, so that its version number and its address never come to mean other code."""
    contestant.withdrawn = True
    kinds = {k: x for k, x in contestant.about.items() if k in ("dimensions", "problems")}
    contestant.about = _UNDECLARED | kinds
    contestant.save(update_fields=["withdrawn", "about"])
    ProgramFile.objects.filter(pk=contestant.pk).delete()
    Review.objects.filter(pk=contestant.pk).update(
        status=Review.Status.WITHDRAWN,
        reason="It was withdrawn, and its code, logs and results were deleted.",
        journal={},
        audit=None,
        results={},
    )
    stop_batches(contestant.review)
    _delete_results(contestant)


def _delete_results(withdrawn: Contestant) -> None:
    """Those that a copy of the program shares pass to that copy."""
    label = entered_label(withdrawn.task, label_of(withdrawn))
    Entry.objects.filter(label=label).delete()
    withdrawn.review.cases.all().delete()
    its_settings = Setting.objects.filter(algorithm=label)
    if copy := Contestant.objects.filter(digest=withdrawn.digest, withdrawn=False).first():
        its_settings.update(algorithm=entered_label(copy.task, label_of(copy)))
    else:
        with pruning(its_settings.values("problem")):
            delete_settings(its_settings)


@transaction.atomic
def enter_built_ins() -> None:
    """Enter each installed algorithm in its present version. Its review waits until it is woken."""
    wanted = {}
    for label, task in built_in_contestants().items():
        algorithm = resolve_contestant(task, label)
        wanted[digest_of(label, algorithm)] = label, task, algorithm
    built_ins = Contestant.objects.filter(owner=None)
    built_ins.exclude(digest__in=wanted).delete()
    built_ins.filter(review__status=Review.Status.FAILED).delete()
    present = set(built_ins.values_list("digest", flat=True))
    missing = [digest for digest in wanted if digest not in present]
    # Cheap ones first, so that a new site's leaderboards fill soonest.
    for digest in sorted(missing, key=lambda key: seconds_per_trial(*wanted[key][1:])):
        label, task, algorithm = wanted[digest]
        about = _about(algorithm)
        contestant = Contestant.objects.create(name=label, digest=digest, task=task, about=about)
        queue_checks(Review.objects.create(contestant=contestant), defer=True)


def _about(algorithm: Algorithm) -> dict[str, Any]:
    return {
        "summary": algorithm.summary,
        "citation": algorithm.citation,
        "dimensions": dimensions_of(algorithm),
        **({"problems": problems} if (problems := problems_of(algorithm)) else {}),
        **({"packages": algorithm.packages} if algorithm.packages else {}),
        **({} if algorithm.is_seeded else {"seeded": False}),
        "public": algorithm.public,
        "guarantee": algorithm.guarantee.name,
        "parameters": algorithm.parameters,
    }
