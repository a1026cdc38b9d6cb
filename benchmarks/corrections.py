"""What making the original algorithms private does to their error, on DPBench's histograms.

Run `dpcomp datasets import dpbench` first. Each figure is the corrected form's mean error over the
original's at ε = 0.1: the geometric mean over the histograms, then the least and the greatest.
"""

import math
import statistics

import click

import dpcomp
from dpcomp.bundled.dpbench import published
from dpcomp.cli.output import print_table

_SCALES = (10**3, 10**5, 10**7)
_PAIRS = {
    (4096,): [
        ("dawa", "dawa-dpbench"),
        ("dawa-penalised", "dawa-dpbench"),
        ("efpa", "efpa-dpbench"),
        ("sf", "sf-dpbench"),
    ],
    (64, 64): [("dawa", "dawa-dpbench"), ("dawa-penalised", "dawa-dpbench")],
}


@click.command(help=__doc__)
@click.option("--trials", type=click.IntRange(1), default=25, show_default=True)
def main(trials: int) -> None:
    table = []
    for domain, pairs in _PAIRS.items():
        labels = sorted({label for pair in pairs for label in pair})
        by_scale = [_errors(domain, scale, labels, trials) for scale in _SCALES]
        for ours, theirs in pairs:
            ratios = ([each[ours] / each[theirs] for each in errors] for errors in by_scale)
            table.append([ours, f"{len(domain)}D", *map(_spread, ratios)])
    print_table(["algorithm", "", *(f"1e{math.log10(n):.0f}" for n in _SCALES)], table, "<<>>>")


def _errors(
    domain: tuple[int, ...], scale: int, labels: list[str], trials: int
) -> list[dict[str, float]]:
    histograms = [each.histogram().counts for each in published().values()]
    results = [
        dpcomp.run(x, domain=domain, scale=scale, algorithms=labels, epsilons=0.1, trials=trials)
        for x in histograms
        if x.ndim == len(domain)
    ]
    return [dict(zip(each["algorithm"], each["rmse_mean"], strict=True)) for each in results]


def _spread(ratios: list[float]) -> str:
    return f"{statistics.geometric_mean(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f})"


if __name__ == "__main__":
    main()
