"""What the queue costs on PostgreSQL and Redis, and how the site answers under a backlog.

python benchmarks/throughput.py workers
python benchmarks/throughput.py backlog

It starts its own servers, on loopback. Needs the environment that `make test` sets up.
"""

import itertools
import tempfile
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path

import click
import numpy as np
import requests

from tests.system import jobs, services
from tests.system.database import connect, query
from tests.system.deployment import Deployment, Site
from tests.system.processes import wait_for

_WORK = {"columns": "income", "domain": "4096", "scale": "100000", "trials": "100"}
_OWED = "SELECT sum(runs) FROM experiments_batch WHERE state IN ('queued', 'running')"
_CLIENTS, _THINKING_SECONDS = 20, 1


@click.group(help=__doc__)
def main() -> None:
    pass


@contextmanager
def _site() -> Iterator[tuple[Site, Path]]:
    with tempfile.TemporaryDirectory() as name, services.cluster(folder := Path(name)) as servers:
        jobs.people().to_csv(table := folder / "people.csv", index=False)
        with Deployment(folder, services.variables_of(servers)).serve(None) as site:
            yield site, table


def _through_queue(site: Site, table: Path, options: dict[str, str]) -> float:
    # One connection, for signing in to PostgreSQL at each look would take from the workers.
    with closing(connect(site.deployment)) as connection, connection.cursor() as cursor:
        start = time.perf_counter()
        site.submit(table, options)
        wait_for("the work ends", lambda: cursor.execute(_OWED) or not cursor.fetchone()[0], 0.1)
    return time.perf_counter() - start


def _by_command(site: Site, table: Path, options: dict[str, str]) -> float:
    start = time.perf_counter()
    site.deployment.output("run", str(table), "--jobs=1", *jobs.flags(options))
    return time.perf_counter() - start


@main.command()
@click.option("--rounds", default=3, show_default=True)
def workers(rounds: int) -> None:
    """One job by `dpcomp run --jobs 1`, less its start-up, and by one worker and by two."""
    seeds = map(str, itertools.count())
    brief = _WORK | {"trials": "1", "epsilons": "1", "algorithms": "identity"}
    with _site() as (site, table):
        for _ in range(rounds):
            seconds = [_by_command(site, table, _WORK) - _by_command(site, table, brief)]
            for count in (1, 2):
                with site.deployment.start("worker", f"--workers={count}"):
                    _through_queue(site, table, brief | {"seed": next(seeds)})
                    seconds.append(_through_queue(site, table, _WORK | {"seed": next(seeds)}))
            alone, one, two = seconds
            click.echo(
                f"run {alone:.1f} s, one worker {one:.1f} s ({one / alone - 1:+.0%}), "
                f"two workers {two:.1f} s ({one / two:.2f} times)"
            )


@main.command()
@click.option("--uploads", default=5, show_default=True)
def backlog(uploads: int) -> None:
    """New uploads and browsing clients, while two workers owe over 100,000 awaited trials."""
    with _site() as (site, table), site.deployment.start("worker", "--workers=2"):
        first = site.submit(table, _WORK | {"trials": "500"})
        site.submit(table, _WORK | {"trials": "500", "seed": "1"})
        wait_for("work has begun", lambda: site.state(first)["trials_done"], pause=2)
        pages = ["/", "/explore/", "/findings/", "/library/", "/status/", "/leaderboards/"]
        pages += ["/algorithms/", f"/experiments/{first + 2}/", "/api/v1/datasets"]
        _first_results(site, table, 100)
        alone = [_first_results(site, table, 101 + seed) for seed in range(uploads)]
        stop = threading.Event()
        with ThreadPoolExecutor(_CLIENTS) as clients:
            visits = [clients.submit(_browse, site, pages, n, stop) for n in range(_CLIENTS)]
            try:
                crowded = [_first_results(site, table, 200 + seed) for seed in range(uploads)]
                time.sleep(10)
            finally:
                stop.set()
        times = np.concatenate([each.result() for each in visits])
        click.echo(f"{query(site.deployment, _OWED)[0][0]:,} trials are still owed.")
    click.echo(f"First results: {np.round(alone, 1)} s, and amid clients {np.round(crowded, 1)} s")
    median, slow = np.nanpercentile(times, [50, 95])
    refused = int(np.isnan(times).sum())
    click.echo(f"{len(times)} pages, of which {refused} were put off.")
    click.echo(f"Median {median:.2f} s, 95th percentile {slow:.2f} s")


def _first_results(site: Site, table: Path, seed: int) -> float:
    start = time.perf_counter()
    experiment = site.submit(table, {"columns": "age", "seed": str(seed)})
    wait_for("results show", lambda: site.state(experiment)["results"], pause=0.2)
    return time.perf_counter() - start


def _browse(site: Site, pages: list[str], first: int, stop: threading.Event) -> list[float]:
    """Any answer but a page or a “try again” ends the benchmark with an error."""
    times, session = [], requests.Session()
    session.trust_env = False
    for page in itertools.islice(itertools.cycle(pages), first, None):
        start = time.perf_counter()
        response = session.get(site.url + page, timeout=60)
        if response.status_code != 503:
            response.raise_for_status()
        times.append(time.perf_counter() - start if response.ok else np.nan)
        if stop.wait(_THINKING_SECONDS):
            break
    return times


if __name__ == "__main__":
    main()
