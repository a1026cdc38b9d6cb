"""How quickly the site answers with many trials stored.

python benchmarks/pages.py FOLDER

Fills the site in FOLDER with real trials, which takes some minutes the first time. It then asks
for each page in turn, with no worker running. Needs the environment that `make test` sets up.
"""

import itertools
import time
from collections.abc import Iterator
from pathlib import Path

import click
import numpy as np

from tests.system.database import query
from tests.system.deployment import Deployment, Site

_SHAPES = ["bell:x={n}:width=9,flat", "tail:x={n}:width=4", "spikes:x={n},block:weight=0.3"]


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(file_okay=False, resolve_path=True, path_type=Path))
@click.option("--trials", default=300_000, show_default=True)
@click.option("--rounds", default=40, show_default=True)
def main(folder: Path, trials: int, rounds: int) -> None:
    folder.mkdir(exist_ok=True)
    deployment = Deployment(folder)
    with deployment.serve(workers=2) as site:
        _fill(site, trials)
    with deployment.serve(workers=0) as site:
        site.daemon.wait_for("start-up is over", lambda: site.daemon.process.cpu_percent(5) < 15)
        click.echo(f"{_stored(site):,} trials stored. Milliseconds: first, median, 95th percentile")
        for name, paths in _requests(site).items():
            times = [_time(site, path) for path in itertools.islice(itertools.cycle(paths), rounds)]
            median, slow = np.percentile(times, [50, 95])
            click.echo(f"{name:32}{times[0]:8.0f}{median:8.0f}{slow:8.0f}")


def _stored(site: Site) -> int:
    return int(query(site.deployment, "SELECT total(scored) FROM experiments_batch")[0][0])


def _fill(site: Site, trials: int) -> None:
    labelled = ({"task": "classify"}, {"task": "kde"})
    for number in itertools.count():
        if _stored(site) >= trials:
            break
        shape = _SHAPES[number % len(_SHAPES)].format(n=number % 100)
        design = {"parts": shape, "domain": "256", "seed": number, "name": f"Design {number}"}
        site.finished(site.post("/api/v1/datasets/synthetic", data=design)["experiment"])
        # As a visitor would, this computes the explorer's view of the newest shape.
        newest = site.get("/api/v1/shapes").json()["items"][0]["id"]
        site.post("/api/v1/explorer/compute", params={"data": newest})
    sql = "SELECT id FROM catalog_dataset WHERE source = 'iris'"
    ((iris,),) = site.daemon.wait_for(
        "Iris is stored", lambda: query(site.deployment, sql), pause=1
    )
    for options in labelled:
        site.finished(site.post(f"/api/v1/datasets/{iris}/experiments", data=options)["experiment"])


def _views(site: Site) -> Iterator[str]:
    shapes = site.get("/api/v1/shapes", params={"limit": 200}).json()["items"]
    lines = [shape["id"] for shape in shapes if len(shape["domain"]) == 1]
    for shape, metric in zip(lines, itertools.cycle(["rmse", "p95", "population", "bias"])):
        yield f"?data={shape}&metric={metric}"


def _requests(site: Site) -> dict[str, list[str]]:
    views = list(_views(site))
    listed = site.get("/api/v1/experiments", params={"limit": 200}).json()["items"]
    requests = {
        path: [path + view for view in views]
        for path in ("/explore/", "/explore/view", "/explore/scene", "/explore/results.csv")
    }
    requests["/findings/"] = [f"/findings/{view}" for view in views]
    for task in ("ranges", "ensembles", "resampling"):
        pages = [each["page"] for each in listed if each["task"] == task]
        requests[f"An experiment: {task}"] = pages
        requests[f"Its progress: {task}"] = [f"{page}progress" for page in pages]
    plain = ["/", "/library/", "/workloads/", "/algorithms/", "/algorithms/dawa/", "/experiments/"]
    plain += ["/status/", "/leaderboards/", "/advice/", "/datasets/1/"]
    plain += [f"/explore/?task={task}" for task in ("ranges-2d", "ensembles", "resampling")]
    plain += [f"/api/v1/{name}" for name in ("explorer", "findings", "experiments", "datasets")]
    return requests | {path: [path] for path in plain}


def _time(site: Site, path: str) -> float:
    start = time.perf_counter()
    site.get(path)
    return 1000 * (time.perf_counter() - start)


if __name__ == "__main__":
    main()
