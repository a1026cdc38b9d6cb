"""A submission's way through its stages, to each of its endings."""

import pytest

import dpcomp
from dpcomp.algorithms.ranges.identity import Identity
from dpcomp.bench.task import content_key
from dpcomp.catalog.models import Contestant
from dpcomp.experiments import reviews
from dpcomp.experiments.models import Lease
from dpcomp.experiments.review_state import describe
from dpcomp.planning.benchmarks import all_benchmarks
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
    monkeypatch.setattr(reviews, "STAGE_SECONDS", 3)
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
        "marginals-v1": "5b79c6ca663b",
        "ranges-1d-delta-v1": "41ffb7e111bf",
        "ranges-2d-delta-v1": "74c262fbf530",
        "ranges-2d-v1": "74c262fbf530",
        "ensembles-v1": "c50cc740d5c3",
        "resampling-v1": "65448aeaea9a",
        "graph-edge-degrees-v1": "4df10bde423f",
        "graph-edge-stars-v1": "8565db8b2a1d",
        "graph-edge-triangles-v1": "8a0f9cea9086",
        "graph-node-degrees-v1": "36df42a85535",
        "graph-node-edges-v1": "8bb75455782b",
        "graph-node-stars-v1": "53659b3ee0ae",
        "graph-node-triangles-v1": "35762aa8e58e",
        "stream-v1": "8be01b685a92",
        "stream-delta-v1": "8be01b685a92",
    }
