"""Each figure of a labelled dashboard stands under words that are true of it."""

import io

import pandas as pd
import pytest
from click.testing import CliRunner

from dpcomp.bench.task import title_of
from dpcomp.bundled.table_examples import table_examples
from dpcomp.catalog.uploads import store_table_example
from dpcomp.cli.main import main
from dpcomp.experiments.submit import submit_run
from dpcomp.tasks.ensembles.problem import EnsembleProblem
from tests.dashboard.support import figures, parse
from tests.tasks.labelled.planned import planned

pytestmark = pytest.mark.django_db


@pytest.fixture
def finished(client, drain):
    """The page, its results and its card on the home page."""

    def finished(name, *args, **given):
        dataset = store_table_example(table_examples()[name])
        page = submit_run(planned(name, *args, **given), dataset, None).get_absolute_url()
        client.get(page)
        drain()
        rows = pd.read_csv(io.StringIO(client.get(f"{page}results.csv").text))
        return client.get(page), rows, text(parse(client.get("/")).select_one(".card"))

    return finished


def text(element):
    return " ".join(element.text.split())


@pytest.mark.slow
@pytest.mark.parametrize(
    ("option", "values", "facts", "extents"),
    [
        ("classes", [6, 2], "146 or 214 records · 2 or 6 classes", [(214, 6, 9), (146, 2, 9)]),
        ("attributes", [2, 9], "6 classes · 2 or 9 features", [(214, 6, 2), (214, 6, 9)]),
        ("size", [60, 200], "60 or 200 records · 6 classes", [(60, 6, 9), (200, 6, 9)]),
    ],
)
def test_each_size_of_table_has_its_own_ranking_and_baselines(
    finished, option, values, facts, extents
):
    response, rows, card = finished("glass", epsilons=[1, 10], trials=2, **{option: values})
    page, drawn = parse(response), figures(response)["by-epsilon"]["data"]
    assert facts in text(page.select_one(".facts"))
    baselines = [trace["y"] for trace in drawn if trace["name"] == "Non-private tree"]
    for heading, value, extent, line in zip(
        page.select("#contests h3"), values, extents, baselines, strict=True
    ):
        own = rows[rows[option] == value]
        best = own.groupby("epsilon").accuracy_mean.max()
        assert text(heading) == "On {} records, {} classes, {} features".format(*extent)
        assert f"a tree reaches {own.nonprivate.max():.1%}" in text(heading.find_next("p"))
        cells = heading.find_next("table").select("td.wraps")
        assert [cell.contents[0] for cell in cells] == [f"{each:.1%}" for each in best]
        assert line == pytest.approx([own.nonprivate.max()] * 2)
    first = rows[(rows[option] == values[0]) & (rows.epsilon == 1)]
    assert "{} records · {} classes".format(*extents[0]) in card
    assert f"{first.accuracy_mean.max():.1%} accurate" in card


@pytest.mark.parametrize(
    ("name", "given"),
    [
        ("glass", {"classes": 2, "size": [100, 200]}),
        ("ecoli", {"classes": [3, 8], "attributes": 4}),
        ("p1", {"classes": 9, "size": 101}),
        ("p1", {"ignore": "x1", "classes": 3}),
    ],
)
def test_the_stated_size_is_that_of_the_records_which_trials_meet(name, given):
    run = planned(name, epsilons=1, schemes="noens", **given)
    for _, setting in run.plan.settings():
        assert isinstance(setting.posed, EnsembleProblem)
        train, test = setting.posed.split(0, 0)
        met = len(train) + len(test), train.classes, len(train.attributes)
        assert tuple(vars(run.table.under(setting.conditions)).values()) == met
        assert f"{met[0]:,}" in run.headline


def test_the_sweeps_and_the_grid_say_what_they_hold(finished):
    asked = {"classes": [3, 6], "learner": "tree,svm", "epsilons": 1, "trials": 1}
    page = parse(finished("glass", with_companions=True, **asked)[0])
    assert "On 175 records, 3 classes, 9 features." in text(page)
    assert text(page.select_one("#by-code + p")).startswith(
        "1 trial with DiffGen, 7 specialisations, decision tree, exponential decoding."
    )
    assert text(page.select_one("#grid tbody td")).endswith("175 records")


def test_the_winning_scheme_is_named_with_its_options(finished):
    asked = {"learner": "svm,tree", "code": "1-1,1-all", "schemes": "clientens,curatorens"}
    response, rows, card = finished("iris", epsilons=1, trials=2, **asked)
    best = rows.loc[rows.accuracy_mean.idxmax()]
    options = f"{title_of(best.learner)}, {title_of(best.code)} code"
    cell = text(parse(response).select_one("#contests td"))
    assert cell.startswith(f"{title_of(best.scheme)} {options}")
    assert f"({options}) is {best.accuracy_mean:.1%} accurate" in card


def test_the_kde_headline_names_its_kernel_and_bandwidth(finished):
    asked = {"kernel": "gaussian,epanechnikov", "bandwidth": [20, 0.5], "learners": "knn,nb"}
    response, rows, card = finished("iris", "resampling", sites=2, trials=2, **asked)
    best = rows.loc[rows.error_resampled.idxmin()]
    options = f"({title_of(best.learner)}, {title_of(best.kernel)} kernel, bandwidth × 0.5)"
    headline = text(parse(response).select_one("#headline"))
    assert f"{options} is wrong {best.error_resampled:.1%}" in headline
    assert options in card
    lines = figures(response)["pooling"]["data"]
    assert sum(line["line"]["dash"] == "dot" for line in lines) == 2


def test_the_terminal_groups_by_size_and_has_another_word_for_delta():
    command = "classify glass --classes 6,2 --epsilons 1 --trials 1 --schemes clientens,curatorens"
    header, *groups = CliRunner().invoke(main, command).stdout.strip().split("\n\n")
    assert "tables per record" in header
    assert "delta" not in header
    cells = [[line.split() for line in group.splitlines()] for group in groups]
    assert [[(*line[:2], line[10]) for line in group] for group in cells] == [
        [("2", "146", "1"), ("2", "146", "1")],
        [("6", "214", "1"), ("6", "214", "5")],
    ]
