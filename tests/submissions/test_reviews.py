"""A submission's way through its stages, to each of its endings."""

from datetime import timedelta

import pytest
from django.db.models import F
from django.utils import timezone

import dpcomp
from dpcomp.algorithms.ranges.identity import Identity
from dpcomp.bench.task import content_key
from dpcomp.catalog.models import Contestant
from dpcomp.experiments import contestants, recovery, reviews
from dpcomp.experiments.models import Batch, Lease, Review
from dpcomp.experiments.review_state import describe
from dpcomp.planning.benchmarks import all_benchmarks
from dpcomp.workers import execute, journal
from dpcomp.workers.execute import run_next
from dpcomp.workers.review import run_review
from tests.programs.support import EXAMPLES, LAPLACE, python

ONLY_1D = "MANIFEST = {'dimensions': [1]}"


def states(contestant):
    return [stage["state"] for stage in describe(contestant)["stages"]]


@pytest.mark.slow
def test_a_sound_program_is_ranked_on_the_trials_that_run_locally(reviewed, built_ins, tmp_path):
    built_ins("identity", "uniform")
    contestant = reviewed(content := python(top=ONLY_1D))
    state = describe(contestant)
    assert (state["status"], states(contestant)) == ("ranked", ["passed"] * 3)
    assert state["audit"]["verdict"] == "no-violation-found"
    (standing,) = state["standings"]
    assert (standing["rank"], standing["tied"], standing["ranked_entries"]) == (1, True, 3)

    (path := tmp_path / "mine.py").write_bytes(content)
    case = all_benchmarks()["ranges-1d-v1"].cases[4]
    local = dpcomp.run(
        case.source, algorithms=str(path), epsilons=case.epsilon, trials=50, **case.options
    )
    errors = contestant.review.results["ranges-1d-v1"][4]["errors"]
    assert sum(errors) / len(errors) == pytest.approx(local.rmse_mean.item(), rel=1e-12)


def test_returning_the_input_fails_the_audit(reviewed, client):
    contestant = reviewed(python("return x", ONLY_1D))
    assert (contestant.review.status, contestant.review.results) == ("rejected", {})
    assert states(contestant) == ["passed", "failed", "skipped"]
    page = client.get(contestant.get_absolute_url()).text
    assert "The evidence" in page
    assert 'id="figure-evidence"' in page


@pytest.mark.slow
@pytest.mark.parametrize(
    ("content", "reason", "log"),
    [
        (python("return x * float('nan')"), "expected finite numbers", ""),
        (python("return x[:-1]"), "expected an estimate of shape (5,), not (4,)", "ValueError"),
        (python("return x + rng.laplace(size=len(x))"), "declare dimensions as [1]", "line 3"),
        (python("return x + np.random.default_rng().random()", "import numpy as np"), "seed", ""),
        (
            python("n.append(0); print(len(n)); assert len(n) < 3, 'tired'; return x", "n = []"),
            "AssertionError: tired (line 3 of mine.py), in trial 3",
            "1\n2\n3\n",
        ),
        (
            python("print('started'); time.sleep(60)", "import time"),
            "s (the limit is 3 s)",
            "started\n",
        ),
        # The benchmark asks for five trials of one input, and the audit for many more.
        (
            python(
                f"seen[x.tobytes()] += 1\nif seen[x.tobytes()] <= 5: return x\n{LAPLACE}",
                "import collections; seen = collections.Counter()",
            ),
            "one seed gave two different outputs",
            "",
        ),
    ],
    ids=["nan", "shape", "only-1d", "unseeded", "third-trial", "sleeps", "counts-its-calls"],
)
def test_a_fault_ends_with_its_reason_and_log(reviewed, monkeypatch, content, reason, log):
    monkeypatch.setenv("DPCOMP_TRIAL_SECONDS", "3")
    contestant = reviewed(content)
    state = describe(contestant)
    assert (state["status"], states(contestant)) == ("failed", ["failed", "skipped", "skipped"])
    assert reason in state["reason"]
    assert log in state["stages"][0]["log"]
    assert state["stages"][0]["seconds"] > 0
    assert not Lease.objects.exists()


@pytest.mark.slow
def test_a_stage_has_a_limit_and_a_long_log_keeps_both_ends(reviewed, monkeypatch):
    monkeypatch.setattr(journal, "STAGE_SECONDS", 3)
    body = "print('first\\0', '.' * 99_000, 'last'); time.sleep(60)"
    stage = describe(reviewed(python(body, "import time")))["stages"][0]
    assert "limit of 3 s for a stage" in stage["outcome"]
    assert stage["log"].startswith("first .") and stage["log"].endswith(". last\n")
    assert len(stage["log"]) < 17_000


