"""Both tasks get the shared features, with the figures that their commands give."""

import shlex

import pytest
from click.testing import CliRunner

import dpcomp
from dpcomp.bundled.table_examples import table_examples
from dpcomp.cli.main import main
from dpcomp.experiments.models import Experiment
from dpcomp.export import figure_text, npy_bytes
from tests.dashboard.support import figures, parse, sent, submitted
from tests.releasing.support import visits

BORDERS, VISITS = table_examples()["country-borders"].csv(), visits().to_csv(index=False).encode()
CASES = {
    "degrees": ("graph", BORDERS, {}, {"degrees", "shares"}),
    "stars": ("graph", BORDERS, {"statistic": "stars", "k": "3", "neighbours": "node"}, {"counts"}),
    "totals": ("stream", VISITS, {"rhos": "0.5"}, {"curve", "errors"}),
    "people": ("stream", VISITS, {"person": "patient", "window": "3"}, {"curve", "errors"}),
    "counts": (
        "stream",
        npy_bytes(visits()["age"].to_numpy()),
        {"steps": "20"},
        {"curve", "errors"},
    ),
}


@pytest.mark.parametrize(("task", "content", "given", "pictures"), CASES.values(), ids=CASES)
def test_from_the_form_to_a_release_the_explorer_and_a_bundle(
    store, as_owner, client, drain, tmp_path, monkeypatch, task, content, given, pictures
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "data").write_bytes(content)
    page = submitted(as_owner, dataset := store(content, "data"), task, trials="25", **given)
    assert "frontier" in figures(as_owner.get(page))
    drain()
    shown, rows = parse(as_owner.get(page)), getattr(dpcomp, task)("data", trials=25, **given)
    score = rows.query("standing == 'best'")["error_mean" if task == "graph" else "rms_error"]
    assert all(figure_text(each) in shown.select_one("#contests").text for each in score)
    assert ("Times as much" if task == "graph" else "Price") in shown.text
    assert as_owner.get(f"{page}progress").status_code == 200

    release = as_owner.get(
        f"{page}release?{shown.select_one('#lines-title')['data-first-release']}"
    )
    assert {*figures(release)} == pictures and "A simulation" in release.text
    assert as_owner.get("/explore/", {"task": task}).context["scene"].rows()
    assert "At " in parse(as_owner.get("/")).select_one(".card").text
    assert client.get(page).status_code == 404

    like = {"like": Experiment.objects.get(lead=None).pk}
    form = parse(as_owner.get(dataset.get_absolute_url(), like)).select_one("form.evaluation")
    assert as_owner.post(form["action"], sent(form)).url == page
    repeated = CliRunner().invoke(main, shlex.split(shown.select_one("pre").text)[1:])
    assert all(figure_text(each) in repeated.stdout for each in score)
    (tmp_path / "b.zip").write_bytes(as_owner.get(f"{page}bundle.zip").getvalue())
    replayed = CliRunner().invoke(main, "replay b.zip")
    assert replayed.exit_code == 0, replayed.output
