"""A small upload on a site that one account and twenty visitors do their best to stall.

python benchmarks/crowded.py cluster
python benchmarks/crowded.py embedded

It starts the site itself, on loopback. Needs the environment that `make test` sets up.
"""

import contextlib
import io
import itertools
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import click
import numpy as np
import requests

from tests.system import jobs, services
from tests.system.deployment import Deployment, Site

_CLIENTS, _ROUNDS = 20, 3
_SMALL = {"columns": "income", "visibility": "private"}
_SWEEP = {
    "columns": "income",
    "algorithms": f"partition:width={'+'.join(map(str, range(1, 257)))}",
    "epsilons": ",".join(str(n / 10) for n in range(1, 65)),
    "trials": "5",
}
_SLOW = {"algorithms": "mwem:rounds=1000", "epsilons": "1,2", "trials": "5"}
_TOKEN = """
from django.contrib.auth.models import User
from dpcomp.accounts.access import issue_token
print(issue_token(User.objects.create(username="{}"), "benchmark"))
"""


class _Account:
    def __init__(self, site: Site, name: str) -> None:
        self._site, self.session = site, _session()
        token = site.deployment.output("shell", "--no-imports", "-c", _TOKEN.format(name)).strip()
        self.session.headers["Authorization"] = f"Bearer {token}"

    def upload(self, name: str, content: bytes, options: dict[str, str]) -> requests.Response:
        address = f"{self._site.url}/api/v1/datasets"
        return self.session.post(address, data=options, files={"file": (name, content)})

    def evaluate(self, content: bytes, seed: int) -> tuple[float, float]:
        """The seconds from the upload to its first results, and to its last."""
        start, first = time.monotonic(), 0.0
        created = self.upload("small.csv", content, _SMALL | {"seed": str(seed)})
        created.raise_for_status()
        address = f"{self._site.url}/api/v1/experiments/{created.json()['experiment']}"
        while True:
            state = self.session.get(address).json()
            first = first or bool(state["results"]) * (time.monotonic() - start)
            if state["status"] == "done":
                return first, time.monotonic() - start
            time.sleep(0.6 if first else 0.2)


@click.command(help=__doc__)
@click.argument("stack_name", metavar="STACK", type=click.Choice(["cluster", "embedded"]))
def main(stack_name: str) -> None:
    table = jobs.people().to_csv(index=False).encode()
    with contextlib.ExitStack() as held:
        folder = Path(held.enter_context(tempfile.TemporaryDirectory()))
        servers = held.enter_context(services.cluster(folder)) if stack_name == "cluster" else {}
        # All clients share one address, where a real crowd would each have a rate of its own.
        unlimited = {"DPCOMP_RATE_LIMITS": "uploads=0,compute=0,previews=0"}
        deployment = Deployment(folder, services.variables_of(servers) | unlimited)
        site = held.enter_context(deployment.serve_on_demand(2))
        greedy, *modest = (_Account(site, f"user{n}") for n in range(2 + 2 * _ROUNDS))
        modest.pop().evaluate(table, 0)
        alone = [modest.pop().evaluate(table, 1 + n) for n in range(_ROUNDS)]
        pages = _costliest_pages(site, greedy, table)
        with _watching(site) as (health, memory), _crowd(site, pages) as answers:
            click.echo(f"One account queued {_queue_all(greedy, table)} more experiments.")
            crowded = [modest.pop().evaluate(table, 10 + n) for n in range(_ROUNDS)]
    for name, times in (("Alone", alone), ("Crowded", crowded)):
        click.echo(
            f"{name}: " + "; ".join(f"{a:.1f} s to first, {b:.1f} s to last" for a, b in times)
        )
    ratio = np.median([last for _, last in crowded]) / np.median([last for _, last in alone])
    click.echo(f"Crowded, it took {ratio:.1f} times as long. The crowd got {dict(answers)}.")
    click.echo(f"/healthz took up to {max(health):.2f} s, and the site {max(memory) / 1e9:.2f} GB.")
    if (
        max(first for first, _ in crowded) > 3
        or ratio > 3
        or max(health) > 1
        or max(memory) > 1.5e9
    ):
        raise click.ClickException("A target is missed.")


def _million_cells() -> bytes:
    np.save(stored := io.BytesIO(), np.random.default_rng(0).poisson(3, 2**20))
    return stored.getvalue()


def _costliest_pages(site: Site, account: _Account, table: bytes) -> list[str]:
    one = {"algorithms": "hb", "epsilons": "1", "trials": "5"}
    large = account.upload("large.npy", _million_cells(), one).json()
    site.finished(large["experiment"])
    sweep = account.upload("sweep.csv", table, _SWEEP).json()["experiment"]
    page, trial = f"/experiments/{large['experiment']}", "?algorithm=hb&epsilon=1&trial="
    return [
        "/workloads/identity.csv?domain=1024x1024",
        f"/experiments/{sweep}/progress",
        f"/api/v1/experiments/{sweep}",
        f"/datasets/{large['id']}/download",
        f"{page}/bundle.zip",
        f"{page}/release.csv{trial}1",
        *(f"{page}/release{trial}{number}" for number in range(1, 6)),
        "/findings/",
    ]


def _queue_all(account: _Account, table: bytes) -> int:
    """Slow trials, and then sweeps until the quota refuses one."""
    account.upload("slow.npy", _million_cells(), _SLOW).raise_for_status()
    for count in itertools.count(1):
        answer = account.upload("sweep.csv", table, _SWEEP | {"seed": str(count)})
        if answer.status_code == 429 and "quota" in answer.text:
            return count
        answer.raise_for_status()
    raise AssertionError


@contextlib.contextmanager
def _repeating(count: int, action) -> Iterator[None]:
    stop = threading.Event()

    def repeat(first: int) -> None:
        session = _session()
        for number in itertools.count(first):
            if stop.wait(action(session, number)):
                return

    threads = [threading.Thread(target=repeat, args=[n], daemon=True) for n in range(count)]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        stop.set()
        for thread in threads:
            thread.join()


@contextlib.contextmanager
def _crowd(site: Site, pages: list[str]) -> Iterator[Counter[int]]:
    answers = Counter[int]()

    def ask(session: requests.Session, number: int) -> float:
        with session.get(site.url + pages[number % len(pages)], stream=True) as answer:
            for _ in answer.iter_content(2**20):
                pass
        answers[answer.status_code] += 1
        # The clients share the two cores with the site, and a refusal must not set them spinning.
        return 0.0 if answer.ok else 0.5

    with _repeating(_CLIENTS, ask):
        yield answers


@contextlib.contextmanager
def _watching(site: Site) -> Iterator[tuple[list[float], list[int]]]:
    health, memory = [], []

    def look(session: requests.Session, number: int) -> float:
        start = time.monotonic()
        is_healthy = session.get(f"{site.url}/healthz").ok
        health.append(time.monotonic() - start if is_healthy else np.inf)
        memory.append(site.daemon.process.memory_info().rss)
        return 0.2

    with _repeating(1, look):
        yield health, memory


def _session() -> requests.Session:
    session = requests.Session()
    session.trust_env = False
    return session


if __name__ == "__main__":
    main()
