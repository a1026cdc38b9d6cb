"""The package in the released manual's page on tasks, with the entry points that it declares."""

import io
import json

import pandas as pd

from tests.released.plugged import install, run_from_python

OPTIONS = {"task": "mode", "columns": "age", "epsilons": "0.001,100", "trials": "20"}


def test_a_package_adds_a_task_to_the_command_and_the_site(deploy, table, tmp_path):
    install(tmp_path)
    with deploy("embedded", PYTHONPATH=str(tmp_path)) as deployment:
        flags = [f"--{name}={value}" for name, value in OPTIONS.items()]
        local = json.loads(deployment.output("run", str(table), *flags, "--format=json"))
        assert local[0]["hit_rate"] < 0.5 < local[1]["hit_rate"]
        called = run_from_python(tmp_path, table, OPTIONS)
        assert [row["shortfall_mean"] for row in called] == [row["shortfall_mean"] for row in local]
        assert "shortfall" in deployment.output("run", str(table), *flags).lower()
        with deployment.serve(workers=1) as site:
            experiment = site.submit(table, OPTIONS)
            state = site.finished(experiment)
            exported = pd.read_csv(
                io.StringIO(site.get(f"/experiments/{experiment}/results.csv").text)
            )
            assert list(exported["shortfall_mean"]) == [row["shortfall_mean"] for row in local]
            assert "noisy-max" in site.get(f"/experiments/{experiment}/").text
            form = OPTIONS | {"trials": "5", "seed": "0"}
            assert site.post_form(f"/datasets/{state['dataset']}/evaluate", form).startswith("/exp")
            (tmp_path / "b.zip").write_bytes(
                site.get(f"/experiments/{experiment}/bundle.zip").content
            )
            assert deployment.run("replay", str(tmp_path / "b.zip")).returncode == 0

        deployment.variables = {}
        with deployment.serve(workers=0) as site:
            assert site.get("/api/v1/experiments", params={"owner": "owner"}).json()["count"] == 0
            assert site.get("/").ok
