"""A review in the queue: it gives way, survives its worker, and shares its trials."""

import pytest

from dpcomp.algorithms.ranges.identity import Identity
from dpcomp.bundled import examples
from dpcomp.catalog.uploads import store_example
from dpcomp.experiments import contestants, queue, recovery, reviews
from dpcomp.experiments.models import Batch, Lease, Review, Setting
from dpcomp.experiments.progress import progress_of
from dpcomp.planning.benchmarks import all_benchmarks
from dpcomp.workers import review, turn
from dpcomp.workers.execute import run_next
from tests.programs.support import LAPLACE, python

ONLY_1D = "MANIFEST = {'dimensions': [1]}"


@pytest.fixture
def at_each_step(monkeypatch):
    """Do something whenever a review has stored a step."""
    monkeypatch.setattr(review, "TURN_SECONDS", 0)
    return lambda action: monkeypatch.setattr(turn.Turn, "_is_awaited", lambda self: action())


def test_withdrawing_stops_a_running_review(enter, at_each_step):
    contestant = enter(python(top=ONLY_1D))
    at_each_step(lambda: contestants.withdraw(contestant))
    run_next()
    ended = Review.objects.get()
    assert (ended.status, ended.journal, ended.audit) == ("withdrawn", {}, None)
    assert not (Lease.objects.exists() or queue.next_in())


def test_a_lost_worker_means_another_try_and_at_last_a_reason(enter):
    enter()
    for _ in range(recovery.MAX_CRASHES):
        lost = queue.claim()
        recovery.release(Lease.objects.all(), crashed=True)
        queue.finish(lost.lease, {lost.batches[0].pk: lambda: Review.objects.all().delete()})
    assert Review.objects.get().status == "failed"
    assert "its worker stopped 5 times" in Review.objects.get().reason
    enter()
    assert queue.claim()


@pytest.mark.slow
def test_an_audit_that_crashes_after_every_step_gives_the_same_report(
    enter, drain, at_each_step, outsider
):
    undisturbed = enter(python(top=ONLY_1D))
    drain()
    crashes = []
    at_each_step(lambda: crashes.append(recovery.release(Lease.objects.all(), crashed=True)))
    disturbed = enter(python(top=ONLY_1D), by=outsider)
    drain()
    first, second = (Review.objects.get(pk=each.pk) for each in (undisturbed, disturbed))
    assert len(crashes) > recovery.MAX_CRASHES
    assert (second.status, second.audit, second.results) == ("ranked", first.audit, first.results)


def test_people_take_turns(enter, outsider):
    first, _, others = enter(name="a"), enter(name="b"), enter(by=outsider)
    assert [queue.claim().batches[0].review_id for _ in range(2)] == [first.pk, others.pk]


def test_an_audit_lets_another_person_pass(enter, outsider, monkeypatch):
    monkeypatch.setattr(review, "TURN_SECONDS", 0)
    enter(python(top=ONLY_1D))
    enter(python("return None"), by=outsider)
    assert run_next() and run_next()
    assert [each.status for each in Review.objects.order_by("pk")] == ["running", "failed"]


def test_a_built_in_is_reviewed_once_someone_looks_or_submits(enter, client):
    def woken():
        return set(Batch.objects.filter(state="queued").values_list("review__contestant__task"))

    contestants.enter_built_ins()
    assert client.get("/api/v1/status").json()["reviews"] == len(woken()) == 0
    client.get("/leaderboards/resampling-v1/")
    assert woken() == {("resampling",)}
    enter()
    assert woken() == {("resampling",), ("ranges",)}
    assert queue.claim().batches[0].review.contestant.name == "mine"


def test_awaited_trials_overtake_a_built_ins_review(built_ins, submit, monkeypatch):
    built_ins("identity")
    release = Identity.release
    monkeypatch.setattr(
        Identity, "release", lambda *given: submit(algorithms="uniform") and release(*given)
    )
    monkeypatch.setattr(turn, "_LOOK_SECONDS", 0)
    assert run_next()
    assert Batch.objects.get(setting=None).state == "queued"
    assert queue.claim().batches[0].setting.algorithm == "uniform"


def checked(contestant):
    """Run its checks, and return the batches of its benchmark."""
    assert run_next()
    assert Review.objects.get(pk=contestant.pk).stage == "benchmark"
    return Batch.objects.filter(setting__review_cases__review=contestant.pk)


@pytest.mark.slow
def test_a_benchmarks_trials_are_shared_batches_for_any_worker(built_ins, drain, submit):
    built_ins("uniform")
    assert checked(Review.objects.get().contestant).count() == 24 * 10
    drain()
    case = all_benchmarks()["ranges-1d-v1"].cases[0]
    same = {"algorithms": "uniform", "epsilons": case.epsilon, "trials": 50, **case.options}
    state = progress_of(submit(on=store_example(examples()[case.source]), **same))
    errors = Review.objects.get().results["ranges-1d-v1"][0]["errors"]
    assert state.status == "done"
    assert state.results[0]["rmse_mean"] == pytest.approx(sum(errors) / len(errors), rel=1e-12)


@pytest.mark.slow
@pytest.mark.parametrize("ending", ["a failed trial", "the time limit", "withdrawal"])
def test_a_benchmark_that_cannot_end_well_stops_at_once(enter, monkeypatch, ending):
    trials = checked(contestant := enter(python(LAPLACE, ONLY_1D)))
    run_next()
    if ending == "withdrawal":
        contestants.withdraw(contestant)
        assert not Setting.objects.exists()
    elif ending == "the time limit":
        monkeypatch.setattr(reviews, "STAGE_SECONDS", -1)
    else:
        queue.fail(Batch.objects.filter(pk=trials.filter(state="queued").last().pk), "it tired")
    reviews.follow_benchmarks()
    reason = {"withdrawal": "withdrawn", "the time limit": "limit of"}.get(ending, "it tired")
    assert reason in Review.objects.get().reason
    assert not queue.next_in()
