"""Taking one contestant through the conformance check, the audit and the standard benchmarks."""

import logging
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager

from django.db import Error
from django.utils.crypto import salted_hmac

from dpcomp.algorithms.base import Algorithm
from dpcomp.bench.programs.program import Program
from dpcomp.bench.programs.submitted import Submitted, as_algorithm
from dpcomp.bench.setting import TrialError, versions
from dpcomp.bench.task import get_task
from dpcomp.catalog.launching import site_launcher
from dpcomp.errors import InputError
from dpcomp.experiments import reviews
from dpcomp.experiments.models import Review
from dpcomp.planning import contestants
from dpcomp.planning.conformance import check_conformance
from dpcomp.privacy.guarantees import Guarantee
from dpcomp.workers.journal import Journal

logger = logging.getLogger(__name__)

BUILT_IN_EFFORT = 0.25
# The same however slow a program is, or slowness would buy it a weaker test.
SUBMISSION_EFFORT = 2.0

Stage = Review.Stage
Status = Review.Status
_FAILED = {
    Stage.CONFORMANCE: "It failed the conformance check",
    Stage.AUDIT: "It could not be audited",
    Stage.BENCHMARK: "It did not finish the benchmark",
}


def run_review(review: Review, give_way: Callable[[], object]) -> None:
    """Every ending is stored with its reason. Only a lost database leaves it to the lease."""
    review.journal, review.audit, review.results = {}, None, {}
    review.stage = Stage.CONFORMANCE
    journal = Journal(review, give_way)
    try:
        with _algorithm(review, journal) as algorithm:
            status, reason = _Stages(review, algorithm, journal).run()
    except Error:
        raise
    except Exception as error:
        if isinstance(error.__cause__, Error):
            raise
        if not isinstance(error, TrialError | InputError):
            logger.exception("The %s broke off.", review)
        status = Status.FAILED
        reason = f"{_FAILED[Stage(review.stage)]}: {str(error).removesuffix('.')}."
        journal.end(reason)
    reviews.finish(review, status=status, reason=reason, versions=versions(), **journal.stored())


@contextmanager
def _algorithm(review: Review, journal: Journal) -> Iterator[Algorithm]:
    contestant = review.contestant
    if contestant.is_built_in:
        yield contestants.resolve_contestant(contestant.task, contestant.name)
        return
    with closing(Program(contestant.package(), site_launcher(), journal.note)) as program:
        yield as_algorithm(program)


class _Stages:
    def __init__(self, review: Review, algorithm: Algorithm, journal: Journal) -> None:
        self._review, self._algorithm, self._journal = review, algorithm, journal
        self._task = review.contestant.task
        self._cases = contestants.cases_for(self._task, algorithm)

    def run(self) -> tuple[Status, str]:
        self._check()
        if get_task(self._task).guarantee is Guarantee.NONE:
            self._journal.skip(Stage.AUDIT, "Its task claims no guarantee, so none is tested.")
        elif rejection := self._audit():
            return Status.REJECTED, rejection
        self._measure()
        return Status.RANKED, "It passed every stage."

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
            effort=BUILT_IN_EFFORT if contestant.is_built_in else SUBMISSION_EFFORT,
            on_progress=self._journal.advance,
        )
        self._review.audit = report.to_json()
        self._journal.end(report.sentence)
        if report.is_violation:
            return f"It failed the audit. {report.sentence}"
        if self._algorithm.guarantee is Guarantee.NONE:
            return "It is known not to be private, although this audit could not show it."
        return None

    def _measure(self) -> None:
        self._journal.begin(Stage.BENCHMARK)
        benchmarks = contestants.benchmarks_for(self._task, self._algorithm)
        done, total = 0, sum(len(each.cases) * each.trials for each in benchmarks)

        def count(trials: int) -> None:
            nonlocal done
            self._journal.advance((done := done + trials) / total)

        for benchmark in benchmarks:
            results = self._review.results[benchmark.name] = []
            for case in benchmark.cases:
                try:
                    results.append(
                        contestants.measure(self._algorithm, case, benchmark.trials, count)
                    )
                except TrialError as error:
                    raise TrialError(f"on {case.title}, {error}") from error.__cause__
        self._journal.end(f"It ran {total:,} trials on {len(self._cases)} cases.")


def _secret_seed(digest: str) -> int:
    """A program cannot know it beforehand, and a retry meets the same test."""
    return int(salted_hmac("dpcomp.audit", digest, algorithm="sha256").hexdigest()[:12], 16)
