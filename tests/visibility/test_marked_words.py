"""Marked words go in wherever a user's text can, and only published ones may come out.

A word that starts with `shown` is published, `kept` is private, and `gone` is shown to nobody.
"""

import io
import json
import re
from collections import defaultdict

import numpy as np
import openpyxl
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from dpcomp.accounts.access import issue_token
from dpcomp.bundled import examples
from dpcomp.catalog.uploads import store_example
from dpcomp.export import npy_bytes
from dpcomp.tasks.ensembles import sweeps as ensemble_sweeps
from dpcomp.tasks.ranges.explorer import survey
from tests.dashboard.support import parse, sent
from tests.programs.support import python
from tests.visibility import routes

MARK = re.compile(r"(?:shown|kept|gone)_[a-z]+")
SMALL = {"algorithms": "identity", "epsilons": "1", "trials": "1"}
CLASSIFY = {"task": "classify", "schemes": "noens", "epsilons": "1", "trials": "1"}
KDE = {"task": "kde", "sites": "1", "learners": "nb", "trials": "1"}


def rows(seen, hidden):
    """A table with a title and a footnote. `seen` marks what an experiment on it shows."""
    odd = {3: f"{hidden}_cell", 5: f"{hidden}_marker"}
    header = ["age", f"{seen}_column", "kind", "ward"]
    records = [
        [odd.get(n, 20 + n % 16), n % 7, f"{seen}_class" if n % 2 else "b", f"{hidden}_ward{n % 2}"]
        for n in range(60)
    ]
    return [[f"{hidden}_title"], [], header, *records, [], [f"Source: {hidden}_footnote"]]


def as_csv(name, table):
    return SimpleUploadedFile(name, "\n".join(",".join(map(str, row)) for row in table).encode())


def as_workbook(name, table, sheet):
    workbook, saved = openpyxl.Workbook(), io.BytesIO()
    workbook.active.title = sheet
    workbook.create_sheet("kept_othersheet")
    for row in table:
        workbook.active.append(row)
    workbook.save(saved)
    return SimpleUploadedFile(name, saved.getvalue())


def ranges(name):
    return SimpleUploadedFile(name, b"lo,hi\n0,3\n2,15\n")


def program(state):
    declared = {
        "summary": f"{state}_summary",
        "citation": f"{state}_citation",
        "parameters": {f"{state}_parameter": 1},
    }
    top = f"# {state}_code\nMANIFEST = {declared}\nprint('{state}_log')"
    return python("return x[1:]", top, f"x, workload, epsilon, rng, {state}_parameter")


