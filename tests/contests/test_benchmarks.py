"""Benchmarks that users define."""

import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

import dpcomp
from dpcomp.contests import defining
from dpcomp.contests.models import CustomBenchmark
from dpcomp.errors import InputError
from dpcomp.experiments.models import Batch, Problem, Review
from dpcomp.experiments.submit import delete_dataset
from dpcomp.workers.execute import follow_up
from tests.contests.support import HONEST, PUBLIC, definition, table

pytestmark = pytest.mark.django_db


@pytest.fixture
def rivals(built_ins):
    """Their own reviews are left out, since a user's benchmark does not wait for those."""
    built_ins("identity", "uniform", "gaussian")
    Batch.objects.all().delete()


def regrets(rows):
    return {row["algorithm"]: pytest.approx(row["regret"]) for row in rows}


def test_the_site_and_the_command_agree_on_a_downloaded_definition(
    rivals, wards, settle, api, as_owner, tmp_path, monkeypatch
):
    settle()
    on_site = api.get("/api/v1/leaderboards/wards-v1").json()
    assert on_site["cases"] == ["open.csv, ε = 1"]
    defining.publish(wards)
    as_owner.logout()
    (file := tmp_path / "wards.json").write_bytes(as_owner.get("/benchmarks/wards-v1.json").content)
    (tmp_path / "open.csv").write_bytes(table(PUBLIC))
    monkeypatch.setenv("DPCOMP_DATA_DIR", str(tmp_path))
    local = dpcomp.benchmark(file, algorithms="identity,uniform").to_dict("records")
    assert regrets(on_site["entries"]) == regrets(local)
    assert len(local) == 2
    assert not Problem.objects.exists()


def test_a_submission_that_is_ranked_later_joins_in(wards, reviewed, settle, api):
    reviewed(HONEST)
    assert api.get("/api/v1/leaderboards/wards-v1").json()["entries"][0]["unranked"]
    settle()
    (row,) = api.get("/api/v1/leaderboards/wards-v1").json()["entries"]
    assert (row["algorithm"], row["rank"]) == ("mine", 1)


ADDRESSES = [
    *(f"/leaderboards/wards-v1{end}" for end in ("/", ".csv", ".tex", ".svg", ".pdf")),
    *(f"/api/v1/{part}/wards-v1" for part in ("leaderboards", "benchmarks")),
    "/benchmarks/wards-v1.json",
]


def test_it_is_private_until_it_is_published_and_its_hidden_part_for_good(
    rivals, wards, settle, as_owner, as_outsider
):
    settle()
    assert {as_outsider.get(each).status_code for each in ADDRESSES} == {404}
    assert "wards" not in as_outsider.get("/benchmarks/").text
    assert as_outsider.post("/benchmarks/wards-v1/publish").status_code == 404
    as_outsider.post("/benchmarks/wards-v1/delete")
    as_owner.post("/benchmarks/wards-v1/publish")
    for each in [*ADDRESSES, "/api/v1/benchmarks", "/benchmarks/"]:
        assert (response := as_outsider.get(each)).status_code == 200
        assert b"sealed" not in response.content
    assert "sealed" in as_owner.get("/benchmarks/wards-v1.json").text


def test_the_form_and_a_file_give_one_benchmark(sealed, as_owner, api):
    fields = {"name": "Form-v1", "task": "ranges", "public": sealed.pk - 1, "hidden": sealed.pk}
    fields |= {"options": "--columns ward --domain=4", "epsilons": "1", "trials": 10}
    assert [as_owner.post("/benchmarks/new", fields).url for _ in "12"] == [
        "/leaderboards/form-v1/"
    ] * 2
    file = SimpleUploadedFile("w.json", b"\xef\xbb\xbf" + json.dumps(definition()).encode())
    assert api.post("/api/v1/benchmarks", {"file": file}).status_code == 201
    by_form, by_file = (
        [x.problem.key for hidden in (False, True) for x in each.runnable(hidden=hidden).cases]
        for each in CustomBenchmark.objects.all()
    )
    assert by_form == by_file


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"name": "Wards"}, "lower-case words"),
        ({"name": "ranges-1d-v1"}, "is taken"),
        ({"data": [{"source": "/etc/passwd"}]}, "is no example"),
        ({"data": [{"source": "open.csv", "hidden": True}]}, "not hidden"),
        (
            {
                "data": [
                    {"source": "open.csv"},
                    {"source": "open.csv", "hidden": True, "title": "b"},
                ]
            },
            "cannot be hidden",
        ),
        ({"options": {"columns": "bed"}}, "In the case"),
        ({"options": {"columns": "ward", "workload": "/etc/passwd"}}, "In the case"),
        ({"options": {"columns": "ward", "seed": 1}}, "no option of a single case"),
        ({"epsilons": []}, "needs an epsilon"),
        ({"score": "luck"}, "Choose the score"),
        ({"trials": 1}, "at least"),
    ],
)
def test_a_faulty_definition_is_refused_with_its_cause(sealed, owner, changes, message):
    with pytest.raises(InputError, match=message):
        defining.define(definition(**changes), owner)
    assert not CustomBenchmark.objects.exists()


def test_nobody_defines_one_on_another_persons_data(sealed, outsider):
    with pytest.raises(InputError, match="is no example"):
        defining.define(definition(data=[{"source": sealed.pk}]), outsider)


def test_deleting_a_dataset_leaves_no_copy_of_it(rivals, wards, sealed, as_owner):
    follow_up()
    assert Problem.objects.exists()
    assert "wards-v1" in as_owner.get(f"/datasets/{sealed.pk}/delete").text
    delete_dataset(sealed)
    assert not any(model.objects.exists() for model in (CustomBenchmark, Problem, Batch))
    assert Review.objects.exists()


def test_hidden_data_is_public_in_no_other_benchmark(wards, owner):
    with pytest.raises(InputError, match="is hidden in wards-v1"):
        defining.define(definition(name="b-v1", data=[{"source": "sealed.csv"}]), owner)


def test_two_uploads_of_one_name_go_by_their_numbers(store, owner):
    data = [{"source": store(table([n, 1, 1, 1]), "d.csv").pk} for n in (5, 9)]
    benchmark, _ = defining.define(definition(data=data), owner)
    assert defining.define(benchmark.definition, owner) == (benchmark, False)
