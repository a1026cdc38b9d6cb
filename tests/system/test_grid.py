"""`dpcomp reproduce dpbench`, on a stand-in for a histogram that may not be shipped."""

import json
import signal

import numpy as np
import pytest

import dpcomp
from tests.system import database
from tests.system.deployment import Deployment

COUNTS = np.random.default_rng(0).zipf(2, 4096)
COMMAND = ["reproduce", "dpbench", "--trials=10", "--jobs=2", "--format=json"]
STORE = """
import numpy as np
from dpcomp.bundled.dpbench import published
from dpcomp.catalog.uploads import store_imported
hepth = published()["hepth"]
hepth.copy.parent.mkdir()
np.save(hepth.copy, np.load("counts.npy"))
store_imported(hepth)
"""


def test_the_grid_resumes_and_ranks_by_the_errors_of_dpcomp_run(tmp_path):
    deployment = Deployment(tmp_path)
    assert "datasets import dpbench" in deployment.run(*COMMAND).stderr
    np.save(tmp_path / "counts.npy", COUNTS)
    deployment.output("shell", "--command", STORE)

    def done():
        sql = "SELECT id, scores FROM experiments_batch WHERE state = 'done'"
        return set(database.query(deployment, sql))

    with deployment.start(*COMMAND) as first:
        first.wait_for("some trials are done", done)
        first.process.send_signal(signal.SIGINT)
        assert first.process.wait(60) == 1
    kept = done()
    tables = json.loads(deployment.output(*COMMAND))["tables"]
    assert kept < done()
    assert (len(tables["regret"]), len(tables["cases"])) == (15, 48)

    ratios = []
    for case in tables["cases"]:
        options = {name: case[name] for name in ("domain", "scale", "workload")}
        options |= {"algorithms": "identity,hb", "epsilons": 0.1, "trials": 10}
        run = dpcomp.run(COUNTS, jobs=1, **options)
        ratios.append(run["rmse_mean"][0] / run["rmse_mean"][1])
    regrets = {row["algorithm"]: row["regret"] for row in tables["regret"]}
    assert regrets["identity"] / regrets["hb"] == pytest.approx(np.exp(np.log(ratios).mean()))
