"""A stored site of each format opens, moves to PostgreSQL and back, and goes on working."""

import json
import zipfile
from pathlib import Path

import pytest

from tests.system import database, jobs
from tests.system.deployment import Deployment

# Never make these again. A later format gets files of its own beside them.
STORED = Path(__file__).with_name("stored")
BACKUP = STORED / "site-1.zip"
ANSWERS = json.loads((STORED / "site-1.json").read_text())


def holds(found, stored):
    """Later versions may add keys."""
    if isinstance(stored, dict):
        return all(key in found and holds(found[key], value) for key, value in stored.items())
    if isinstance(stored, list):
        return len(found) == len(stored) and all(map(holds, found, stored))
    return found == (pytest.approx(stored, rel=1e-9) if isinstance(stored, float) else stored)


def contents(backup):
    with zipfile.ZipFile(backup) as archive:
        tables = [name for name in archive.namelist() if name.endswith(".jsonl")]
        return {name: [*map(json.loads, archive.read(name).splitlines())] for name in tables}


def test_a_stored_site_moves_to_postgresql_and_back(deploy, table, tmp_path):
    embedded, saved = Deployment(tmp_path), [tmp_path / f"{n}.zip" for n in range(3)]
    embedded.output("restore", str(BACKUP))
    embedded.output("backup", str(saved[0]))
    assert saved[0].stat().st_mode & 0o077 == 0
    with deploy("cluster") as cluster:
        cluster.output("restore", str(saved[0]))
        cluster.output("backup", str(saved[1]))
        assert holds(contents(saved[1]), contents(saved[0]))
        with cluster.serve_on_demand() as site:
            token = {"Authorization": f"Bearer {cluster.output('token').strip()}"}
            for path, answer in ANSWERS.items():
                assert holds(site.get(path, headers=token).json(), answer), path
                if path.startswith("/api/v1/experiments/"):
                    assert holds(site.get(path).json(), answer), f"{path} is no longer public"
            for path in ("/", "/explore/", "/datasets/1/", "/experiments/1/", "/experiments/2/"):
                site.get(path)
            new = site.submit(table, jobs.PLAIN)
            assert jobs.figures(site.finished(new)["results"]) == jobs.expected(table, jobs.PLAIN)
            cluster.output("backup", str(saved[2]))
    with deploy("embedded") as again:
        assert "Restored" in again.run("restore", str(saved[2])).stderr


def test_what_a_stored_site_kept_private_stays_private(tmp_path):
    (deployment := Deployment(tmp_path)).output("restore", str(STORED / "site-2.zip"))
    ((path, answer),) = json.loads((STORED / "site-2.json").read_text()).items()
    with deployment.serve(None) as site:
        token = {"Authorization": f"Bearer {site.token}"}
        assert holds(site.get(path, headers=token).json(), answer)
        with pytest.raises(AssertionError, match=f"GET {path}: 404"):
            site.get(path)


def test_a_restore_replaces_nothing_and_a_damaged_backup_leaves_nothing(tmp_path):
    deployment, damaged = Deployment(tmp_path), tmp_path / "damaged.zip"
    assert "no site here" in deployment.run("backup", str(damaged)).stderr
    with zipfile.ZipFile(BACKUP) as whole, zipfile.ZipFile(damaged, "w") as part:
        for name in set(whole.namelist()) - {"experiments_batch.jsonl"}:
            part.writestr(name, whole.read(name))
    assert "damaged" in deployment.run("restore", str(damaged)).stderr
    deployment.output("restore", str(BACKUP))
    refused = deployment.run("restore", str(BACKUP))
    assert (refused.returncode, "holds data already" in refused.stderr) == (2, True)


def test_work_that_was_unfinished_in_a_stored_site_goes_on(sandbox, tmp_path):
    stored, stopped = contents(BACKUP), tmp_path / "stopped.zip"
    (review,), (advice,) = (stored[f"experiments_{name}.jsonl"] for name in ("review", "advice"))
    review |= {"status": "running", "stage": "audit", "audit": None, "results": {}}
    advice |= {"status": "queued", "answer": None}
    stored["experiments_batch.jsonl"][0] |= {"state": "running", "scored": 0, "scores": {}}
    with zipfile.ZipFile(BACKUP) as whole, zipfile.ZipFile(stopped, "w") as changed:
        changed.writestr("backup.json", whole.read("backup.json"))
        for name, rows in stored.items():
            changed.writestr(name, "".join(f"{json.dumps(row)}\n" for row in rows))
    (deployment := Deployment(tmp_path)).output("restore", str(stopped))
    owed = "SELECT owner_id FROM experiments_batch WHERE state = 'queued'"
    assert database.query(deployment, owed) == [(advice["owner_id"],)] * 3
    with deployment.serve_on_demand(2) as site:
        earlier = [row["rmse_mean"] for row in ANSWERS["/api/v1/experiments/1"]["results"]]
        assert holds([row["rmse_mean"] for row in site.finished(1)["results"]], earlier)
        ends = "SELECT status FROM experiments_review UNION SELECT status FROM experiments_advice"
        site.daemon.wait_for(
            "both end", lambda: sorted(database.query(deployment, ends)) == [("done",), ("ranked",)]
        )
