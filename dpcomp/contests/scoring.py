"""A scoring in the queue. Its trials are ordinary batches, and it keeps only their results."""

import contextlib
import logging
import time
from collections.abc import Sequence

from django.core.exceptions import ObjectDoesNotExist
from django.db import Error, transaction
from django.db.models import QuerySet
from django.utils import timezone

from dpcomp.bench.setting import TrialError
from dpcomp.bench.task import installed_tasks
from dpcomp.catalog.submissions import as_submitted, label_of
from dpcomp.contests.models import Scoring
from dpcomp.contests.retrying import PAUSE
from dpcomp.errors import InputError
from dpcomp.experiments.benchmark_trials import queue_cases, tally
from dpcomp.experiments.models import Batch, Setting
from dpcomp.experiments.recovery import failed_by_site
from dpcomp.experiments.reviews import STAGE_SECONDS
from dpcomp.experiments.submit import delete_settings, pruning
from dpcomp.planning.benchmarks import Benchmark
from dpcomp.planning.contestants import CaseResult, plan_case, resolve_contestant

logger = logging.getLogger(__name__)

# A supervisor has heartbeats to send.
_TURN_SECONDS = 0.3
_WITHHELD = "It did not finish. The reason is withheld, since it could quote private data."


def follow_scorings() -> None:
    """Queue the trials that they lack, and end those whose trials have ended."""
    until = time.monotonic() + _TURN_SECONDS
    due = Scoring.objects.filter(due__lte=timezone.now(), benchmark__task__in=[*installed_tasks()])
    for key in list(due.order_by("due").values_list("pk", flat=True)[:200]):
        try:
            with contextlib.suppress(ObjectDoesNotExist), transaction.atomic():
                _follow(due.select_for_update(skip_locked=True).get(pk=key))
        except Error:
            raise
        except Exception:
            logger.exception("The scoring %d broke off.", key)
            due.filter(pk=key).update(due=timezone.now() + PAUSE)
        if time.monotonic() > until:
            break


def _follow(scoring: Scoring) -> None:
    benchmark = _benchmark_of(scoring)
    scoring.due = timezone.now()
    stored = dict(_settings_of(scoring).values_list("key", "pk"))
    batches = Batch.objects.filter(setting__in=stored.values())
    if not scoring.settings or stored.keys() != {*scoring.settings}:
        _queue(scoring, benchmark)
    elif failed_by_site(batches).exists():
        discard_trials(scoring)
        scoring.due += PAUSE
    else:
        so_far = tally(benchmark, [stored[key] for key in scoring.settings])
        if so_far.seconds > STAGE_SECONDS and not scoring.contestant.is_built_in:
            _end(scoring, failure=f"it was stopped at the limit of {STAGE_SECONDS} s")
        elif so_far.failure or so_far.results:
            _end(scoring, so_far.results, so_far.failure)
        elif so_far.owed & {Batch.State.DROPPED, Batch.State.DEFERRED}:
            _queue(scoring, benchmark)
    scoring.save()


def _benchmark_of(scoring: Scoring) -> Benchmark:
    if scoring.is_hidden:
        return scoring.benchmark.runnable(hidden=True, seed=scoring.benchmark.contest.seed)
    return scoring.benchmark.runnable()


def _queue(scoring: Scoring, benchmark: Benchmark) -> None:
    contestant = scoring.contestant
    try:
        if contestant.is_built_in:
            algorithm = resolve_contestant(contestant.task, contestant.name)
        else:
            algorithm = as_submitted(contestant)
        plans = [plan_case(label_of(contestant), algorithm, x, benchmark) for x in benchmark.cases]
    except (TrialError, InputError) as error:
        _end(scoring, failure=str(error))
    else:
        scoring.settings = [each.key for each in queue_cases(plans, scoring.owner)]


def _end(scoring: Scoring, results: Sequence[CaseResult] = (), failure: str = "") -> None:
    discard_trials(scoring)
    scoring.due, scoring.results = None, [] if failure else list(results)
    if failure:
        cases = scoring.benchmark.cases.filter(is_hidden=scoring.is_hidden)
        is_private = cases.filter(dataset__example=False).exists()
        told = f"It did not finish: {failure.removesuffix('.')}."
        scoring.failure = _WITHHELD if is_private else told


def _settings_of(scoring: Scoring) -> QuerySet[Setting]:
    return Setting.objects.filter(key__in=scoring.settings)


def discard_trials(scoring: Scoring) -> None:
    """With the copies of the data that they needed. An experiment or a review keeps its own."""
    unshared = _settings_of(scoring).filter(entries=None, review_cases=None)
    with pruning(unshared.values("problem")):
        delete_settings(unshared)
    scoring.settings = []
