import csv
import io

import numpy as np
import plotly.graph_objects as go
import pytest
from django.utils import timezone

from dpcomp.dashboard.figures.theme import GREY, mark_of
from dpcomp.experiments.models import Batch, Pool
from dpcomp.export import figure_text
from tests.dashboard.support import figures, parse

POINT = {"algorithm": "identity", "epsilon": "1"}


def npy(counts):
    stored = io.BytesIO()
    np.save(stored, counts)
    return stored.getvalue()


def csv_rows(response):
    return list(csv.DictReader(io.StringIO(response.text)))


def stored_rmse(sample, run):
    batch = Batch.objects.get(setting__algorithm="identity", setting__epsilon=1, sample=sample)
    return batch.scores["rmse"][run]


def test_the_page_polls_until_the_work_is_done(client, submit, drain):
    path = f"{submit().get_absolute_url()}progress"
    assert "No worker is running" in client.get(path).text
    Pool.objects.create(workers=1, seen=timezone.now())
    waiting = client.get(path)
    assert "No worker is running" not in waiting.text
    assert parse(waiting).select("#progress[hx-get]")
    drain()
    finished = client.get(path)
    assert "20 of 20 trials" in finished.text
    assert not parse(finished).select("#progress[hx-get]")


def test_competitive_lines_are_coloured_and_the_others_grey(client, submit, drain):
    page = submit(epsilons="10,100", trials=10).get_absolute_url()
    drain()
    lines = figures(client.get(page))["frontier"]["data"]
    assert [(line["name"], line["line"]["color"]) for line in lines] == [
        ("uniform", GREY),
        ("identity", mark_of("identity").colour),
    ]


@pytest.mark.parametrize("failing_epsilon", [None, 100])
def test_a_failing_algorithm_is_unranked_everywhere_and_others_finish(
    client, submit, drain, break_identity, failing_epsilon
):
    break_identity(failing_epsilon)
    experiment = submit(epsilons="10,100")
    drain()
    page = client.get(experiment.get_absolute_url())
    assert "out of luck" in parse(page).select_one("tr.unranked").text
    assert [line["name"] for line in figures(page)["frontier"]["data"]] == ["uniform"]
    assert "identity" not in parse(page).select_one("#contests").text
    assert parse(client.get("/")).select_one(".card .algorithm").text == "uniform"
    for rows in (
        client.get(f"/api/v1/experiments/{experiment.pk}").json()["results"],
        csv_rows(client.get(f"{experiment.get_absolute_url()}results.csv")),
    ):
        assert [str(row["competitive"]) for row in rows] == ["False", "False", "True", "True"]
        assert [bool(row["unranked"]) for row in rows] == [True, True, False, False]


@pytest.mark.parametrize("options", [{}, {"columns": "age,balance", "scale": 999}])
def test_a_replayed_trial_has_its_stored_error(client, submit, drain, options):
    page = submit(trials=8, **options).get_absolute_url()
    drain()
    rows = csv_rows(client.get(f"{page}queries.csv", POINT | {"trial": 7}))
    errors = np.array([float(row["simulated_release"]) - int(row["true"]) for row in rows])
    assert np.sqrt(np.mean(errors**2)) == pytest.approx(stored_rmse(1, 1))
    panel = parse(client.get(f"{page}release", POINT | {"trial": 7})).text
    assert f"root mean square error of {figure_text(stored_rmse(1, 1))} records" in panel
    assert f"worst query is off by {figure_text(np.abs(errors).max())}." in panel


def test_a_sample_of_queries_is_drawn_but_all_are_scored(client, submit, store, drain):
    large = store(npy(np.ones(5000)))
    page = submit(on=large, workload="all-ranges", trials=1).get_absolute_url()
    drain()
    response = client.get(f"{page}release", POINT | {"query": 99_999})
    assert "a sample of 100,000 queries" in response.text
    assert response.context["replay"].rmse == pytest.approx(stored_rmse(0, 0))
    assert f"<strong>{figure_text(stored_rmse(0, 0))}</strong>" in response.text


