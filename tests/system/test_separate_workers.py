"""The arrangement of docker-compose.yml, without containers."""

from tests.system import jobs
from tests.system.deployment import Deployment

WARNING = "No worker is running"


def test_a_worker_that_shares_no_files_does_the_waiting_work(deploy, table, tmp_path):
    with deploy("cluster") as deployment, deployment.serve(workers=0) as site:
        assert site.get("/healthz").json() == {"status": "ok"}
        experiment = site.submit(table, jobs.PLAIN)
        assert WARNING in site.get(f"/experiments/{experiment}/").text
        assert site.state(experiment)["status"] == "queued"

        with Deployment(tmp_path, deployment.variables).start("worker", "--workers=1"):
            results = site.finished(experiment)["results"]
            # A finished experiment never warns, so ask for one that takes a while.
            unfinished = site.submit(table, jobs.LONG | {"trials": "1000"})
            page = site.get(f"/experiments/{unfinished}/").text

    assert jobs.figures(results) == jobs.expected(table, jobs.PLAIN)
    assert 'data-status="done"' not in page
    assert WARNING not in page
