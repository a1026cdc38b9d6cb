"""What is chosen for a labelled table is what runs, and what every way back repeats."""

import json
import shlex

import pytest
from click.testing import CliRunner

from dpcomp.accounts.access import issue_token
from dpcomp.bundled.table_examples import table_examples
from dpcomp.catalog.uploads import store_table_example
from dpcomp.cli import task_command
from dpcomp.cli.main import main
from dpcomp.experiments.models import Experiment, load_problem
from dpcomp.planning.bundles import open_bundle
from tests.dashboard.support import errors, parse
from tests.tasks.labelled.test_pages import untouched

pytestmark = pytest.mark.django_db

BOUNDS = {"numeric_bounds": {"height": {"min": -5, "max": 12}}}
QUICK = {"ensembles": {"epsilons": "1", "trials": "1"}, "resampling": {"sites": "1", "trials": "1"}}


@pytest.fixture
def send(as_owner):
    def send(dataset, query, **changes):
        address = dataset.get_absolute_url()
        return as_owner.post(
            f"{address}evaluate", untouched(as_owner.get(address, query)) | changes
        )

    return send


@pytest.fixture
def evaluate(send):
    def evaluate(dataset, task, **changes):
        page = send(dataset, {"task": task}, **QUICK[task] | changes).url
        return Experiment.objects.get(pk=page.split("/")[-2])

    return evaluate


@pytest.fixture
def by_api(client, owner):
    def by_api(dataset, **fields):
        headers = {"Authorization": f"Bearer {issue_token(owner)}"}
        address = f"/api/v1/datasets/{dataset.pk}/experiments"
        answer = client.post(address, {"trials": 1, **fields}, headers=headers).json()
        return Experiment.objects.get(pk=answer["experiment"])

    return by_api


@pytest.fixture
def check_ways_back(as_owner, send, tmp_path, monkeypatch):
    """Its form, its command and its bundle must each ask for the experiment's own settings."""
    monkeypatch.chdir(tmp_path)

    def check(experiment):
        dataset, page = experiment.dataset, experiment.get_absolute_url()
        assert send(dataset, {"like": experiment.pk}).url == page

        shown, plans = parse(as_owner.get(page)), []
        if not dataset.example:
            (tmp_path / dataset.source).write_bytes(dataset.file.content)
        if link := shown.find("a", string="taxonomy.json"):
            (tmp_path / link.text).write_bytes(as_owner.get(link["href"]).content)
        rows = [{"unranked": None}]  # A command without any result fails.
        monkeypatch.setattr(
            task_command, "run_with_bar", lambda plan, _: plans.append(plan) or rows
        )
        words = shlex.split(shown.select_one("pre code").text)[1:]
        printed = CliRunner().invoke(main, [*words, "--format=json"])
        assert printed.exit_code == 0, printed.output
        assert "is read as a list" not in printed.output

        (tmp_path / "bundle.zip").write_bytes(as_owner.get(f"{page}bundle.zip").content)
        plans.append(open_bundle(tmp_path / "bundle.zip").plan(None, {}).plan)
        stored = list(experiment.entries.order_by("pk").values_list("setting__key", flat=True))
        assert [[each.key for _, each in plan.settings()] for plan in plans] == [stored] * 2

    return check


def example(name):
    return store_table_example(table_examples()[name])


@pytest.mark.slow
def test_an_emptied_taxonomy_box_runs_without_the_examples(evaluate, by_api, check_ways_back):
    def inner_nodes(experiment):
        trees = [each["tree"] for each in experiment.details["features"] if each["tree"]]
        return max(len(nodes) for _, nodes in trees)

    adult = example("adult-marital")
    flat, own = evaluate(adult, "ensembles", taxonomy=" "), evaluate(adult, "ensembles")
    assert inner_nodes(flat) == 1 < inner_nodes(own)
    assert by_api(adult, task="classify", epsilons=1) == own
    assert by_api(adult, task="classify", epsilons=1, taxonomy="None") == flat
    assert not any("taxonomy's key" in note for note in own.notes)
    check_ways_back(flat)


@pytest.mark.slow
@pytest.mark.parametrize("task", QUICK)
def test_no_split_column_sets_the_examples_aside(evaluate, check_ways_back, task):
    shuttle = example("shuttle")
    assert load_problem(evaluate(shuttle, task).problem_id).source.is_test.sum() == 14_500
    unsplit = evaluate(shuttle, task, split="")
    assert load_problem(unsplit.problem_id).source.is_test is None
    check_ways_back(unsplit)


