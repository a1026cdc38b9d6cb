"""Queueing the next round of each experiment that settles, once its last has ended."""

import contextlib

from django.core.exceptions import ObjectDoesNotExist
from django.db import transaction
from django.db.models import Q

from dpcomp.bench.settling import next_round
from dpcomp.bench.task import get_task, installed_tasks
from dpcomp.catalog.quotas import check_queue, check_storage
from dpcomp.errors import QuotaError
from dpcomp.experiments.batches import BLANK_BATCH
from dpcomp.experiments.control import lock_family
from dpcomp.experiments.inserting import insert_missing
from dpcomp.experiments.models import Batch, Experiment
from dpcomp.experiments.progress import add_scores, batches_of, measured_of, samples_of
from dpcomp.experiments.queue import AGAIN, UNFINISHED, revise, update_batches


def follow_settling() -> None:
    settling = Experiment.objects.filter(settling=True, cancelled=False)
    for experiment in settling.filter(task__in=list(installed_tasks())).select_related("owner"):
        waiting = batches_of(experiment).filter(state__in=[*UNFINISHED, Batch.State.DEFERRED])
        # Its dataset may be deleted meanwhile.
        with contextlib.suppress(ObjectDoesNotExist):
            # A round may ask only for what another experiment has computed.
            while not waiting.exists() and _begin_round(experiment):
                pass


def _begin_round(experiment: Experiment) -> bool:
    task, (measured, trials) = get_task(experiment.task), measured_of(experiment)
    if add_scores(task, measured, batches_of(experiment), trials)[1]:
        return False
    most = {key: n or 0 for key, n in experiment.entries.values_list("setting", "most_trials")}
    wanted = next_round(task, measured, most, samples_of(experiment), experiment.privacy_target)
    with transaction.atomic():
        # Another supervisor may have begun this very round. Beginning it twice does no harm.
        still = lock_family(experiment).filter(pk=experiment.pk, settling=True, cancelled=False)
        if not still.exists():
            return False
        if not wanted or not _is_within_quota(
            experiment, sum(wanted[x] - trials[x] for x in wanted)
        ):
            still.update(settling=False)
            return False
        _queue(experiment, wanted)
    return True


def _is_within_quota(experiment: Experiment, more_trials: int) -> bool:
    try:
        if experiment.owner:
            check_queue(experiment.owner, more_trials=more_trials)
            check_storage(experiment.owner, more_trials=more_trials)
    except QuotaError:
        return False
    return True


def _queue(experiment: Experiment, wanted: dict[int, int]) -> None:
    runs = get_task(experiment.task).runs_per_sample
    firsts = batches_of(experiment).filter(sample=0)
    rows = []
    for pk, key, seconds, needs in firsts.values_list(
        "setting", "setting__key", "seconds", "needs"
    ):
        if trials := wanted.get(pk):
            entry = experiment.entries.filter(Q(trials=None) | Q(trials__lt=trials), setting=pk)
            entry.update(trials=trials)
            rows += [(key, sample, seconds, needs) for sample in range(trials // runs)]
    same = {"runs": runs, "state": Batch.State.QUEUED.value, "wave": int(Batch.Wave.REST)}
    names = ["setting", "sample", "seconds", "needs"]
    insert_missing(Batch, names, rows, owner=experiment.owner_id, **same, **BLANK_BATCH)
    lacking = Q(runs__lt=runs) | Q(state__in=[Batch.State.DROPPED, Batch.State.DEFERRED])
    update_batches(
        batches_of(experiment).filter(lacking), runs=runs, owner=experiment.owner, **AGAIN
    )
    # Pages keep a long experiment's rows until a revision rises.
    revise(firsts.filter(setting__entries__in=experiment.entries.exclude(trials=None)))
