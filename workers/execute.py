"""Running claimed batches, and storing what they give."""

import contextlib
import functools
import logging
import time
from collections.abc import Callable

from django.core.exceptions import ObjectDoesNotExist
from django.db import InterfaceError, OperationalError, connection, transaction

from dpcomp.bench.setting import LimitError, TrialError
from dpcomp.contests import judging
from dpcomp.errors import one_line
from dpcomp.experiments import fairness, queue, reviews, settling
from dpcomp.experiments.models import Batch, Setting
from dpcomp.experiments.recovery import blame_site, is_of_site
from dpcomp.workers.advice import answer
from dpcomp.workers.final_audit import audit_finalist
from dpcomp.workers.review import run_review
from dpcomp.workers.turn import TurnEnded

logger = logging.getLogger(__name__)

_PAUSE_SECONDS = 1
# A batch that takes this many times its estimate corrects those of the batches like it.
_MISJUDGED = 3


def run_next(pool: int | None = None, lane: str = "") -> bool:
    """Run and store the most urgent work of a lane, or of any. Returns whether there was any."""
    if not (claim := queue.claim(pool, lane)):
        return False
    outcomes, started = {}, time.monotonic()
    with contextlib.suppress(TurnEnded, ObjectDoesNotExist):
        for batch in claim.batches:
            outcomes[batch.pk] = _run(batch, claim)
            # Costs are only estimates. Past this, the rest goes back for others to have a turn.
            if time.monotonic() > started + 2 * queue.CLAIM_SECONDS:
                break
    misjudged = time.monotonic() - started - queue.deposit(claim.batches)
    patiently(lambda: _store(claim, outcomes, misjudged))
    logger.debug("Ran %d of %d claimed batches.", len(outcomes), len(claim.batches))
    if not pool:
        # Otherwise the supervisor does.
        follow_up()
    return True


def follow_up() -> None:
    """Take the next step of whatever waits for batches, or for a time."""
    reviews.follow_benchmarks()
    settling.follow_settling()
    judging.follow_contests()


@transaction.atomic
def _store(claim: queue.Claim, outcomes: dict[int, queue.Outcome], more_seconds: float) -> None:
    queue.finish(claim.lease, outcomes)
    fairness.charge(claim.batches[0].owner_id, more_seconds)


def patiently(write: Callable[[], None]) -> None:
    """A database that is away, busy or full costs neither the scores, nor the batches a crash."""
    while True:
        try:
            return write()
        except (OperationalError, InterfaceError) as error:
            logger.warning("A worker waits for the database: %s", one_line(error))
            connection.close()
            time.sleep(_PAUSE_SECONDS)


def _run(batch: Batch, claim: queue.Claim) -> queue.Outcome:
    if batch.setting:
        return _run_trials(batch, batch.setting)
    logger.info("Taking a turn at the %s.", batch)
    if batch.review:
        return run_review(batch.review, claim)
    if batch.advice:
        return answer(batch.advice, claim)
    return audit_finalist(batch.contest_entry, claim)


def _run_trials(batch: Batch, setting: Setting) -> queue.Outcome:
    try:
        scores = setting.runnable().run_batch(batch.sample, batch.runs)
    except TrialError as error:
        logger.warning("%s failed: %s", setting, error, exc_info=error.__cause__)
        if is_of_site(error):
            patiently(lambda: blame_site(Batch.objects.filter(pk=batch.pk)))
        if isinstance(error, LimitError):
            patiently(functools.partial(queue.fail, queue.waiting_like(batch), str(error)))
        return error
    seconds = float(scores["cpu_seconds"].sum())
    if seconds > max(fairness.QUICK_SECONDS, _MISJUDGED * batch.seconds):
        # The first may have prepared what the others reuse, so they move only part of the way.
        better = (seconds * batch.seconds) ** 0.5
        patiently(lambda: queue.update_batches(queue.waiting_like(batch), seconds=better))
    return scores