def test_the_commands_taxonomy_is_offered(store, flowers, evaluate, check_ways_back, as_owner):
    dataset = store(flowers, "flowers.csv")
    check_ways_back(evaluate(dataset, "ensembles", taxonomy=json.dumps(BOUNDS)))
    page = evaluate(dataset, "ensembles").get_absolute_url()
    assert "taxonomy.json" not in as_owner.get(page).text
    assert as_owner.get(f"{page}taxonomy.json").status_code == 404


@pytest.mark.slow
@pytest.mark.parametrize(
    "fields",
    [
        {"ignore": "GARDEN, Colour"},
        {"ignore": "Height,Width", "split": "PART"},
        {"ignore": "height,,width"},
        {"features": "height,,WIDTH,height,width"},
        {"code": "dense,1-1", "learner": "tree,svm", "schemes": "noens,clientens"},
        {"size": "100,200", "epsilons": "1,5"},
        {"taxonomy": json.dumps(BOUNDS, indent=1) + "\n"},
        {"task": "kde", "ignore": "Colour,PART", "site_column": "Garden", "learners": "nb,knn"},
    ],
    ids=str,
)
def test_what_came_through_the_api_is_repeated(store, flowers, by_api, check_ways_back, fields):
    header, *lines = flowers.decode().splitlines()
    lines = [f"{line},{n % 7},{'train' if n % 4 else 'test'}" for n, line in enumerate(lines)]
    dataset = store("\n".join([f'{header},"height,width",part', *lines]).encode(), "flowers.csv")
    check_ways_back(by_api(dataset, target="KIND", **fields))


@pytest.mark.slow
@pytest.mark.parametrize("option", ["ignore", "features"])
@pytest.mark.parametrize("text", ["height", "height,colour", "height,width", "height,,width"])
def test_the_api_lists_columns_as_the_text_that_it_takes(store, flowers, by_api, api, option, text):
    header, *lines = flowers.decode().splitlines()
    lines = [f"{line},{n % 7}" for n, line in enumerate(lines)]
    dataset = store("\n".join([f'{header},"height,width"', *lines]).encode(), "flowers.csv")
    by_api(dataset, target="kind", schemes="noens", epsilons=1, **{option: text})
    (listed,) = api.get("/api/v1/experiments").json()["items"]
    assert listed["options"][option] == text


def test_columns_that_were_stored_as_typed_are_found(store, flowers, evaluate, send):
    dataset = store(flowers, "flowers.csv")
    exact = evaluate(dataset, "resampling", sites="", site_column="garden")
    typed = evaluate(dataset, "resampling")
    typed.options = exact.options | {"ignore": "Colour, GARDEN", "site_column": "Garden"}
    typed.save()
    assert send(dataset, {"like": typed.pk}).url == exact.get_absolute_url()
    typed.options["site_column"] = "gone"
    typed.save()
    assert list(errors(send(dataset, {"like": typed.pk}))) == ["site_column"]


@pytest.mark.parametrize(
    ("task", "field", "text", "advice"),
    [
        ("ensembles", "size", "2,100", "write 2100"),
        ("resampling", "bandwidth", "0,5", "write 0.5"),
        ("ensembles", "taxonomy", '{"categorical": {}, "bounds": {}}', "mean 'numeric_bounds'"),
    ],
)
def test_a_form_asks_where_it_would_have_to_guess(send, task, field, text, advice):
    assert advice in errors(send(example("iris"), {"task": task}, **{field: text}))[field]


def test_a_form_takes_a_possible_decimal_comma_as_a_list_and_says_so(evaluate, as_owner):
    experiment = evaluate(example("iris"), "ensembles", epsilons="1,5")
    assert experiment.options["epsilons"] == [1, 5]
    assert "write 1.5" in as_owner.get(experiment.get_absolute_url()).text


def test_a_bundle_with_a_misspelt_taxonomy_key_still_opens(evaluate, as_owner, tmp_path):
    experiment = evaluate(example("iris"), "ensembles")
    experiment.options["taxonomy"] = '{"categorical": {}, "numeric_bound": {}}'
    experiment.save()
    bundle = as_owner.get(f"{experiment.get_absolute_url()}bundle.zip").content
    (tmp_path / "bundle.zip").write_bytes(bundle)
    notes = open_bundle(tmp_path / "bundle.zip").plan(None, {}).notes
    assert "The taxonomy's key 'numeric_bound' at its top is not used." in notes
