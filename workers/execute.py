"""Running claimed work: batches, and the advice and reviews that let batches overtake them."""

import logging
import time

from django.db import InterfaceError, OperationalError, connection

from dpcomp.bench.setting import LimitError, TrialError
from dpcomp.errors import one_line
from dpcomp.experiments import advice, queue, reviews
from dpcomp.experiments.models import Batch, Review
from dpcomp.workers.leases import renewing
from dpcomp.workers.review import run_review

logger = logging.getLogger(__name__)

_AWAITED = Review.Priority.AWAITED
# A built-in's review waits for all that someone awaits. A submission's takes turns with awaited
# batches, and once it has proved slow, lets other people's submissions pass.
_SLOW_REVIEW_SECONDS, _MOST_OVERTAKEN = 120, 3
_STORING_TRIES, _STORING_PAUSE_SECONDS = 30, 1


def run_next(pool: int | None = None) -> bool:
    """Run and store the most urgent work. Returns whether there was any."""
    return _run_next_advice(pool) or _run_next_review(pool) or run_next_claim(pool)


def run_next_claim(pool: int | None = None, least_urgent: int = Batch.Priority.BACKGROUND) -> bool:
    """The same for batches alone."""
    claim = queue.claim(pool, least_urgent)
    if not claim:
        return False
    outcomes = {}
    # Costs are only estimates. Past this, the rest goes back for urgent work to overtake.
    until = time.monotonic() + 2 * queue.CLAIM_SECONDS
    with renewing(claim.lease):
        for batch in claim.batches:
            outcomes[batch.pk] = _run(batch)
            if time.monotonic() > until:
                break
        _store(claim.lease, outcomes)
    logger.debug("Ran %d of %d claimed batches.", len(outcomes), len(claim.batches))
    return True


def _store(lease: int, outcomes: dict[int, queue.Outcome]) -> None:
    """A database that is restarting costs neither the scores, nor the batches a crash."""
    for _ in range(_STORING_TRIES):
        try:
            return queue.finish(lease, outcomes)
        except (OperationalError, InterfaceError) as error:
            logger.warning("Scores wait for the database: %s", one_line(error))
            connection.close()
            time.sleep(_STORING_PAUSE_SECONDS)
    return queue.finish(lease, outcomes)


def _run(batch: Batch) -> queue.Outcome:
    try:
        return batch.setting.runnable().run_batch(batch.sample, batch.runs)
    except TrialError as error:
        logger.warning("%s failed: %s", batch.setting, error, exc_info=error.__cause__)
        if isinstance(error, LimitError):
            queue.stop_algorithm(batch.setting, error)
        return error


def _run_next_advice(pool: int | None) -> bool:
    asked = advice.claim(pool)
    if not asked:
        return False
    assert asked.lease_id
    logger.info("Starting %s.", asked)
    with renewing(asked.lease_id):
        advice.answer(asked, give_way=lambda: run_next_claim(None, _AWAITED))
    return True


def _run_next_review(
    pool: int | None, least_urgent: int = Review.Priority.BACKGROUND, overtaken: int = 0
) -> bool:
    """`overtaken` counts the submissions that wait in this process for this one to end."""
    review = reviews.claim(pool, least_urgent)
    if not review:
        return False
    assert review.lease_id
    logger.info("Starting the %s.", review)
    slow_from = time.monotonic() + _SLOW_REVIEW_SECONDS

    # What overtakes is leased outside the pool, whose leases tell how many of its workers are busy.
    def give_way() -> None:
        _run_next_advice(None)
        if review.priority != _AWAITED:
            while _run_next_review(None, _AWAITED) or run_next_claim(None, _AWAITED):
                pass
            return
        run_next_claim(None, _AWAITED)
        if time.monotonic() > slow_from and overtaken < _MOST_OVERTAKEN:
            _run_next_review(None, _AWAITED, overtaken + 1)

    with renewing(review.lease_id):
        run_review(review, give_way)
    return True
