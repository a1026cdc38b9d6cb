import itertools
import sqlite3
from collections import Counter
from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from dpcomp.bench import clock
from dpcomp.experiments import batches, fairness, queue, recovery
from dpcomp.experiments.control import cancel, cancel_all, retry
from dpcomp.experiments.models import Batch, Lease
from dpcomp.experiments.progress import progress_of
from dpcomp.experiments.submit import delete_dataset
from dpcomp.workers.execute import run_next

ONE_BATCH = {"algorithms": "identity", "epsilons": 1}


@pytest.fixture
def claim_singly(monkeypatch):
    monkeypatch.setattr(queue, "_MOST_CLAIMED", 1)
    return lambda: [claim.batches[0] for claim in iter(queue.claim, None)]


def outcomes(claim):
    return {b.pk: b.setting.runnable().run_batch(b.sample, b.runs) for b in claim.batches}


def expire_leases():
    Lease.objects.update(expires=timezone.now() - timedelta(minutes=1))
    recovery.requeue_expired()


def test_awaited_work_overtakes_the_background(submit):
    submit(by=None, seed=1)
    submit(seed=2, trials=10)
    assert {batch.setting.seed for batch in queue.claim().batches} == {2}


def test_background_work_is_promoted_when_someone_waits_for_it(submit):
    submit(by=None, seed=1)
    submit(by=None, seed=2)
    submit(seed=2)
    submit(by=None, seed=2)
    assert {batch.setting.seed for batch in queue.claim().batches} == {2}


def test_every_setting_gets_a_first_batch_and_cheap_ones_go_first(submit, claim_singly):
    submit(algorithms="hb,identity", trials=15)
    order = [(batch.setting.algorithm, batch.sample) for batch in claim_singly()]
    assert order[:4] == [("identity", 0)] * 2 + [("hb", 0)] * 2
    assert len(order) == 12


def test_the_epsilons_of_one_sample_go_to_one_worker(submit):
    submit(algorithms="sf", epsilons="0.1,1,10", trials=15)
    Batch.objects.update(seconds=queue.SLOW_BATCH_SECONDS)
    claims = [[batch.sample for batch in claim.batches] for claim in iter(queue.claim, None)]
    assert claims == [[0] * 3, [1] * 3, [2] * 3]


def test_status_follows_the_work(submit):
    experiment = submit()
    assert progress_of(experiment).status == "queued"
    claim = queue.claim()
    assert progress_of(experiment).status == "running"
    queue.finish(claim.lease, outcomes(claim))
    assert progress_of(experiment).status == "done"


def test_a_result_delivered_twice_counts_once(submit):
    experiment = submit(**ONE_BATCH)
    claim = queue.claim()
    queue.finish(claim.lease, outcomes(claim))
    first = progress_of(experiment)
    queue.finish(claim.lease, outcomes(claim))
    assert progress_of(experiment) == first
    assert first.trials_done == 5


def test_only_an_expired_lease_is_requeued_and_its_late_result_is_refused(submit):
    experiment = submit(**ONE_BATCH)
    late = queue.claim()
    recovery.requeue_expired()
    assert queue.claim() is None
    expire_leases()
    second = queue.claim()
    queue.finish(late.lease, outcomes(late))
    assert progress_of(experiment).trials_done == 0
    queue.finish(second.lease, outcomes(second))
    assert progress_of(experiment).trials_done == 5


def test_a_batch_that_grows_while_it_runs_is_finished_in_full(submit, drain):
    submit(**ONE_BATCH, trials=2)
    short = queue.claim()
    raised = submit(**ONE_BATCH, trials=5)
    queue.finish(short.lease, outcomes(short))
    drain()
    assert progress_of(raised).trials_done == 5


def test_a_batch_that_was_in_a_crash_runs_alone(submit):
    submit()
    assert len(queue.claim().batches) == 4
    expire_leases()
    assert len(queue.claim().batches) == 1


def test_repeated_crashes_fail_with_a_reason_until_asked_again(submit, drain):
    experiment = submit(**ONE_BATCH)
    for _ in range(recovery.MAX_CRASHES):
        assert queue.claim()
        expire_leases()
    progress = progress_of(experiment)
    assert progress.status == "failed"
    assert "its worker stopped" in progress.results[0]["unranked"]
    submit(**ONE_BATCH)
    drain()
    assert progress_of(experiment).status == "done"


