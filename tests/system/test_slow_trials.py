"""A trial that never ends can be cancelled, has a time limit, and holds up nobody."""

import psutil
import pytest

from tests.packages import declare
from tests.system import database, jobs
from tests.system.processes import is_alive

PROJECT = """
[project]
name = "endless"
[project.entry-points."dpcomp.algorithms.ranges"]
endless = "endless:Endless"
"""
ENDLESS = """
from dpcomp.algorithms.ranges.identity import Identity

class Endless(Identity):
    name = "endless"

    def seconds_per_trial(self, workload):
        return 60

    def release(self, x, workload, budget, noise):
        return sum(range(10**15))  # No signal handler and no other thread gets a turn.
"""
SECOND_TOKEN = """
from django.contrib.auth.models import User
from dpcomp.accounts.access import issue_token
print(issue_token(User.objects.create(username="bob"), "tests"))
"""
ASKED = jobs.PLAIN | {"algorithms": "endless", "trials": "1"}


@pytest.fixture
def serving(deploy, tmp_path):
    declare(tmp_path, PROJECT)
    (tmp_path / "endless.py").write_text(ENDLESS)
    return lambda stack, **more: deploy(stack, PYTHONPATH=str(tmp_path), **more)


def busy_worker(site):
    sql = "SELECT process FROM experiments_lease WHERE lane = 'slow'"
    ((process,),) = site.daemon.wait_for("it runs", lambda: database.query(site.deployment, sql))
    return psutil.Process(process)


def test_others_go_on_beside_it_and_cancelling_or_deleting_frees_its_worker(serving, table):
    with serving("cluster") as deployment, deployment.serve_on_demand() as site:
        for seed, stop in enumerate(["/experiments/{id}/cancel", "/datasets/{dataset}/delete"]):
            state = site.state(site.submit(table, ASKED | {"seed": str(seed)}))
            worker = busy_worker(site)
            assert worker.nice() >= min(19, psutil.Process().nice() + 10)
            site.finished(site.submit(table, jobs.PLAIN | {"seed": str(seed)}))
            assert is_alive(worker)
            site.post_form(stop.format(**state), {})
            site.daemon.wait_for("it is stopped", lambda worker=worker: not is_alive(worker))
        assert database.query(deployment, "SELECT max(crashes) FROM experiments_batch") == [(0,)]


def test_it_fails_at_the_time_limit_with_its_other_trials(serving, table):
    with (
        serving("embedded", DPCOMP_BUILT_IN_SECONDS="1.5") as deployment,
        deployment.serve_on_demand() as site,
    ):
        experiment = site.submit(table, ASKED | {"algorithms": "endless,identity"})
        site.daemon.wait_for("it ends", lambda: site.state(experiment)["status"] == "done", 0.3)
        rows = site.state(experiment)["results"]
    stopped = "it failed: it was stopped at the limit of 1.5 s for a trial"
    assert [row["unranked"] for row in rows] == [stopped, stopped, None, None]


def test_an_account_that_holds_every_slow_worker_gives_one_up(serving, table):
    running = "SELECT owner_id FROM experiments_batch WHERE state = 'running' ORDER BY owner_id"
    with serving("embedded") as deployment, deployment.serve_on_demand(2) as site:

        def wait_for_owners(*owners):
            wanted = [(owner,) for owner in owners]
            site.daemon.wait_for("they run", lambda: database.query(deployment, running) == wanted)

        site.submit(table, ASKED)
        wait_for_owners(1, 1)
        site.token = deployment.output("shell", "--no-imports", "-c", SECOND_TOKEN).strip()
        site.submit(table, ASKED | {"seed": "1"})
        wait_for_owners(1, 2)
        assert database.query(deployment, "SELECT max(crashes) FROM experiments_batch") == [(0,)]
