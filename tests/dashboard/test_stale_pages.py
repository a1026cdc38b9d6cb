"""A second click, a page that is out of date, and a thing that is deleted meanwhile."""

import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection

from dpcomp.accounts.access import user_of_token
from dpcomp.accounts.models import ApiToken
from dpcomp.catalog.models import Dataset, SharedWorkload, WorkloadFile
from dpcomp.dashboard.pages import tabs_for
from dpcomp.experiments.models import Advice, Experiment
from dpcomp.experiments.submit import delete_dataset
from tests.dashboard.support import parse, sent
from tests.visibility import routes

SMALL = {"columns": "Age", "algorithms": "identity", "epsilons": "1", "trials": "2"}
ADVICE = {"task": "advice", "columns": "Age", "epsilon": "1"}
FROM_HTMX = {"HX-Request": "true", "Referer": "http://testserver/explore/?data=1"}


def ranges():
    return SimpleUploadedFile("ranges.csv", b"lo,hi\n0,3\n")


def test_a_form_that_is_sent_twice_makes_one_thing(as_owner, people):
    design = sent(parse(as_owner.get("/library/design")).select_one("#design"))

    def twice(path, fields):
        first, second = (as_owner.post(path, fields()).url for _ in range(2))
        assert first == second
        return first

    page = twice("/datasets/", lambda: {"file": SimpleUploadedFile("p.csv", people)})
    twice(f"{page}evaluate", lambda: SMALL | {"workload_file": ranges()})
    twice(f"{page}evaluate", lambda: ADVICE | {"workload_file": ranges()})
    twice("/library/design", lambda: design | {"domain": "8"})
    twice("/workloads/share", lambda: {"kind": "file", "file-file": ranges(), "file-domain": "8"})
    models = (Dataset, Experiment, Advice, SharedWorkload, WorkloadFile)
    assert [model.objects.count() for model in models] == [2, 2, 1, 1, 2]
    other = as_owner.post("/datasets/", {"file": SimpleUploadedFile("p.csv", people[:-2] + b"0\n")})
    assert other.url != page


def test_a_reload_shows_the_same_token_and_never_revives_one(as_owner):
    def fresh():
        return sent(parse(as_owner.get("/accounts/")).select_one("form[action='/accounts/']"))

    def tokens(form):
        return re.findall(r"dpcomp_[\w-]{40,}", as_owner.post("/accounts/", form).text)

    form = fresh()
    (token,) = tokens(form)
    assert (tokens(form), ApiToken.objects.count()) == ([token], 1)
    assert form["ticket"] not in str(dict(as_owner.session))
    ApiToken.objects.get().delete()
    assert (tokens(form), user_of_token(token)) == ([], None)
    assert tokens(fresh()) not in ([], [token])


def test_removing_twice_is_removing_once(as_owner, api, dataset, enter, submit):
    shared = api.post("/api/v1/workloads", {"generator": "random:queries=3"}).json()
    experiment, program = submit().get_absolute_url(), enter().get_absolute_url()
    paths = [
        f"{as_owner.post(f'/datasets/{dataset.pk}/evaluate', ADVICE).url}delete",
        *(experiment + action for action in ("cancel", "unpublish")),
        *(program + action for action in ("withdraw", "publish")),
        f"/workloads/{shared['id']}/remove",
        f"/accounts/tokens/{ApiToken.objects.get().pk}/revoke",
        f"/datasets/{dataset.pk}/delete",
    ]
    for path in paths:
        first, second = (as_owner.post(path, follow=True) for _ in range(2))
        assert (path, first.status_code, second.status_code) == (path, 200, 200)
        assert first.redirect_chain == second.redirect_chain


def test_an_ended_session_never_puts_the_sign_in_page_inside_another(client, dataset):
    for ask, path in ((client.post, "/explore/queue"), (client.get, "/advice/1/progress")):
        response = ask(path, headers=FROM_HTMX)
        assert (response.status_code, response["HX-Retarget"]) == (401, "#alert")
        assert parse(response).a["href"] == "/accounts/sign-in/?next=/explore/%3Fdata%3D1"
    whole = client.post("/accounts/tokens/1/revoke", headers={"Referer": "http://x/accounts/"})
    assert whole.url == "/accounts/sign-in/?next=/accounts/"


def test_a_page_stops_polling_what_is_gone(submit, client, dataset):
    path = f"{submit().get_absolute_url()}progress"
    delete_dataset(dataset)
    response = client.get(path, headers=FROM_HTMX)
    assert (response.status_code, "deleted or private" in response.text) == (286, True)


def test_no_refusal_is_a_bare_page(as_owner, submit):
    submit()
    for path in routes.paths():
        if not path.startswith(("/api/", "/admin/")):
            response = as_owner.get(path)
            assert response.status_code < 400 or parse(response).select_one("main h1"), path


@pytest.mark.parametrize(("action", "fields"), [("evaluate", {}), ("read", {"encoding": "x"})])
def test_the_tabs_of_a_refused_form_lead_to_their_tasks(as_owner, dataset, action, fields):
    refused = as_owner.post(f"/datasets/{dataset.pk}/{action}", fields)
    assert refused.status_code == 400
    pages = [as_owner.get(tab["href"]) for tab in parse(refused).select(".tabs a")]
    tasks = [page.context["form"].tab_name for page in pages]
    assert tasks == list(tabs_for(dataset))
    assert {"advice", "ranges", "ensembles", "resampling"} < {*tasks}


@pytest.mark.slow
def test_a_form_may_tick_over_a_thousand_columns(as_owner, store):
    lines = [["height", *(f"q{n}" for n in range(1100)), "kind"]]
    lines += [
        [str(n % 9 + 0.5), *["yes", "no"][n % 2 :][:1] * 1100, "ab"[n % 2]] for n in range(40)
    ]
    page = store("\n".join(map(",".join, lines)).encode()).get_absolute_url()
    form = sent(parse(as_owner.get(page, {"task": "resampling"})).select_one("form.evaluation"))
    assert len(form["ignore"]) == 1100
    assert as_owner.post(f"{page}evaluate", form).status_code == 302


@pytest.mark.slow
@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize(
    "path",
    ["/", "/explore/", "/findings/", "{experiment}", "{experiment}explore", "{dataset}evaluate"],
)
def test_a_delete_between_any_two_queries_breaks_no_request(store, submit, drain, as_owner, path):
    submit(on=store(b"age\n1\n2\n", "stays.csv"), trials=1)

    def answer_with_delete_before(query):
        dataset, queries = store(), 0
        experiment = submit(on=dataset, trials=1, epsilons="1")
        drain()

        def interfere(execute, sql, *rest):
            nonlocal queries
            # Inside a transaction the delete would have to wait, which the system tests cover.
            if not connection.in_atomic_block and (queries := queries + 1) == query:
                delete_dataset(Dataset.objects.get(pk=dataset.pk))
            return execute(sql, *rest)

        address = path.format(
            dataset=dataset.get_absolute_url(), experiment=experiment.get_absolute_url()
        )
        with connection.execute_wrapper(interfere):
            response = (
                as_owner.post(address, SMALL) if "evaluate" in path else as_owner.get(address)
            )
        assert response.status_code in ((200, 302, 404) if "{" in path else (200,)), query
        return queries >= query

    query = 1
    while answer_with_delete_before(query):
        query += 1
    assert query > 3