def test_a_slow_algorithm_holds_up_no_other(submit):
    submit(algorithms="hdmm:steps=2000,identity", trials=10)
    first = queue.claim().batches
    assert [batch.setting.algorithm for batch in first] == ["identity"] * 4


def test_one_account_cannot_hold_up_another(submit, outsider):
    submit(algorithms="partition:width=1+2+3+4", epsilons="0.1,0.2,0.3", trials=400)
    queue.claim()
    small = submit(by=outsider, algorithms="hb", trials=25)
    assert {batch.owner for batch in queue.claim().batches} == {outsider}
    assert not Batch.objects.filter(setting__entries__experiment=small, state="queued").exists()


def test_accounts_get_equal_time_whatever_the_size_of_their_batches(submit, owner, outsider):
    submit(trials=100), submit(by=outsider, seed=1, trials=100)
    Batch.objects.filter(owner=owner).update(seconds=3)
    Batch.objects.filter(owner=outsider).update(seconds=1)
    had = Counter()
    for _ in range(40):
        (batch,) = queue.claim().batches
        had[batch.owner] += batch.seconds
    assert abs(had[owner] - had[outsider]) <= 3


def test_a_huge_experiment_does_not_hold_up_its_owners_small_one(submit, monkeypatch):
    monkeypatch.setattr(batches, "_BULK_SETTINGS", 3)
    submit(seed=1)
    submit(algorithms="hb", seed=2, trials=25)
    assert [batch.setting.seed for batch in queue.claim().batches][:10] == [2] * 10


def test_slow_work_leaves_the_quick_lane_free(submit, owner, outsider):
    submit(by=None, seed=1)
    submit(trials=25)
    Batch.objects.filter(owner=owner).update(seconds=0.4 * fairness.ALLOWANCE_SECONDS)
    assert len(list(iter(lambda: queue.claim(lane=queue.QUICK), None))) == 2
    submit(by=outsider, seed=2)
    slow = [claim.batches[0].owner for claim in iter(lambda: queue.claim(lane=queue.SLOW), None)]
    assert slow == [owner] * 18 + [None]
    assert queue.claim(lane=queue.QUICK).batches[0].owner == outsider


def test_past_its_allowance_an_account_gets_only_first_results_from_the_quick_lane(submit, owner):
    fairness.charge(owner.pk, 2 * fairness.ALLOWANCE_SECONDS)
    submit(trials=10)
    for lane, sample in ((queue.SLOW, 1), (queue.QUICK, 0)):
        assert [batch.sample for batch in queue.claim(lane=lane).batches] == [sample] * 4


def test_an_underestimate_is_corrected_for_the_batches_that_remain(submit, monkeypatch):
    submit(**ONE_BATCH, trials=15)
    Batch.objects.update(seconds=0.5)
    monkeypatch.setattr(clock, "cpu_seconds", itertools.count(step=50).__next__)
    run_next()
    assert [*Batch.objects.filter(state="queued").values_list("seconds", flat=True)] == [5, 5]


@pytest.mark.slow
def test_40_000_batches_take_few_statements_with_few_variables(submit, api, dataset):
    sqlite = connection.connection
    usual = sqlite.setlimit(sqlite3.SQLITE_LIMIT_VARIABLE_NUMBER, 32_766)
    try:
        with CaptureQueriesContext(connection) as queries:
            epsilons = list(range(1, 65))
            sweep = f"partition:width={'+'.join(map(str, range(1, 211)))}"
            huge = submit(algorithms=sweep, epsilons=epsilons, trials=7)
            more = submit(algorithms=sweep, epsilons=epsilons, trials=1, seed=1)
            assert Batch.objects.count() == 40_320
            cancel(huge), retry(huge), cancel_all(dataset.experiments.all())
            more.refresh_from_db()
            assert progress_of(more).status == "cancelled"
            assert not queue.next_in()
            delete_dataset(dataset)
    finally:
        sqlite.setlimit(sqlite3.SQLITE_LIMIT_VARIABLE_NUMBER, usual)
    assert not Batch.objects.exists()
    assert len(queries) < 250
