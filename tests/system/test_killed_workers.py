"""A worker that is killed in mid-experiment loses no trial and doubles none."""

import psutil
import pytest

from tests.system import database, jobs
from tests.system.processes import is_alive, wait_for


@pytest.fixture(scope="module", params=["embedded", "cluster"])
def site(request, deploy):
    with (
        deploy(request.param, DPCOMP_LEASE_SECONDS="3") as deployment,
        deployment.serve(workers=1) as site,
    ):
        yield site


def freeze_with_a_lease(site, experiment):
    """The experiment's batches, if the only worker is now frozen in the midst of them."""
    states = {batch.state for batch in database.batches(site.deployment, experiment)}
    assert states != {"done"}, "The experiment is too short to interrupt."
    if "done" not in states:
        return None
    _, child = site.celery_processes()
    child.suspend()
    wait_for("the worker is frozen", lambda: child.status() == psutil.STATUS_STOPPED, pause=0.001)
    leases = database.settled_leases(site.deployment)
    batches = database.batches(site.deployment, experiment)
    if any(batch.lease in leases for batch in batches):
        return batches
    child.resume()
    return None


@pytest.mark.parametrize(("victim", "seed"), [("pool child", "1"), ("Celery parent", "2")])
def test_every_trial_counts_once(site, table, victim, seed):
    options = jobs.LONG | {"seed": seed}
    experiment = site.submit(table, options)
    before = site.daemon.wait_for(
        "the worker holds a lease", lambda: freeze_with_a_lease(site, experiment)
    )
    parent, child = site.celery_processes()
    (child if victim == "pool child" else parent).kill()

    results = site.finished(experiment)["results"]

    assert jobs.figures(results) == jobs.expected(table, options)
    assert not is_alive(child)
    after = {batch.id: batch for batch in database.batches(site.deployment, experiment)}
    assert after.keys() == {batch.id for batch in before}
    for batch in before:
        if batch.state == "running":
            assert after[batch.id].crashes > batch.crashes, "The kill did not interrupt it."
        elif batch.state == "done":
            # Scores include the time taken, so a batch that ran again would differ.
            assert after[batch.id] == batch
