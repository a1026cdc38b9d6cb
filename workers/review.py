"""Taking one contestant through the conformance check and the audit, to its benchmark."""

import logging
from collections.abc import Iterator
from contextlib import closing, contextmanager

from django.conf import settings
from django.db import Error
from django.utils.crypto import salted_hmac

from dpcomp.algorithms.base import Algorithm
from dpcomp.bench.programs.program import Program
from dpcomp.bench.programs.submitted import Submitted, as_algorithm
from dpcomp.bench.setting import TrialError
from dpcomp.bench.steps import Steps
from dpcomp.bench.task import get_task
from dpcomp.catalog.launching import site_launcher
from dpcomp.catalog.submissions import label_of
from dpcomp.experiments import reviews
from dpcomp.experiments.models import Review
from dpcomp.experiments.queue import Claim, Outcome
from dpcomp.experiments.recovery import blame_site, is_of_site
from dpcomp.planning import contestants
from dpcomp.planning.conformance import check_conformance
from dpcomp.privacy.guarantees import Guarantee
from dpcomp.workers.journal import Journal
from dpcomp.workers.turn import Turn

logger = logging.getLogger(__name__)

BUILT_IN_EFFORT = 0.25
# Going on with an audit repeats a tenth of it, so its turns are long.
TURN_SECONDS = 3

Stage = Review.Stage
Status = Review.Status
_FAILED = {
    Stage.CONFORMANCE: "It failed the conformance check",
    Stage.AUDIT: "It could not be audited",
    Stage.BENCHMARK: "It did not finish the benchmark",
}


def run_review(review: Review, claim: Claim) -> Outcome:
    """Every ending is stored with its reason. Only a lost database leaves it to the lease."""
    turn = Turn(claim, TURN_SECONDS)
    journal = Journal(review, turn)
    try:
        with _algorithm(review, journal) as algorithm:
            return _Stages(review, algorithm, journal, turn.steps).run()
    except Error:
        raise
    except Exception as error:
        if isinstance(error.__cause__, Error):
            raise
        reason = f"{_FAILED[Stage(review.stage)]}: {str(error).removesuffix('.')}."
        journal.end(reason)
        if is_of_site(error):
            logger.exception("The %s broke off.", review)
            journal.store(Status.FAILED, reason)
            blame_site(turn.held)
            return TrialError(reason)
        return lambda: journal.store(Status.FAILED, reason)


@contextmanager
def _algorithm(review: Review, journal: Journal) -> Iterator[Algorithm]:
    contestant = review.contestant
    if contestant.is_built_in:
        yield contestants.resolve_contestant(contestant.task, contestant.name)
        return
    with closing(Program(contestant.package(), site_launcher(), journal.note)) as program:
        yield as_algorithm(program)


class _Stages:
    def __init__(
        self, review: Review, algorithm: Algorithm, journal: Journal, steps: Steps
    ) -> None:
        self._review, self._algorithm, self._journal = review, algorithm, journal
        self._task, self._steps = review.contestant.task, steps
        self._cases = contestants.cases_for(self._task, algorithm)

    def run(self) -> Outcome:
        if not self._journal.has_ended(Stage.CONFORMANCE):
            self._check()
        if get_task(self._task).guarantee is Guarantee.NONE:
            self._journal.skip(Stage.AUDIT, "Its task claims no guarantee, so none is tested.")
        elif rejection := self._audit():
            return lambda: self._journal.store(Status.REJECTED, rejection)
        return self._benchmark()

    def _check(self) -> None:
        if not isinstance(self._algorithm, Submitted):
            self._journal.skip(Stage.CONFORMANCE, "DPComp's own tests check its built-ins.")
            return
        self._journal.begin(Stage.CONFORMANCE)
        check_conformance(self._algorithm, self._cases, self._journal.advance)
        self._journal.end("Its outputs are well formed, and repeat from their seeds.")

    def _audit(self) -> str | None:
        """The reason not to rank it, if there is one."""
        self._journal.begin(Stage.AUDIT)
        contestant = self._review.contestant
        report = contestants.audit_contestant(
            self._task,
            self._algorithm,
            seed=0 if contestant.is_built_in else _secret_seed(contestant.digest),
            effort=BUILT_IN_EFFORT if contestant.is_built_in else settings.AUDIT_EFFORT,
            on_progress=self._journal.advance,
            steps=self._steps,
        )
        self._review.audit = report.to_json()
        self._journal.end(report.sentence)
        if not report.has_passed:
            return f"It failed the audit. {report.sentence}"
        if self._algorithm.guarantee is Guarantee.NONE:
            return "It is known not to be private, although this audit could not show it."
        return None

    def _benchmark(self) -> Outcome:
        """Its trials are ordinary batches, which any worker may run."""
        review, label = self._review, label_of(self._review.contestant)
        review.stage, review.progress = Stage.BENCHMARK, 0
        plans = [
            (each.name, contestants.plan_case(label, self._algorithm, case, each))
            for each in contestants.benchmarks_for(self._task, self._algorithm)
            for case in each.cases
        ]

        def store() -> None:
            self._journal.store()
            reviews.queue_benchmark(review, plans)

        return store


def _secret_seed(digest: str) -> int:
    """A program cannot know it beforehand, and a retry meets the same test."""
    return int(salted_hmac("dpcomp.audit", digest, algorithm="sha256").hexdigest()[:12], 16)
