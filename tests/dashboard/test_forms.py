import csv
import io
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner
from django.core.files.uploadedfile import SimpleUploadedFile

from dpcomp.catalog.models import Dataset, WorkloadFile
from dpcomp.cli.main import main
from dpcomp.experiments.models import Experiment
from dpcomp.tasks.ranges.plan import default_algorithms
from tests.dashboard.support import entered, errors, parse

FORM = {
    **dict.fromkeys(["person", "caps", "delta", "rhos"], ""),
    "columns": "balance",
    "second_column": "",
    "weight": "",
    "bounds": "-6:5",
    "domain": "6",
    "workload": "all-ranges",
    "algorithms": ["hb", "identity"],
    "variants": "partition:width=2",
    "epsilons": "0.25,2",
    "trials": "7",
    "scale": "500",
    "seed": "3",
}
IN_2D = {"second_column": "Age", "bounds": "-6:5,", "domain": "6x4", "variants": ""}
RANGES = b"lo,hi\n0,3\n2,5\n"


@pytest.fixture
def evaluate(as_owner, dataset):
    def evaluate(**changes):
        return as_owner.post(f"{dataset.get_absolute_url()}evaluate", FORM | changes)

    return evaluate


@pytest.fixture
def change_options(as_owner):
    def change_options(page):
        link = parse(as_owner.get(page)).find("a", string="Change the options")
        return entered(as_owner.get(link["href"]))

    return change_options


def ranges_file(content=RANGES, name="ranges.csv"):
    return SimpleUploadedFile(name, content)


def test_an_upload_leads_to_a_form_whose_defaults_work(as_owner, people):
    page = as_owner.post("/datasets/", {"file": SimpleUploadedFile("p.csv", people)}).url
    as_owner.post(f"{page}evaluate", entered(as_owner.get(page)))
    experiment = Experiment.objects.get()
    assert (experiment.options["columns"], experiment.trials) == (["Age"], 25)
    assert experiment.settling
    assert "identity" in experiment.options["algorithms"]
    assert set(experiment.options["algorithms"]) <= set(default_algorithms(1))


@pytest.mark.parametrize(
    ("content", "cause"), [(b"", "empty"), (b"\n\n", "empty"), (b"PK\x03\x04...", "cut short")]
)
def test_an_unreadable_upload_is_refused_beside_its_field(as_owner, content, cause):
    response = as_owner.post("/datasets/", {"file": SimpleUploadedFile("p.csv", content)})
    assert cause in errors(response)["file"]
    assert not Dataset.objects.exists()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("field", "value", "cause"),
    [
        ("weight", "balance", "both"),
        ("second_column", "balance", "twice"),
        ("bounds", "9:1", "reversed"),
        ("domain", "8x8", "1D"),
        ("epsilons", "0", "positive"),
        ("variants", "partition:width=0", "width"),
        ("trials", "99999", "limit"),
    ],
)
def test_a_fault_is_named_beside_its_field_and_the_form_is_kept(evaluate, field, value, cause):
    response = evaluate(**{field: value})
    assert response.status_code == 400
    assert list(errors(response)) == [field]
    assert cause in errors(response)[field]
    assert entered(response) == FORM | {field: value}
    assert not Experiment.objects.exists()


def test_all_faults_show_at_once(evaluate):
    response = evaluate(bounds="9:1", epsilons="0", algorithms=[], variants="")
    assert set(errors(response)) == {"bounds", "epsilons", "algorithms"}


def test_an_unknown_column_is_the_only_fault_shown(evaluate):
    assert list(errors(evaluate(columns="height", variants=""))) == ["columns"]


def test_an_uploaded_workload_survives_a_fault_elsewhere(evaluate, as_owner):
    refused = evaluate(epsilons="0", workload_file=ranges_file())
    page = evaluate(**entered(refused) | {"epsilons": "1"}).url
    assert "2 range queries (ranges.csv)" in as_owner.get(page).text


def test_an_unreadable_workload_is_refused_beside_its_field(evaluate):
    response = evaluate(workload_file=ranges_file(b"a,b\n1,2\n"))
    assert "lo,hi" in errors(response)["workload_file"]
    assert not WorkloadFile.objects.exists()


def test_another_users_workload_cannot_be_chosen(evaluate, outsider):
    theirs = WorkloadFile.objects.create(name="theirs", owner=outsider, content=RANGES)
    assert list(errors(evaluate(workload=theirs.pk))) == ["workload"]


@pytest.mark.parametrize("changes", [{}, IN_2D])
def test_change_the_options_refills_the_form(evaluate, change_options, changes):
    page = evaluate(**changes).url
    refilled = change_options(page)
    assert refilled | {"algorithms": FORM["algorithms"]} == FORM | changes
    assert evaluate(**refilled).url == page


def test_change_the_options_finds_the_workload_among_newer_namesakes(
    evaluate, change_options, owner
):
    pages = [evaluate().url, evaluate(workload_file=ranges_file()).url]
    for name in ["ranges.csv", "all-ranges"] * 15:
        WorkloadFile.objects.create(name=name, owner=owner, content=b"lo,hi\n1,1\n")
    assert [evaluate(**change_options(page)).url for page in pages] == pages


@pytest.mark.parametrize(
    ("changes", "workload"), [({}, None), (IN_2D, None), ({}, "my ranges.csv"), ({}, "prefix")]
)
def test_the_command_shown_gives_the_pages_figures(
    evaluate, as_owner, drain, people, tmp_path, monkeypatch, changes, workload
):
    monkeypatch.chdir(tmp_path)
    Path("people.csv").write_bytes(people)
    if workload:
        Path(workload).write_bytes(RANGES)
        changes = {"workload_file": ranges_file(name=workload)}
    page = evaluate(**changes).url
    drain()
    _, *words = shlex.split(parse(as_owner.get(page)).select_one("pre code").text)
    printed = CliRunner().invoke(main, [*words, "--format", "csv"]).stdout
    on_site, by_command = (
        [row | {"cpu_seconds": None} for row in csv.DictReader(io.StringIO(text))]
        for text in (as_owner.get(f"{page}results.csv").text, printed)
    )
    assert on_site == by_command != []


def test_the_preview_offers_tighter_bounds_or_names_the_fault(as_owner, store):
    incomes = "\n".join(map(str, ["income", *range(1, 99_900, 100), 9_876_543]))
    path = f"{store(incomes.encode()).get_absolute_url()}histogram"
    preview = as_owner.get(path, {"columns": "income"})
    assert "not private" in preview.text
    assert parse(preview).select("[data-bounds]")
    assert "reversed" in as_owner.get(path, {"columns": "income", "bounds": "9:1"}).text
