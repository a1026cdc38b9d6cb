"""Running claimed work: batches, and reviews that let batches overtake them."""

import logging
import time

from dpcomp.bench.setting import TrialError
from dpcomp.experiments import queue, reviews
from dpcomp.experiments.models import Batch, Review
from dpcomp.workers.leases import renewing
from dpcomp.workers.review import run_review

logger = logging.getLogger(__name__)


def run_next(pool: int | None = None) -> bool:
    """Run and store the most urgent work. Returns whether there was any."""
    return _run_next_review(pool) or run_next_claim(pool)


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
    queue.finish(claim.lease, outcomes)
    return True


def _run(batch: Batch) -> queue.Outcome:
    try:
        return batch.setting.runnable().run_batch(batch.sample, batch.runs)
    except TrialError as error:
        logger.warning("%s failed: %s", batch.setting, error, exc_info=error.__cause__)
        return error


def _run_next_review(pool: int | None, least_urgent: int = Review.Priority.BACKGROUND) -> bool:
    review = reviews.claim(pool, least_urgent)
    if not review:
        return False
    assert review.lease_id
    with renewing(review.lease_id):
        run_review(review, lambda: _give_way(review))
    return True


def _give_way(review: Review) -> None:
    """Let what someone waits for run first, or, if someone waits for the review, take turns.

    That work is leased outside the pool, which counts its leases to tell how many workers are idle.
    """
    awaited = Review.Priority.AWAITED
    if review.priority == awaited:
        run_next_claim(None, awaited)
        return
    while _run_next_review(None, awaited) or run_next_claim(None, awaited):
        pass
