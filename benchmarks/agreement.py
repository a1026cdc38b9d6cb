"""Our errors against the original engine's, on DPBench's own histograms.

Run `dpcomp datasets import dpbench` first. Exits with status 1 if a row does not agree.
"""

import click
from tqdm import tqdm

from dpcomp.bundled.dpbench import published
from dpcomp.cli.output import print_table
from tests.tasks.ranges import reference

_SETTING = ("dataset", "domain", "epsilon", "algorithm")


@click.command(help=__doc__)
@click.option("--trials", type=click.IntRange(100), default=200, show_default=True)
def main(trials: int) -> None:
    rows, table, agreeing = reference.rows("error-dpbench.csv"), [], 0
    for row in tqdm(rows, unit=" rows", leave=False, disable=None):
        counts = published()[row["dataset"].lower()].histogram().counts
        ours = reference.repeat(row, counts, row["algorithm"], trials)
        gap = reference.gap(row, ours)
        agreeing += (agrees := reference.agrees(row, gap))
        errors = [f"{float(side['rmse_mean']):,.1f}" for side in (row, ours)]
        verdict = "" if agrees else "DIFFERS"
        table.append([*(row[key] for key in _SETTING), *errors, f"{gap:+.0%}", verdict])
    print_table([*_SETTING, "original", "ours", "of the allowed gap", ""], table, "<>><>>><")
    click.echo(f"\n{agreeing} of {len(rows)} rows agree.")
    raise SystemExit(agreeing < len(rows))


if __name__ == "__main__":
    main()
