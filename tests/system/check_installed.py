"""Tries an installed copy of DPComp: python -m tests.system.check_installed VENV/bin/dpcomp"""

import json
import re
import sys
import tempfile
from pathlib import Path
from unittest.mock import ANY

import pytest

from tests.system import jobs
from tests.system.deployment import Deployment


def _agree(found: jobs.Rows, expected: jobs.Rows) -> bool:
    """Other versions of SciPy round an interval differently."""
    close = [
        {key: pytest.approx(x, rel=1e-9) if isinstance(x, float) else x for key, x in row.items()}
        for row in expected
    ]
    return jobs.figures(found) == [row | {"versions": ANY} for row in close]


def check(deployment: Deployment) -> None:
    table = deployment.folder / "people.csv"
    jobs.people().to_csv(table, index=False)
    expected = jobs.expected(table, jobs.PLAIN)

    printed = deployment.output("run", str(table), "--format=json", *jobs.flags(jobs.PLAIN))
    assert _agree(json.loads(printed), expected)

    labelled = deployment.output("classify", "iris", "--epsilons=1", "--trials=1", "--format=json")
    assert len(json.loads(labelled)) == 5, "A scheme or the bundled table is missing."

    deployment.output("benchmark", "ranges-1d-v1", "--algorithms=identity", "--report=board.pdf")
    assert (deployment.folder / "board.pdf").read_bytes().startswith(b"%PDF")

    with deployment.serve(workers=1) as site:
        assert 'class="card"' in site.get("/").text, "The home page shows no example."
        assert site.get("/submit/examples/c").content, "The example programs are missing."
        assert "What it does" in site.get("/algorithms/dawa/").text
        experiment = site.submit(table, jobs.PLAIN)
        assert _agree(site.finished(experiment)["results"], expected)
        page = site.get(f"/experiments/{experiment}/").text
        files = set(re.findall(r'"(/static/[^"]+)"', page))
        assert {"/static/dpcomp.css", "/static/plotly/plotly.min.js"} <= files
        for file in files:
            assert site.get(file).content, f"{file} is empty."


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        check(Deployment(Path(folder), program=Path(sys.argv[1]).absolute()))
    print("The installed copy runs, serves, and gives the checkout's figures.")
