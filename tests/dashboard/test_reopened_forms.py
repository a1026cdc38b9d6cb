"""Every form, reopened and sent unchanged, asks for the same thing."""

import io
import re

import openpyxl
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import transaction
from hypothesis import HealthCheck, Phase, assume, given, settings
from hypothesis import strategies as st

from dpcomp.catalog.models import Dataset
from dpcomp.experiments.models import Advice, Experiment
from tests.dashboard.support import errors, parse, sent

HEADER = ["Age", "pay, net", "day", "count", "Kind", "Garden", "part"]
ROWS = [
    [
        20 + n % 16,
        n % 8,
        f"{n % 12 + 1:02}/{n % 5 + 1:02}/2024",
        n % 3,
        "abc"[n % 3],
        ["north", "south"][n % 2],
        "test" if n % 5 == 0 else "train",
    ]
    for n in range(120)
]


def workbook():
    book, saved = openpyxl.Workbook(), io.BytesIO()
    book.active.title = "Cover"
    for title, rows in (("All", ROWS), ("Some", ROWS[:90])):
        sheet = book.create_sheet(title)
        for row in (HEADER, *rows):
            sheet.append(row)
    book.save(saved)
    return saved.getvalue()


def text(separator):
    return "\n".join(separator.join(map(str, row)) for row in (HEADER, *ROWS)).encode()


def some(**choices):
    """Each option is left out, or takes one of its values."""
    return st.fixed_dictionaries({}, optional={k: st.sampled_from(v) for k, v in choices.items()})


def asking(always, *options):
    return st.tuples(*options).map(
        lambda parts: always | {k: v for x in parts for k, v in x.items()}
    )


BINNING = asking(
    {},
    st.sampled_from(
        [
            {"columns": "age"},
            {"columns": "AGE", "bounds": "10:41", "weight": "COUNT"},
            {"columns": "pay, net", "domain": "4"},
            {"columns": "day", "bounds": "2024-01-01:2024-12-31", "domain": "8"},
            {"columns": "kind,pay, net", "bounds": ",0:9"},
        ]
    ),
    some(
        workload=["Identity", "random:queries=7", "own file", "shared file"],
        algorithms=["identity", "hb,identity", "partition:width=2+4,uniform"],
        scale=["1e3"],
        seed=["7"],
    ),
)
LABELLED = some(
    ignore=["garden,DAY", "pay, net,garden"],
    features=["age,pay, net"],
    split=["PART"],
    seed=["3"],
)
REQUESTS = st.one_of(
    asking({"task": "run", "trials": "2"}, BINNING, some(epsilons=["1e-3, 2", "0.5"])),
    asking(
        {"task": "advice"},
        BINNING,
        st.sampled_from(
            [{"max_error": "1.5%"}, {"max_error": "1,000", "epsilons": "2"}, {"epsilon": "0.3"}]
        ),
        some(public_count=["true"], trials=["500"]),
    ),
    asking(
        {"task": "classify", "target": "kind", "trials": "1", "epsilons": "1"},
        LABELLED,
        some(
            schemes=["NoEns", "noens,clientens"],
            code=["sparse,1-all"],
            zeros=["0.25"],
            classes=["2,3"],
            size=["50,100"],
            taxonomy=['{"numeric_bounds": {"age":\n {"min": 0, "max": 99}}}'],
        ),
    ),
    asking(
        {"task": "kde", "target": "KIND", "trials": "1", "ignore": "garden,part"},
        LABELLED,
        st.sampled_from([{}, {"sites": "2,1"}, {"site_column": "GARDEN"}]),
        some(kernel=["gaussian"], bandwidth=["0.5,2"], learners=["nb,knn"]),
    ),
)
FILES = st.sampled_from(
    [
        ("t.csv", text(";"), {"dates": "dmy"}),
        ("t.csv", text("\t"), {"dates": "Month First", "separator": "\t", "decimal": ","}),
        ("t.csv", text("|"), {"dates": "day-first", "missing": "21, 22", "header_line": "1"}),
    ]
)


def same_work(experiment):
    """The order of a list changes no figure."""
    return {key: experiment.details.get(key) for key in ("axes", "classes", "features")}, {
        (entry.setting.key, experiment.trials) for entry in experiment.entries.select_related()
    }


def same_question(advice):
    return advice.axes, bytes(advice.problem), advice.job