def test_a_clicked_point_then_a_clicked_query_highlight_its_range(client, submit, drain, people):
    page = submit().get_absolute_url()
    drain()
    point = figures(client.get(page))["frontier"]["data"][0]["customdata"][0]
    release = client.get(f"{page}release?{point}")
    assert "do not publish" in release.text
    links = figures(release)["errors"]["data"][0]["customdata"]
    chosen = client.get(f"{page}?{next(link for link in links if link.endswith('query=3'))}")
    (box,) = figures(chosen)["truth"]["layout"]["shapes"]
    young = sum(line[:2] in (b"18", b"19", b"20") for line in people.splitlines())
    assert (box["x0"], box["x1"]) == (17.5, 20.5)
    assert f"There are {young}." in chosen.text


def test_a_bad_address_gets_a_message_or_a_404(as_owner, submit, dataset, drain):
    page = submit().get_absolute_url()
    assert "no result yet" in as_owner.get(page, POINT).text
    drain()
    for bad in ("0", "-1", "1.5", "²", "nan", "9" * 5000, "\0", "a\r\nb"):
        for name in ("algorithm", "epsilon", "trial", "query"):
            assert 'role="alert"' in as_owner.get(f"{page}release", POINT | {name: bad}).text
        assert as_owner.get(f"{page}release.csv", POINT | {"trial": bad}).status_code == 404
        assert as_owner.get(dataset.get_absolute_url(), {"like": bad}).status_code == 200
        preview = as_owner.get(f"{dataset.get_absolute_url()}histogram", {"columns": bad})
        assert "No histogram yet" in preview.text
    assert as_owner.get(f"/experiments/{10**30}/").status_code == 404


@pytest.mark.slow
@pytest.mark.parametrize(
    ("content", "columns"),
    [
        pytest.param(b"a,b\n3,4\n", "a", id="one row"),
        pytest.param(b"a,b\n2.5,1\n2.5,7\n2.5,4\n", "a", id="constant"),
        pytest.param(b"a,b\n2.5,1\n2.5,7\n2.5,4\n", "a,b", id="constant in 2D"),
        pytest.param(b"a,b\n-1e300,1\n1e300,7\n0,4\n", "a", id="huge values"),
        pytest.param(npy(np.zeros(8)), None, id="no records"),
        pytest.param(npy(np.zeros((1, 300))), None, id="no records in 2D"),
    ],
)
def test_odd_data_and_one_trial_give_valid_figures(
    as_owner, store, submit, drain, content, columns
):
    dataset = store(content)
    page = submit(on=dataset, columns=columns, trials=1).get_absolute_url()
    drain()
    chosen = dict(zip(["columns", "second_column"], (columns or "").split(","), strict=False))
    drawn = figures(as_owner.get(page, POINT | {"query": 1}))
    drawn |= figures(as_owner.get(f"{dataset.get_absolute_url()}histogram", chosen))
    assert set(drawn) >= {"frontier", "truth", "errors", "counts"}
    for figure in drawn.values():
        assert go.Figure(figure).data
    assert csv_rows(as_owner.get(f"{page}release.csv", POINT))
    for path in ("/", dataset.get_absolute_url()):
        assert as_owner.get(path).status_code == 200


def test_hostile_names_stay_text(as_owner, store, submit, drain):
    name = "</script><img id=injected>"
    dataset = store(f"{name},b\n1,{name}\n2,x\n5,y\n".encode(), "<img id=injected>.csv")
    page = submit(on=dataset, columns=name).get_absolute_url()
    drain()
    results = as_owner.get(page, POINT | {"query": 1})
    for response in (results, as_owner.get("/"), as_owner.get(dataset.get_absolute_url())):
        assert name in parse(response).text
        assert not parse(response).select("#injected")
    assert "<" not in figures(results)["truth"]["layout"]["xaxis"]["title"]["text"]
