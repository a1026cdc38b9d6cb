"""What a new site shows after its first 90 seconds, and what its unasked work costs.

python benchmarks/first_start.py

Needs the environment that `make test` sets up, and an idle machine. Kernels are compiled first.
"""

import contextlib
import re
import tempfile
import time
from pathlib import Path

import click
import psutil

from dpcomp.bench.task import warm_up_installed
from dpcomp.bundled import examples
from dpcomp.bundled.table_examples import table_examples
from tests.system.deployment import Deployment, Site

_MOST_SECONDS, _MOST_CPU_SECONDS = 90, 360
_QUIET_SECONDS = 15


@click.command(help=__doc__)
@click.option("--workers", type=click.IntRange(1), default=2, show_default=True)
def main(workers: int) -> None:
    warm_up_installed()
    start, reached = time.monotonic(), {}
    with tempfile.TemporaryDirectory() as folder, Deployment(Path(folder)).serve(workers) as site:
        reached["The site answers"] = last_busy = time.monotonic() - start
        while (now := time.monotonic() - start) < last_busy + _QUIET_SECONDS:
            for what, holds in _CHECKS.items():
                if what not in reached and holds(site):
                    reached[what] = time.monotonic() - start
            if site.get("/api/v1/status").json()["backlog"]["background"]["batches"]:
                last_busy = now
            time.sleep(3)
        cpu = sum(map(_cpu_seconds, site.daemon.family()))
    for what, seconds in (reached | {"Unasked work ends": last_busy}).items():
        click.echo(f"{what} after {seconds:.0f} s")
    click.echo(f"All processes used {cpu:.0f} CPU s")
    is_late = max(reached.get(what, 1e9) for what in _CHECKS) > _MOST_SECONDS
    if is_late or cpu > _MOST_CPU_SECONDS:
        raise click.ClickException("A target is missed.")


def _has_headlines(site: Site) -> bool:
    cards = len(examples()) + sum(len(each.tasks) for each in table_examples().values())
    page = site.get("/").text
    return len(re.findall(r"At ε = |Resampling at ", page)) == cards


def _has_first_view(site: Site) -> bool:
    with contextlib.suppress(AssertionError):  # Until the examples are filed.
        view = site.get("/api/v1/explorer").json()
        return not (view["missing"] or view["background"])
    return False


def _cpu_seconds(process: psutil.Process) -> float:
    return float(sum(process.cpu_times()[:4]))


_CHECKS = {
    "Every example has a headline": _has_headlines,
    "The explorer's first view is complete": _has_first_view,
}

if __name__ == "__main__":
    main()
