"""What users do, on PostgreSQL and Redis, where requests really overlap."""

import re
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
import requests

from tests.programs.support import python
from tests.system import database, jobs
from tests.system.processes import PATIENCE_SECONDS

SMALL = {"columns": "age", "domain": "16", "algorithms": "identity", "epsilons": "1", "trials": "5"}


@pytest.fixture(scope="module")
def site(deploy):
    variables = {"DPCOMP_SECRET_KEY": "for tests", "DPCOMP_RATE_LIMITS": "uploads=0,compute=0"}
    with deploy("cluster", **variables) as deployment, deployment.serve_on_demand() as site:
        yield site


def status(site, method, path, *, as_owner=False, **options):
    session = requests.Session()
    session.trust_env = False
    if as_owner:
        session.cookies.update(site.owner.cookies)
        session.headers["X-CSRFToken"] = session.cookies["dpcomp_csrf"]
    options |= {"timeout": PATIENCE_SECONDS, "allow_redirects": False}
    return session.request(method, site.url + path, **options).status_code


def upload(site, table, name):
    return site.post_form("/datasets/", {}, files={"file": (name, table.read_bytes())})


def until(site, what, path, is_ready):
    site.daemon.wait_for(what, lambda: is_ready(site.get_own(path).json()), pause=0.3)
    return site.get_own(path).json()


def has_ended(state):
    return state["status"] not in ("queued", "running")


def test_an_upload_is_private_then_public_then_private(site, table):
    dataset = upload(site, table, "once.csv.gz")
    page = site.post_form(f"{dataset}evaluate", SMALL)
    state = until(site, "the experiment ends", f"/api/v1{page.rstrip('/')}", has_ended)
    assert jobs.figures(state["results"]) == jobs.expected(table, SMALL)
    for action, answer in (("unpublish", 404), ("publish", 200), ("unpublish", 404)):
        site.post_form(page + action, {})
        assert [status(site, "GET", each) for each in (dataset, page)] == [answer] * 2


def test_advice_with_a_file_of_ranges_is_answered_and_can_be_asked_again(site, table):
    dataset = upload(site, table, "asked.csv.gz")
    form = SMALL | {"task": "advice", "max_error": "5", "epsilons": "", "trials": ""}
    files = {"workload_file": ("two.csv", b"lo,hi\n0,0\n5,5\n")}
    page = site.post_form(f"{dataset}evaluate", form, files=files)
    headers = {"Authorization": f"Bearer {site.token}"}
    path = f"/api/v1{page.rstrip('/')}"
    site.daemon.wait_for(
        "it is answered", lambda: has_ended(site.get(path, headers=headers).json())
    )
    assert site.get(path, headers=headers).json()["answer"]["reachable"]
    reopened = site.get_own(dataset, params={"task": "advice", "like": page.split("/")[2]}).text
    assert " selected>Your file two.csv<" in reopened
    assert status(site, "GET", page) == 302


def test_the_explorer_computes_what_a_private_view_lacks(site, table):
    page = site.post_form(f"{upload(site, table, 'explored.csv.gz')}evaluate", SMALL)
    query = site.get_own(f"{page}explore").url.partition("?")[2]
    query += "&shapes=" + re.search(r"data=(\d+)", query)[1]
    assert site.post(f"/api/v1/explorer/compute?{query}")["awaited"] > 0
    view = until(site, "the view is full", f"/api/v1/explorer?{query}", lambda x: not x["awaited"])
    signal = [row for row in view["results"] if row["figure"] == "signal"]
    assert (view["missing"], len(signal), {row["trials"] for row in signal}) == (0, 2 * 9, {25})
    assert status(site, "GET", f"/api/v1/explorer?{query}") in (400, 404)


def test_a_submission_is_ranked_used_and_withdrawn(site, table, sandbox):
    program = python(top="MANIFEST = {'dimensions': [1], 'summary': 'My idea'}")
    page = site.post_form("/submit/", {"draft": "on"}, files={"file": ("mine.py", program)})
    path = f"/api/v1{page.rstrip('/')}"
    assert until(site, "the review ends", path, has_ended)["status"] == "ranked"
    assert status(site, "GET", page) == 404
    site.post_form(f"{page}publish", {})
    assert "My idea" in site.get(page).text
    label = f"mine@{page.split('/')[2]}"
    experiment = site.submit(table, SMALL | {"algorithms": f"identity,{label}"})
    assert len(site.finished(experiment)["results"]) == 2

    assert [site.post_form(f"{page}withdraw", {}) for _ in range(2)] == [page, page]
    assert "My idea" not in site.get(page).text + site.get("/api/v1/algorithms").text
    assert [row["algorithm"] for row in site.state(experiment)["results"]] == ["identity"]


def test_forms_that_are_sent_at_once_make_one_thing(site, table):
    with ThreadPoolExecutor(4) as pool:
        (dataset,) = set(pool.map(lambda _: upload(site, table, "twice.csv.gz"), range(4)))
        pages = pool.map(lambda _: site.post_form(f"{dataset}evaluate", SMALL), range(4))
        assert len(set(pages)) == 1


def test_no_request_fails_while_a_dataset_is_deleted(site, table):
    used = "SELECT problem_id FROM experiments_experiment"
    unused = f"SELECT key FROM experiments_problem WHERE key NOT IN ({used}) ORDER BY key"
    statuses, of_benchmarks = Counter(), database.query(site.deployment, unused)
    for turn in range(12):
        made = site.submit(table, SMALL | {"domain": str(17 + turn)})
        dataset, page = f"/datasets/{site.state(made)['dataset']}/", f"/experiments/{made}/"
        asked = [("GET", each, None) for each in ("/", "/explore/", page, f"{page}explore")]
        asked += [("POST", f"{dataset}evaluate", SMALL | {"domain": str(17 + turn), "seed": "1"})]
        asked += [
            (
                "POST",
                f"{dataset}evaluate",
                SMALL | {"task": "advice", "epsilon": "1", "epsilons": ""},
            )
        ]
        asked.insert(turn % len(asked), ("POST", f"{dataset}delete", None))
        with ThreadPoolExecutor(len(asked)) as pool:
            statuses.update(
                pool.map(lambda x: status(site, x[0], x[1], as_owner=True, data=x[2]), asked * 2)
            )
        assert status(site, "GET", dataset, as_owner=True) == 404
    assert statuses.keys() <= {200, 302, 404}, site.daemon.log.read_text()[-4000:]
    assert database.query(site.deployment, unused) == of_benchmarks
