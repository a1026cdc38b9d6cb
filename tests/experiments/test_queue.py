from datetime import timedelta

import pytest
from django.utils import timezone

from dpcomp.experiments import advice, queue, recovery
from dpcomp.experiments.models import Advice, Batch, Lease
from dpcomp.experiments.progress import progress_of
from dpcomp.workers.leases import renewing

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


def test_a_crash_is_not_counted_against_work_that_only_waited(submit, api, dataset):
    submit(**ONE_BATCH)
    api.post("/api/v1/advice", {"dataset": dataset.pk, "columns": "age", "epsilon": "1"})
    asked = advice.claim(None)
    with renewing(asked.lease_id), renewing(queue.claim().lease):
        recovery.release(Lease.objects.filter(pk=asked.lease_id), crashed=True)
    assert Advice.objects.values_list("status", "crashes").get() == ("queued", 0)
    assert Batch.objects.values_list("state", "crashes").get() == ("queued", 1)
