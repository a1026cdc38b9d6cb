"""The audit of a contest's final entry: a stronger one, on all cases, with the secret seed."""

import logging
import time
from contextlib import closing

from django.conf import settings
from django.db import Error

from dpcomp.bench.programs.program import Program
from dpcomp.bench.programs.submitted import as_algorithm
from dpcomp.bench.setting import LimitError, TrialError
from dpcomp.bench.task import get_task
from dpcomp.catalog.launching import site_launcher
from dpcomp.contests.models import ContestEntry
from dpcomp.experiments.queue import Claim, Outcome
from dpcomp.experiments.recovery import blame_site, is_of_site
from dpcomp.experiments.reviews import STAGE_SECONDS
from dpcomp.planning.contestants import audit_contestant
from dpcomp.privacy.guarantees import Guarantee
from dpcomp.workers.review import TURN_SECONDS
from dpcomp.workers.turn import Turn

logger = logging.getLogger(__name__)

STRONGER = 2
"""It has this many times the runs of a submission's audit, and the time."""


def audit_finalist(entry: ContestEntry, claim: Claim) -> Outcome:
    """Its log and its evidence could show hidden data, so only the verdict is kept."""
    turn, stored = Turn(claim, TURN_SECONDS), ContestEntry.objects.filter(pk=entry.pk)
    started = time.monotonic() - entry.audit_seconds

    def advance(share: float) -> None:
        if (seconds := time.monotonic() - started) > STRONGER * STAGE_SECONDS:
            raise LimitError("its time is up")
        if turn.is_time_to_report():
            stored.update(audit_seconds=seconds)

    benchmark = entry.contest.benchmark
    assert benchmark
    if get_task(benchmark.task).guarantee is Guarantee.NONE:
        return lambda: stored.update(has_passed=True)
    cases = [*benchmark.runnable().cases, *benchmark.runnable(hidden=True).cases]
    try:
        launcher = site_launcher()
        with closing(Program(entry.contestant.package(), launcher, lambda text: None)) as program:
            has_passed = audit_contestant(
                benchmark.task,
                as_algorithm(program),
                on=cases,
                seed=entry.contest.seed,
                effort=STRONGER * settings.AUDIT_EFFORT,
                on_progress=advance,
                steps=turn.steps,
            ).has_passed
    except Exception as error:
        if isinstance(error, Error) or isinstance(error.__cause__, Error):
            raise
        if is_of_site(error):
            logger.exception("The audit of the %s broke off.", entry)
            blame_site(turn.held)
            return TrialError("the site failed")
        has_passed = False
    return lambda: stored.update(has_passed=has_passed)