@pytest.fixture
def reopen(as_owner):
    def reopen(page, link):
        address = parse(as_owner.get(page)).find("a", string=link)["href"]
        form = parse(as_owner.get(address)).select_one("form.evaluation")
        response = as_owner.post(form["action"], sent(form))
        assert response.status_code == 302, errors(response)
        return int(re.findall(r"\d+", response.url)[0])

    return reopen


@pytest.fixture
def read_again(as_owner):
    def read_again(dataset):
        form = parse(as_owner.get(f"/datasets/{dataset}/")).select_one("#reread")
        assert as_owner.post(form["action"], sent(form)).status_code == 302

    return read_again


@pytest.mark.slow
@settings(
    max_examples=60,
    deadline=None,
    derandomize=True,
    phases=[Phase.generate],
    suppress_health_check=list(HealthCheck),
)
@given(FILES, REQUESTS)
def test_a_reopened_form_asks_for_the_same(api, reopen, read_again, monkeypatch, file, asked):
    monkeypatch.setattr("dpcomp.tasks.ensembles.plan.sweep_options", lambda *_: {})
    name, content, reading = file
    with transaction.atomic():
        if asked.get("workload", "").endswith("file"):
            listed = SimpleUploadedFile("ranges.csv", b"lo,hi\n0,3\n1,2\n")
            shared = api.post("/api/v1/workloads", {"file": listed, "domain": "4"}).json()
            was_own, asked = asked["workload"] == "own file", asked | {"workload": shared["key"]}
        else:
            was_own = False
        fields = asked | reading | {"file": SimpleUploadedFile(name, content)}
        is_advice = asked["task"] == "advice"
        if is_advice:
            del fields["task"]
        response = api.post("/api/v1/advice" if is_advice else "/api/v1/datasets", fields)
        transaction.set_rollback(response.status_code != 201)
        assume(response.status_code == 201)
        if was_own:
            api.delete(f"/api/v1/workloads/{shared['id']}")

        dataset = Dataset.objects.get()
        read_again(dataset.pk)
        assert Dataset.objects.values_list("summary", "overrides").get() == (
            dataset.summary,
            dataset.overrides,
        )
        if is_advice:
            first = Advice.objects.get()
            second = Advice.objects.get(pk=reopen(first.get_absolute_url(), "Ask another question"))
            assert same_question(second) == same_question(first)
        else:
            first = Experiment.objects.get(lead=None)
            second = Experiment.objects.get(
                pk=reopen(first.get_absolute_url(), "Change the options")
            )
            assert same_work(second) == same_work(first)
        transaction.set_rollback(True)


@pytest.mark.parametrize("sheet", ["3", "some"])
def test_a_sheet_is_read_again_however_it_was_named(as_owner, read_again, sheet):
    as_owner.post("/datasets/", {"file": SimpleUploadedFile("t.xlsx", workbook()), "sheet": sheet})
    read_again(Dataset.objects.get().pk)
    assert Dataset.objects.get().summary["rows"] == 90


def test_another_reading_is_another_experiment_even_with_equal_counts(as_owner, store):
    days = "".join(f"{a:02}/{b:02}/2024\n" for n in range(1, 13) for a, b in [(n, 1)])
    page = store(f"day\n{days}".encode()).get_absolute_url()
    form = {"columns": "day", "algorithms": "identity", "epsilons": "1"}
    units, pages = [], []
    for order in ("day-first", "month-first", "day-first"):
        as_owner.post(f"{page}read", {"dates": order})
        pages.append(as_owner.post(f"{page}evaluate", form).url)
        units.append(as_owner.get(pages[-1]).context["experiment"].details["axes"][0]["unit"])
        explored = as_owner.get(f"{pages[-1]}explore", follow=True).context["view"].focus
        assert explored.axes[0]["unit"] == units[-1]
    assert (units, pages[0]) == (["D", "M", "D"], pages[2])
    assert "read another way" in as_owner.get(page, {"like": pages[1].split("/")[2]}).text


def test_a_choice_that_is_gone_is_refused_and_not_swapped(as_owner, submit, dataset):
    page = dataset.get_absolute_url()
    like = {"like": submit(columns="balance").pk}
    as_owner.post(f"{page}read", {"header_line": "none", "first_data_line": "2"})
    form = parse(as_owner.get(page, like)).select_one("form.evaluation")
    assert form.select_one("[selected]").text == "balance (not available now)"
    assert "not available" in errors(as_owner.post(form["action"], sent(form)))["columns"]
