"""Questions to the adviser on the site: asked by a person, leased and answered by a worker."""

import dataclasses
import time
from collections.abc import Callable, Mapping
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet

from dpcomp.algorithms import registry
from dpcomp.algorithms.noise import Floats
from dpcomp.bench.advice.search import LEAST_CONFIRMING
from dpcomp.bench.advice.trials import Runner
from dpcomp.bench.ranges.problem import RangeProblem
from dpcomp.bench.setting import Setting
from dpcomp.bench.task import content_key
from dpcomp.catalog.models import Dataset, public_or_own
from dpcomp.catalog.quotas import take_turn
from dpcomp.errors import InputError, QuotaError
from dpcomp.experiments import abilities, leases
from dpcomp.experiments.models import Advice
from dpcomp.jobs.advice import ADVISER_VERSION, SEARCHED, AdviceJob, Question, advise
from dpcomp.jobs.options import epsilons_text, number_text
from dpcomp.jobs.ranges import RangeJob

MAX_UNFINISHED = 3
MAX_SECONDS = 30 * 60
# Of each algorithm in the race, and of the slowest once it is confirmed.
_RACING_TRIALS, _CONFIRMING_ROUNDS = 150, 4
_REPORT_SECONDS = 0.5


class _WithdrawnError(Exception):
    """The question was deleted, or its lease was lost."""


@transaction.atomic
def ask(
    job: AdviceJob, run: RangeJob, dataset: Dataset, owner: User, workload_file: int | None = None
) -> Advice:
    """Queue the question, unless it was asked before. The dataset stays as private as it is."""
    _check_size(job)
    stored = {
        "question": dataclasses.asdict(job.question),
        "algorithms": list(job.algorithms),
        "trials": job.trials,
        "seed": job.seed,
        "notes": list(job.notes),
    }
    options = _options(job, run) | dataset.overrides
    versions = [ADVISER_VERSION, *(algorithm.version for algorithm in job.algorithms.values())]
    key = content_key(dataset.pk, owner.pk, job.problem.key, stored, versions, options)
    take_turn(owner)
    owner.advice.filter(key=key, status=Advice.Status.FAILED).delete()
    if known := owner.advice.filter(key=key).first():
        return known
    if owner.advice.filter(status__in=Advice.LIVE).count() >= MAX_UNFINISHED:
        raise QuotaError(
            f"You have {MAX_UNFINISHED} questions waiting for an answer, which is the limit. Ask "
            "again when one is answered."
        )
    return owner.advice.create(
        key=key,
        needs=abilities.need_of_advice(),
        dataset=dataset,
        problem=job.problem.to_bytes(),
        job=stored | {"workload_file": workload_file},
        options=options,
        axes=[dataclasses.asdict(axis) for axis in run.binned.histogram.axes],
    )


def questions_of(owner: User) -> QuerySet[Advice]:
    """An answer shows its dataset's counts, so it is hidden while the dataset is."""
    return owner.advice.filter(public_or_own(owner, "dataset__")).defer("problem")


def _options(job: AdviceJob, run: RangeJob) -> dict[str, Any]:
    question, options = job.question, run.options
    error = question.max_error
    return {
        **run.binning,
        "algorithms": list(options.algorithms or ()),
        "max_error": error
        and (f"{100 * error:.12g}%" if question.is_share else number_text(error)),
        "epsilon": question.epsilon and number_text(question.epsilon),
        "epsilons": "" if question.searched == SEARCHED else epsilons_text(question.searched),
        "public_count": question.public_count,
        "trials": str(job.trials) if job.trials > LEAST_CONFIRMING else "",
        "seed": str(job.seed or ""),
    }


def _check_size(job: AdviceJob) -> None:
    costs = [job.problem.seconds_per_trial(each) for each in job.algorithms.values()]
    confirming = _CONFIRMING_ROUNDS * max(job.trials, LEAST_CONFIRMING) * max(costs)
    if _RACING_TRIALS * sum(costs) + confirming > MAX_SECONDS:
        raise InputError(
            f"This question would take more than the site's limit of {MAX_SECONDS // 60} minutes. "
            "Choose fewer cells, or use dpcomp recommend on the command line.",
            "domain",
        )


def job_of(advice: Advice) -> AdviceJob:
    stored = advice.job
    return AdviceJob(
        Question(**stored["question"]),
        problem_of(advice),
        {label: registry.resolve(RangeProblem.task_name, label) for label in stored["algorithms"]},
        stored["trials"],
        stored["seed"],
        stored["notes"],
    )


def problem_of(advice: Advice) -> RangeProblem:
    return RangeProblem.from_bytes(bytes(advice.problem))


def release_of(advice: Advice, candidate: Mapping[str, Any]) -> tuple[Floats, Floats]:
    """The data, and what was released in the trial at a candidate's 95th percentile."""
    problem, trial = problem_of(advice), candidate["p95_trial"] - 1
    algorithm = registry.resolve(RangeProblem.task_name, candidate["algorithm"])
    setting = Setting(problem, algorithm, candidate["epsilon"], candidate["seed"])
    truth = problem.sample(setting.seed, trial // problem.task.runs_per_sample)
    return truth, problem.release(algorithm, setting.epsilon, truth, setting.noise([trial]))[0]


def claimable() -> QuerySet[Advice]:
    """One person has one question running at a time."""
    running = Advice.objects.filter(status=Advice.Status.RUNNING, owner=OuterRef("owner"))
    needs = [abilities.need_of_advice()] if abilities.TRIALS in settings.QUEUES else []
    return Advice.objects.filter(~Exists(running), status=Advice.Status.QUEUED, needs__in=needs)


def claim(pool: int | None) -> Advice | None:
    # Nearly always there is none, and looking takes no lock.
    if not Advice.objects.filter(status=Advice.Status.QUEUED).exists() or not claimable().exists():
        return None
    with transaction.atomic():
        if advice := claimable().select_for_update(skip_locked=True).order_by("pk").first():
            advice.status, advice.lease = Advice.Status.RUNNING, leases.grant(pool)
            advice.save(update_fields=["status", "lease"])
        return advice


def answer(advice: Advice, give_way: Callable[[], object]) -> None:
    held = Advice.objects.filter(pk=advice.pk, lease=advice.lease_id)
    trials, report_at = 0, time.monotonic() + _REPORT_SECONDS

    def on_trials(more: int) -> None:
        nonlocal trials, report_at
        trials += more
        if time.monotonic() > report_at:
            if not held.update(trials_done=trials):
                raise _WithdrawnError
            give_way()
            report_at = time.monotonic() + _REPORT_SECONDS

    ending: dict[str, Any] = {}
    try:
        found = advise(job_of(advice), Runner(1, on_trials))
        ending = {"status": Advice.Status.DONE, "answer": found}
    except InputError as error:
        ending = {"status": Advice.Status.FAILED, "reason": str(error)}
    except _WithdrawnError:
        pass
    with transaction.atomic():
        if leases.end(advice.lease_id):
            held.update(lease=None, trials_done=trials, **ending)