@pytest.fixture
def planted(api, as_owner, drain, sandbox, monkeypatch):
    monkeypatch.setattr(
        "dpcomp.tasks.ranges.explorer.choices.default_algorithms", lambda _: ["identity", "uniform"]
    )
    monkeypatch.setattr(survey, "SWEPT_EXAMPLES", ())
    monkeypatch.setattr(ensemble_sweeps, "_SPECIALIZATIONS", ())

    def call(path, **fields):
        response = api.post(f"/api/v1/{path}", fields)
        assert response.status_code < 300, response.text
        return response.json()

    def through_form(page, **changes):
        form = parse(as_owner.get(page)).select_one("form.evaluation")
        response = as_owner.post(form["action"], sent(form) | changes)
        assert response.status_code == 302, response.text
        return response.url

    def evaluate(dataset, visibility, **options):
        return call(f"datasets/{dataset}/experiments", visibility=visibility, **options)

    def evaluate_all(dataset, visibility, state):
        tree = {"name": f"{state}_node", "children": [{"name": f"{state}_class"}, {"name": "b"}]}
        taxonomy = json.dumps({"categorical": {"kind": tree}})
        labelled = {"target": "kind", "ignore": "ward"}
        evaluate(dataset, visibility, **SMALL, columns="kind")
        evaluate(dataset, visibility, **CLASSIFY, **labelled, taxonomy=taxonomy)
        evaluate(dataset, visibility, **KDE, **labelled)

    # A published table, with a private experiment on a further column.
    file = as_workbook("shown_file.xlsx", rows("shown", "kept"), "kept_sheet")
    reading = {"sheet": "kept_sheet", "missing": "kept_marker"}
    public = call("datasets", file=file, columns="age", **SMALL, **reading)["id"]
    evaluate_all(public, "public", "shown")
    through_form(f"/datasets/{public}/", columns="ward", **SMALL)

    # A table that was never published, and one that is private again.
    page = as_owner.post("/datasets/", {"file": as_csv("kept_file.csv", rows("kept", "kept"))}).url
    through_form(page, workload_file=ranges("kept_ranges.csv"), **SMALL)
    evaluate_all(int(page.split("/")[2]), "", "kept")
    back = call(
        "datasets", file=as_csv("kept_again.csv", rows("kept", "kept")), columns="age", **SMALL
    )
    as_owner.post(f"/datasets/{back['id']}/unpublish")

    counts = SimpleUploadedFile("kept_counts.npy", npy_bytes(np.arange(16)))
    call("datasets", file=counts, visibility="private", **SMALL)
    call(
        "advice",
        file=as_csv("kept_asked.csv", rows("kept", "kept")),
        columns="age",
        epsilon="1",
        algorithms="identity",
    )
    design = sent(parse(as_owner.get("/library/design")).select_one("#design"))
    designed = as_owner.post("/library/design", design | {"name": "kept_design", "domain": "4"})
    as_owner.post(f"{designed.url}cancel")

    # Private work on a public example, with files of one's own.
    example = store_example(examples()["flight-delays"]).get_absolute_url()
    through_form(example, domain="16", workload_file=ranges("kept_onexample.csv"), **SMALL)
    asked = {"domain": "16", "epsilon": "1", "algorithms": "identity"}
    through_form(f"{example}?task=advice", workload_file=ranges("kept_question.csv"), **asked)

    call("workloads", name="shown_workload", file=ranges("gone_sharedfile.csv"), domain="16")
    taken_back = [
        call("workloads", name="gone_workload", file=ranges("kept_unshared.csv"), domain="16"),
        call("workloads", name="gone_generator", generator="random:queries=3"),
    ]
    as_owner.post("/accounts/", {"name": "kept_token"})
    call("algorithms", file=SimpleUploadedFile("shown_program.py", program("shown")))
    call("algorithms", file=SimpleUploadedFile("kept_program.py", program("kept")), draft=True)
    withdrawn = call("algorithms", file=SimpleUploadedFile("shown_name.py", program("gone")))

    survey.survey()
    drain()
    api.delete(f"/api/v1/algorithms/{withdrawn['id']}")
    for workload in taken_back:
        as_owner.post(f"/workloads/{workload['id']}/remove")


def marks_seen_by(user):
    """Each marked word, with the addresses that showed it."""
    client, found = Client(), defaultdict(list)
    if user:
        client = Client(headers={"Authorization": f"Bearer {issue_token(user)}"})
        client.force_login(user)

    def visit(ask, path, query=None):
        response = ask(path, query_params=query)
        assert response.status_code < 500, (path, query)
        for word in set(MARK.findall(routes.text_of(response))):
            found[word].append((path, query))
        return response.status_code

    for path in routes.paths():
        if visit(client.get, path) not in (302, 405):
            for query in routes.queries(path):
                visit(client.get, path, query)
    return client, visit, found


@pytest.mark.slow
def test_others_see_what_was_published_and_nothing_else(planted, owner, outsider):
    *_, own = marks_seen_by(owner)
    published = {f"shown_{x}" for x in ("file", "column", "class", "node", "workload", "name")}
    published |= {
        f"shown_{x}" for x in ("program", "summary", "citation", "parameter", "code", "log")
    }
    private = ["title", "footnote", "cell", "marker", "sheet", "othersheet", "ward", "column"]
    private += ["class", "node", "file", "again", "counts", "asked", "design", "ranges", "token"]
    private += ["onexample", "question", "unshared", "program", "summary", "citation"]
    private += ["parameter", "code", "log"]
    # The walk does reach every word, for whoever may see it.
    assert set(own) == published | {f"kept_{word}" for word in private}

    for other in (None, outsider):
        client, visit, found = marks_seen_by(other)
        for path in routes.paths():
            if "sign-out" not in path:
                visit(client.post, path)
        assert {word: places[:3] for word, places in found.items() if word not in published} == {}
        assert set(found) == published
