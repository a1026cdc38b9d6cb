"""What the costliest requests take from the site, and what is left for others meanwhile.

python benchmarks/costly_requests.py

Each line has a new site process, on SQLite. A client that is refused asks again when it is told
to. Needs the environment that `make test` sets up.
"""

import io
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import click
import numpy as np
import pyarrow as pa
import requests
from pyarrow import csv

from dpcomp.export import npy_bytes
from tests.system.deployment import Deployment, Site

_CLIENTS = 8
_WORKLOAD = "/workloads/identity.csv?domain=1024x1024"


@click.command(help=__doc__)
def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        deployment = Deployment(Path(folder), {"DPCOMP_RATE_LIMITS": "previews=0"})
        with deployment.serve_on_demand() as site:
            page = _million_cells(site)
            with _measured(site, "Upload of 194 MB"):
                table = site.post_form("/datasets/", {}, files={"file": ("big.csv", _table())})
        trials = [f"?algorithm=identity&epsilon=1&trial={n + 1}" for n in range(_CLIENTS)]
        together = {
            "8 workloads": [_WORKLOAD] * _CLIENTS,
            "32 release panels": [f"{page}release{trial}" for trial in trials] * 4,
            "8 release.csv": [f"{page}release.csv{trial}" for trial in trials],
            "8 files of 194 MB": [f"{table}download"] * _CLIENTS,
        }
        for name, paths in together.items():
            with deployment.serve(None) as site, _measured(site, name):
                _fetch_together(site, paths, as_owner=table in paths[0])
        with deployment.serve(None) as site, _measured(site, "8 previews in turn"):
            for cells in range(100, 100 + _CLIENTS):
                path = f"{table}histogram?columns=x&columns=y&domain={cells}"
                click.echo(f"{_seconds(site.get_own, path):.1f} s ", nl=False)
            click.echo()


def _million_cells(site: Site) -> str:
    files = {"file": ("cells.npy", npy_bytes(np.random.default_rng(0).poisson(3, (1024, 1024))))}
    options = {"algorithms": "identity", "epsilons": "1", "trials": "8", "workload": "identity"}
    options["domain"] = "1024x1024"
    experiment = site.post("/api/v1/datasets", data=options, files=files)["experiment"]
    site.finished(experiment)
    return f"/experiments/{experiment}/"


def _table() -> bytes:
    x, y = np.random.default_rng(0).uniform(100, 1000, (2, 9_800_000)).round(5)
    csv.write_csv(pa.table({"x": x, "y": y}), text := io.BytesIO())
    return text.getvalue()


def _fetch_together(site: Site, paths: Sequence[str], *, as_owner: bool) -> None:
    cookies = site.owner.cookies if as_owner else {}

    def fetch(path: str) -> None:
        with requests.Session() as client:
            client.trust_env = False
            while (
                got := client.get(site.url + path, cookies=cookies, stream=True)
            ).status_code == 503:
                got.close()
                time.sleep(int(got.headers["Retry-After"]))
            got.raise_for_status()
            assert sum(map(len, got.iter_content(2**20))) > 10_000

    with ThreadPoolExecutor(_CLIENTS) as clients:
        list(clients.map(fetch, paths))


@contextmanager
def _measured(site: Site, name: str) -> Iterator[None]:
    process, ended, health = site.daemon.process, threading.Event(), []
    memory = [process.memory_info().rss]

    def watch_health() -> None:
        while not ended.wait(0.2):
            health.append(_seconds(site.get, "/healthz"))

    def watch_memory() -> None:
        while not ended.wait(0.02):
            memory.append(process.memory_info().rss)

    start, used = time.perf_counter(), sum(process.cpu_times()[:2])
    with ThreadPoolExecutor() as watchers:
        watching = [watchers.submit(watch_health), watchers.submit(watch_memory)]
        try:
            yield
        finally:
            ended.set()
    for each in watching:
        each.result()
    click.echo(
        f"{name:20}{time.perf_counter() - start:6.1f} s"
        f"{sum(process.cpu_times()[:2]) - used:6.1f} CPU s, {memory[0] / 1e6:.0f} to "
        f"{max(memory) / 1e6:.0f} MB, /healthz in {max(health):.2f} s"
    )


def _seconds(ask: Callable[[str], object], path: str) -> float:
    start = time.perf_counter()
    ask(path)
    return time.perf_counter() - start


if __name__ == "__main__":
    main()