@pytest.mark.slow
def test_a_publisher_is_audited_and_ranked(reviewed):
    state = describe(reviewed((EXAMPLES / "publisher.py").read_bytes()))
    assert (state["status"], state["audit"]["verdict"]) == ("ranked", "no-violation-found")
    assert [each["benchmark"] for each in state["standings"]] == ["ensembles-v1"]


@pytest.mark.slow
def test_a_resampler_is_measured_without_an_audit(reviewed, client):
    contestant = reviewed((EXAMPLES / "resampler.py").read_bytes())
    assert states(contestant) == ["passed", "skipped", "passed"]
    assert describe(contestant)["standings"][0]["pareto"] is True
    assert "In the Pareto set" in client.get(contestant.get_absolute_url()).text


def test_withdrawing_stops_a_running_review(enter):
    contestant = enter()
    run_review(reviews.claim(None), lambda: contestants.withdraw(contestant))
    review = Review.objects.get()
    assert (review.status, review.stage, review.journal) == ("withdrawn", "conformance", {})
    assert not Lease.objects.exists()


def test_a_lost_worker_means_another_try_and_at_last_a_reason(enter):
    enter()
    for _ in range(recovery.MAX_CRASHES):
        lost = reviews.claim(None)
        recovery.release(Lease.objects.all(), crashed=True)
        reviews.finish(lost, status="ranked")
    assert Review.objects.get().status == "failed"
    assert "its worker stopped 5 times" in Review.objects.get().reason
    enter()
    assert reviews.claim(None)


def test_one_person_cannot_hold_every_worker(enter, outsider):
    first, _, others = enter(name="a"), enter(name="b"), enter(by=outsider)
    assert [reviews.claim(None).pk, reviews.claim(None).pk] == [first.pk, others.pk]
    assert reviews.claim(None) is None


def test_people_take_turns_and_a_retry_goes_to_the_back(enter, outsider):
    first, second, others = enter(name="a"), enter(name="b"), enter(by=outsider)
    Review.objects.update(queued=timezone.now() - timedelta(minutes=1))
    reviews.finish(reviews.claim(None), status="failed")
    Review.objects.update(queued=F("queued") - timedelta(minutes=1))
    enter(name="a")
    order = []
    while review := reviews.claim(None):
        order.append(review.pk)
        Review.objects.filter(pk=review.pk).update(status="ranked")
    assert order == [others.pk, second.pk, first.pk]


def test_a_slow_submission_lets_another_persons_pass(enter, outsider, monkeypatch):
    monkeypatch.setattr(execute, "_SLOW_REVIEW_SECONDS", 0)
    monkeypatch.setattr(journal, "_TURN_SECONDS", 0)
    enter(python("return x[:5]", ONLY_1D))
    enter(python("return None"), by=outsider)
    assert run_next()
    assert [each.status for each in Review.objects.all()] == ["failed", "failed"]


def test_built_ins_take_one_worker_until_a_submission_waits_for_them(enter, built_ins):
    built_ins("identity", "uniform", "kde")
    assert (reviews.claim(None).contestant.name, reviews.claim(None)) == ("uniform", None)
    enter()
    assert [reviews.claim(None).contestant.name for _ in range(2)] == ["mine", "identity"]


@pytest.mark.slow
def test_awaited_trials_overtake_a_built_ins_review(built_ins, submit, monkeypatch):
    built_ins("identity")
    release, seen = Identity.release, []

    def watched(*arguments):
        if not seen:
            submit(algorithms="uniform")
        seen.append(Batch.objects.exclude(state="done").count())
        return release(*arguments)

    monkeypatch.setattr(Identity, "release", watched)
    monkeypatch.setattr(journal, "_TURN_SECONDS", 0)
    assert run_next()
    assert (seen[0], seen[-1]) == (2, 0)


def test_a_built_in_is_reviewed_once_for_each_version(built_ins, monkeypatch):
    built_ins("identity", "uniform")
    before = dict(Contestant.objects.values_list("name", "pk"))
    monkeypatch.setattr(Identity, "version", Identity.version + 1)
    built_ins("identity", "uniform")
    after = dict(Contestant.objects.values_list("name", "pk"))
    assert after["uniform"] == before["uniform"]
    assert after["identity"] != before["identity"]


def test_a_benchmarks_name_keeps_its_meaning():
    keys = {
        name: content_key([(case.problem.key, case.epsilon) for case in benchmark.cases])[:12]
        for name, benchmark in all_benchmarks().items()
    }
    assert keys == {
        "ranges-1d-v1": "41ffb7e111bf",
        "ranges-2d-v1": "74c262fbf530",
        "ensembles-v1": "c50cc740d5c3",
        "resampling-v1": "65448aeaea9a",
    }
