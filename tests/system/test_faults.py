"""A short run of `benchmarks/faults.py`, and a batch that ends every worker that it meets."""

import contextlib

import pytest

from tests.needs import needed
from tests.system import faults, jobs, services
from tests.system.deployment import Deployment

POISON = """
import os
from dpcomp.algorithms.ranges.identity import Identity

class Poison(Identity):
    name = "poison"

    def release(self, x, workload, budget, noise):
        if budget.epsilon == 1:
            os._exit(1)
        return super().release(x, workload, budget, noise)
"""


@pytest.mark.parametrize(
    ("stack_name", "suffered"),
    [
        ("cluster", ["Redis", "pool child", "PostgreSQL", "everything"]),
        ("embedded", ["worker", "cancel", "supervisor", "everything"]),
    ],
)
def test_faults_change_no_figure(tmp_path, table, stack_name, suffered):
    with contextlib.ExitStack() as held:
        servers = {}
        if stack_name == "cluster":
            needed("PostgreSQL and Redis", services.can_cluster())
            servers = held.enter_context(services.cluster(tmp_path))
        variables = services.variables_of(servers) | {"DPCOMP_LEASE_SECONDS": "3"}
        stack = held.enter_context(faults.started(Deployment(tmp_path, variables), servers, table))
        for fault in suffered:
            stack.suffer(fault)
        assert stack.experiments
        assert stack.differing() == []


def test_a_batch_that_always_crashes_fails_alone(deploy, table, tmp_path):
    (tmp_path / "poison.py").write_text(POISON)
    (facts := tmp_path / "poison-1.dist-info").mkdir()
    (facts / "METADATA").write_text("Name: poison\nVersion: 1\n")
    (facts / "entry_points.txt").write_text("[dpcomp.algorithms.ranges]\npoison = poison:Poison\n")
    options = jobs.PLAIN | {"algorithms": "identity,hb", "trials": "5"}
    with (
        deploy("embedded", PYTHONPATH=str(tmp_path), DPCOMP_LEASE_SECONDS="2") as deployment,
        deployment.serve_on_demand() as site,
    ):
        experiment = site.submit(table, options | {"algorithms": "identity,hb,poison"})
        site.daemon.wait_for("it ends", lambda: site.state(experiment)["status"] == "done", 0.3)
        *others, survived, crashed = site.state(experiment)["results"]
    assert jobs.figures(others) == jobs.expected(table, options)
    assert (survived["trials"], crashed["trials"]) == (5, 0)
    assert "its worker stopped 5 times" in crashed["unranked"]
