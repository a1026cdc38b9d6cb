"""Graphs and streams: their agreement with the references, their speed, and their largest sizes.

FOLDER holds facebook.txt.gz and email-eu-core.txt.gz, from the Stanford Large Network Dataset
Collection.
"""

import io
import os
import subprocess
import sys
import tempfile
import time
import timeit
from pathlib import Path

import click
import networkx as nx
import numpy as np
import pandas as pd

import dpcomp
from dpcomp.algorithms.graph.common.base import PROBLEMS, Question, answer
from dpcomp.algorithms.graph.common.graph import Graph
from dpcomp.algorithms.graph.common.local_sensitivity import local_sensitivities
from dpcomp.cli.output import print_table
from dpcomp.planning.sources import open_source
from dpcomp.tasks.graph.edge_lists import read_edges

REFERENCE = Path(__file__).parents[1] / "tests" / "reference"
folder_argument = click.argument("folder", type=click.Path(exists=True, path_type=Path))


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command()
@folder_argument
def agreement(folder: Path) -> None:
    """The exact counts, and the errors over the reference's."""
    for facts in pd.read_csv(REFERENCE / "graph-facts.csv").itertuples():
        graph = read_edges(open_source(folder / f"{facts.graph}.txt.gz"), ()).graph
        stars = [answer(graph, Question("stars", "edge", graph.nodes, k))[0] for k in (2, 3)]
        local = local_sensitivities(graph, Question("triangles", "edge", graph.nodes))[0]
        ours = [graph.nodes, len(graph.edges), graph.degrees.max(), graph.triangles, *stars, local]
        click.echo(f"{facts.graph}: counts agree: {ours == [*facts[2:4], *facts[5:]]}")
    lines = []
    for row in pd.read_csv(REFERENCE / "graph-error.csv").itertuples():
        asked = {"statistic": row.statistic, "algorithms": row.algorithm, "epsilons": row.epsilon}
        trials = 1000 if row.statistic == "degrees" else 10_000
        ours = dpcomp.graph(folder / f"{row.graph}.txt.gz", **asked, trials=trials)[row.metric][0]
        lines.append([row.graph, row.algorithm, f"{row.epsilon:g}", f"{ours / row.value:.3f}"])
    print_table(["graph", "algorithm", "epsilon", "ours / reference"], lines, "<<>>")


@main.command()
@folder_argument
def speed(folder: Path) -> None:
    """Triangles on Facebook: the default frontier, and counting beside NetworkX."""
    path = folder / "facebook.txt.gz"
    click.echo(f"The default frontier: {_whole_process('graph', path, '--statistic=triangles')[0]}")
    graph = read_edges(open_source(path), ()).graph
    network = nx.Graph(graph.edges.tolist())
    counters = lambda: Graph(graph.nodes, graph.edges).triangles, lambda: nx.triangles(network)
    ours, theirs = (min(timeit.repeat(count, number=1, repeat=5)) for count in counters)
    click.echo(f"Counting: {ours:.4f} s, and {theirs:.3f} s in NetworkX: {theirs / ours:.0f} times")


@main.command()
def sizes() -> None:
    """A million edges among 200,000 nodes, and a million steps. 25 trials at one level."""
    rng, lines = np.random.default_rng(0), []
    with tempfile.TemporaryDirectory() as name:
        edges, steps = Path(name, "edges.txt"), Path(name, "steps.npy")
        np.savetxt(edges, 200_000 * rng.random((10**6, 2)) ** 2, "%d")
        np.save(steps, rng.poisson(2, 10**6))
        runs = {
            x: [
                "graph",
                edges,
                "--epsilons=1",
                *map("--{}={}".format, ("neighbours", "statistic"), x.split("-")),
            ]
            for x in PROBLEMS
        }
        runs |= {f"stream {x}": ["stream", steps, x] for x in ("--epsilons=1", "--rhos=0.5")}
        for title, words in runs.items():
            cost, rows = _whole_process(*words, "--trials=25")
            lines.append([title, cost, ", ".join(rows["algorithm"])])
    print_table(["run", "cost", "ran"], lines, "<><")


def _whole_process(*words: object) -> tuple[str, pd.DataFrame]:
    command = [sys.executable, "-m", "dpcomp", *map(str, words), "--jobs=1", "--format=csv"]
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        rows = pd.read_csv(io.BytesIO(process.stdout.read()))
        megabytes = os.wait4(process.pid, 0)[2].ru_maxrss / 1024
    return f"{time.perf_counter() - start:.1f} s, {megabytes:,.0f} MB", rows


if __name__ == "__main__":
    main()
