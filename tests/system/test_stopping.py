"""How `dpcomp serve` ends, and how it starts again."""

import os
import signal
import socket

import pytest

from tests.system import database, jobs
from tests.system.deployment import Deployment
from tests.system.processes import PATIENCE_SECONDS, is_alive, kill_all, wait_for


@pytest.mark.parametrize(
    ("sent", "status"),
    [(signal.SIGINT, 0), (signal.SIGKILL, -signal.SIGKILL)],
    ids=["Ctrl-C", "kill-9"],
)
def test_stopping_leaves_no_process_and_a_restart_resumes(tmp_path, table, sent, status):
    deployment = Deployment(tmp_path, {"DPCOMP_LEASE_SECONDS": "3"})
    options = jobs.LONG | {"seed": "1"}
    with deployment.serve(workers=1) as site:
        experiment = site.submit(table, options)
        site.daemon.wait_for("a batch is done", lambda: done(deployment, experiment))
        workers = site.celery_processes()
        try:
            # A terminal signals the whole foreground group.
            os.killpg(site.daemon.process.pid, sent)
            assert site.daemon.process.wait(PATIENCE_SECONDS) == status
            wait_for("the workers have ended", lambda: not any(map(is_alive, workers)))
        finally:
            kill_all(workers)
        assert "Traceback" not in site.daemon.log.read_text()
    kept = done(deployment, experiment)
    assert len(kept) < len(database.batches(deployment, experiment))

    with deployment.serve(workers=1) as site:
        results = site.finished(experiment)["results"]

    assert jobs.figures(results) == jobs.expected(table, options)
    assert kept <= done(deployment, experiment)


def done(deployment, experiment):
    return {batch for batch in database.batches(deployment, experiment) if batch.state == "done"}


def test_a_busy_port_is_named(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        refused = Deployment(tmp_path).run("serve", f"--port={port}")
    assert refused.returncode == 2
    assert f"127.0.0.1:{port}" in refused.stderr
    assert "--port" in refused.stderr
    assert "Traceback" not in refused.stderr
