"""The error of `auto` over that of the best published algorithm in each case, known afterwards.

Run `dpcomp datasets import dpbench` first. All runs are at ε = 0.1, on 1,024 or 64 x 64 cells.
`auto` was tuned on the groups "generated" and "tuned on" alone. Related histograms share a group.
"""

import itertools
import statistics
from collections.abc import Iterator

import click
import numpy as np

import dpcomp
from dpcomp.bundled import examples
from dpcomp.bundled.dpbench import published
from dpcomp.cli.output import print_table
from dpcomp.privacy.noise import Ints
from dpcomp.tasks.ranges.plan import default_algorithms

SCALES = (10**3, 10**4, 10**5, 10**6, 10**7)
DOMAINS = {1: (1024,), 2: (64, 64)}
WORKLOADS = {1: ("prefix", "random"), 2: ("random",)}
GROUPS = ("generated", "tuned on", "held out", "bundled")
_TUNED_ON = ("HEPTH", "ADULT", "MEDCOST", "PATENT", "MDSALARY", "LC-REQ", "SF-", "GOWALLA", "LOAN")


def shapes(group: str, dimensions: int) -> Iterator[tuple[str, Ints]]:
    domain = DOMAINS[dimensions]
    if group == "generated":
        for name, weights in _generated(domain).items():
            yield name, (weights / weights.sum() * 1e9).astype(np.int64)
        return
    for each in (examples() if group == "bundled" else published()).values():
        histogram = each.histogram()
        is_tuned_on = each.name.startswith(_TUNED_ON) and each.name != "MDSALARY-OVERT"
        sides = histogram.counts.shape
        fits = len(sides) == dimensions and not any(np.mod(sides, domain))
        if fits and is_tuned_on == (group == "tuned on"):
            yield each.name, histogram.coarsened(domain).counts


def _generated(domain: tuple[int, ...]) -> dict[str, np.ndarray]:
    rng, places = np.random.default_rng(0), (np.indices(domain).T + 0.5) / domain

    def bump(centre: np.ndarray | float, width: float) -> np.ndarray:
        return np.exp(-np.square((places - centre) / width).sum(axis=-1) / 2)

    bumps = (bump(rng.random(len(domain)), width) / width for width in rng.uniform(0.005, 0.06, 7))
    steps = rng.lognormal(0, 1.2, (11,) * len(domain))[*(places * 11).astype(int).T].T
    return {
        "bell": bump(0.45, 0.15),
        "bumps": sum(bumps),
        "steps": steps,
        "rough": bump(0.3, 0.4) * rng.lognormal(0, 1, domain),
        "spikes": rng.lognormal(0, 1.5, domain) * (rng.random(domain) < 0.02),
        "power law": (places.sum(axis=-1) + 0.002) ** (-0.4 - len(domain)),
        "flat": np.ones(domain),
        "nearly flat": (8 + np.sin(9 * places.sum(axis=-1))) * rng.lognormal(0, 0.15, domain),
        "ramp": 0.7 + places.mean(axis=-1),
    }


def errors(counts: Ints, scale: int, workload: str, labels: list[str], trials: int) -> list[float]:
    options = {"scale": scale, "workload": workload, "epsilons": 0.1, "trials": trials}
    return list(dpcomp.run(counts, algorithms=labels, jobs=1, **options)["rmse_mean"])


def rivals(dimensions: int) -> list[str]:
    return [name for name in default_algorithms(dimensions) if name != "auto"]


@click.command(help=__doc__)
@click.option("--dimensions", type=click.IntRange(1, 2), default=1, show_default=True)
@click.option("--group", type=click.Choice(GROUPS), default="held out", show_default=True)
@click.option("--trials", type=click.IntRange(1), default=25, show_default=True)
def main(dimensions: int, group: str, trials: int) -> None:
    ratios: dict[str, dict[int, list[float]]] = {}
    cases = itertools.product(shapes(group, dimensions), SCALES, WORKLOADS[dimensions])
    for (name, counts), scale, workload in cases:
        own, *others = errors(counts, scale, workload, ["auto", *rivals(dimensions)], trials)
        for row in (name, "All"):
            ratios.setdefault(row, {}).setdefault(scale, []).append(own / min(others))
    table = []
    for name, by_scale in sorted(ratios.items(), key=lambda pair: pair[0] == "All"):
        means = [*map(statistics.geometric_mean, by_scale.values())]
        table.append([name, *(f"{x:.3f}" for x in (*means, statistics.geometric_mean(means)))])
    print_table(["", *(f"{scale:,}" for scale in SCALES), "All"], table, "<" + ">" * 6)


if __name__ == "__main__":
    main()
