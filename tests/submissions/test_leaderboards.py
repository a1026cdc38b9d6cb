import csv

import numpy as np
import pytest
from django.utils.html import escape

from dpcomp.experiments import contestants
from dpcomp.experiments.models import Review
from dpcomp.planning.benchmarks import all_benchmarks
from tests.programs.support import python

LINES = "ranges-1d-v1"


@pytest.fixture
def scored(enter):
    """A submission with the stored results of a review that ended."""
    rng = np.random.default_rng(0)

    def scored(name, error, *, on=LINES, leak=None, cases=None, status="ranked", **options):
        task = all_benchmarks()[on].task
        declared = {"task": task} | ({"dimensions": [1]} if task == "ranges" else {})
        contestant = enter(python(top=f"MANIFEST = {declared}"), name, **options)
        results = [
            {"errors": list(error * rng.lognormal(0, 0.02, 5)), "traded": leak, "seconds": 0.002}
            for _ in all_benchmarks()[on].cases[:cases]
        ]
        reason = "" if status == "ranked" else "It failed the audit."
        Review.objects.filter(pk=contestant.pk).update(
            status=status, reason=reason, results={on: results}
        )
        return contestant

    return scored


def entries(client, name=LINES):
    rows = client.get(f"/api/v1/leaderboards/{name}").json()["entries"]
    return {row["algorithm"]: row for row in rows}


def test_only_whole_audited_public_entries_are_ranked_anywhere(client, scored):
    for name, error in {"worse": 20, "good": 10, "as good": 10}.items():
        scored(name, error)
    scored("cheat", 1, status="rejected")
    scored("easy part", 1, cases=3)
    scored("waiting", 1, status="queued")
    scored("secret", 1, draft=True)
    contestants.withdraw(scored("gone", 1))

    rows = entries(client)
    assert {name: row["rank"] for name, row in rows.items()} == {
        **{"good": 1, "as good": 1, "worse": 3},
        **dict.fromkeys(["cheat", "easy part", "waiting"]),
    }
    assert rows["worse"]["regret_low"] < 2.01 < rows["worse"]["regret_high"] + 0.02
    assert (rows["worse"]["competitive_cases"], rows["good"]["tied"]) == (0, True)
    page = client.get("/leaderboards/").text
    exported = list(csv.DictReader(client.get(f"/leaderboards/{LINES}.csv").text.splitlines()))
    assert [row["algorithm"] for row in exported] == list(rows)
    for row in exported[3:]:
        assert escape(row["unranked"]) in page.partition("Not ranked")[2]
    assert page.count("1=") == 2
    assert "secret" not in page
    assert entries(client, "ranges-2d-v1") == {}


def test_a_draft_shows_its_owner_where_it_would_stand(client, as_owner, scored):
    scored("good", 10)
    draft = scored("better", 5, draft=True)
    assert "It would have rank 1 of 2" in as_owner.get(draft.get_absolute_url()).text
    assert entries(client)["good"]["regret"] == 1


def test_resampling_shows_its_pareto_set(client, scored):
    for name, error, leak in [("accurate", 0.01, 0.9), ("safe", 0.1, 0.5), ("neither", 0.2, 0.7)]:
        scored(name, error, on="resampling-v1", leak=leak)
    rows = entries(client, "resampling-v1")
    assert [name for name, row in rows.items() if row["pareto"]] == ["accurate", "safe"]
    assert "The Pareto set" in client.get("/leaderboards/resampling-v1/").text


def test_a_name_stays_text(client, scored):
    contestant = scored(name := "=<i>a</i>", 10)
    for path in ("/leaderboards/", contestant.get_absolute_url()):
        page = client.get(path).text
        assert "<i>" not in page
        assert "\\u003Ci" not in page
    assert f"'{name}" in client.get(f"/leaderboards/{LINES}.csv").text


def test_queries_do_not_grow_with_the_entries(client, scored, django_assert_max_num_queries):
    for number in range(12):
        scored(f"entry {number}", 10 + number)
    with django_assert_max_num_queries(2):
        client.get("/leaderboards/")


@pytest.mark.django_db
def test_empty_and_unknown_boards(client):
    for name in all_benchmarks():
        assert "Nothing is ranked yet" in client.get(f"/leaderboards/{name}/").text
    for path in ("/leaderboards/no/", "/leaderboards/no.csv", "/api/v1/leaderboards/no"):
        assert client.get(path).status_code == 404


@pytest.mark.slow
def test_gaussian_noise_is_ranked_only_where_it_is_declared(client, reviewed):
    noise = "return x + rng.normal(0, {}, x.shape)"
    top = 'MANIFEST = {{"dimensions": [1], "guarantee": "{}"}}'.format
    reviewed(python(top=top("pure")), "laplace")
    hidden = reviewed(python(noise.format("3.8 / epsilon"), top("pure")), "undeclared")
    body, arguments = noise.format("(2 * rho) ** -0.5"), "x, workload, rho, rng"
    declared = reviewed(python(body, top("zcdp"), arguments), "declared")

    def ranks(name):
        return {label: row["rank"] for label, row in entries(client, name).items()}

    assert ranks(LINES) == {"laplace": 1, "undeclared": None, "declared": None}
    assert ranks("ranges-1d-delta-v1") == {"laplace": 1, "undeclared": None, "declared": 2}
    assert (hidden.review.status, hidden.review.audit["verdict"]) == ("rejected", "suspect")
    assert "declare guarantee" in client.get(hidden.get_absolute_url()).text
    assert "--delta 1e-09" in client.get(declared.get_absolute_url()).text
