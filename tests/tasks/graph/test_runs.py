"""Edge lists as people publish them, and the figures that follow."""

import json
import math

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import dpcomp
from dpcomp.algorithms.graph.common.base import PROBLEMS, Question
from dpcomp.algorithms.graph.common.graph import Graph
from dpcomp.algorithms.graph.common.local_sensitivity import local_sensitivities
from dpcomp.cli.main import main
from dpcomp.planning.sources import open_source
from dpcomp.tasks.graph.edge_lists import read_edges

NETWORK = nx.powerlaw_cluster_graph(300, 5, 0.6, seed=0)
EDGES = nx.to_pandas_edgelist(NETWORK)


@pytest.mark.parametrize(
    "text",
    [
        "1 2\n2 3\n3 1\n3 4\n",
        "# Nodes: 4 Edges: 6\n# FromNodeId\tToNodeId\n1\t2\n2\t1\n2\t3\n1\t3\n3\t4\n4\t4\n",
        "% sym unweighted\n% 4 4 4\n1 2 1 1200\n2 3 1 1201\n1 3 1 1202\n3 4 1 1203\n",
        "id;Target;SOURCE\r\n1;Ann;Bob\r\n2;bob;Cy\r\n\r\n3;ANN;Cy\r\n4;Cy;Di\r\n5;;Di\r\n",
        "Ann,Bob\nBob,Cy\nAnn,Cy\nCy,Di\n",
        "Di Cy\nAnn Bob\nBob Cy\nAnn Cy\n",
        "a,b\n1,2.0\n2,3.0\n1,3.0\n3,4.0\n",
        "1 2 {'weight': 4}\n2 3 {'weight': 4}\n1 3 {'weight': 5}\n3 4 {}\n",
    ],
)
def test_edge_lists_as_people_publish_them_give_the_same_graph(tmp_path, text):
    (path := tmp_path / "edges.txt").write_text(text, newline="")
    graph = read_edges(open_source(path), ()).graph
    assert (sorted(graph.degrees), graph.triangles) == ([1, 2, 2, 3], 1)


def test_what_is_dropped_is_said():
    rows = dpcomp.graph([[0, 1], [1, 0], [1, 2], [5, 5]], statistic="edges", trials=1)
    notes = " ".join(rows.attrs["notes"])
    assert "1 row from a node to itself" in notes and "1 row with an earlier edge" in notes


@pytest.mark.parametrize(
    ("source", "given", "said"),
    [
        ("flight-delays", {}, "is counts"),
        (pd.DataFrame({"a": [1, 2, 3]}), {}, "one column"),
        (
            pd.DataFrame(nx.to_numpy_array(nx.path_graph(5), dtype=int)).add_prefix("n"),
            {},
            "adjacency matrix",
        ),
        (EDGES, {"columns": "source"}, "two different"),
        (EDGES, {"k": 3}, "size of a star"),
        (EDGES, {"neighbours": "node", "max_nodes": 299}, "has 300 nodes"),
        (EDGES, {"algorithms": "ladder"}, "does not give degrees under edge"),
    ],
)
def test_bad_input_is_refused_with_its_cause(source, given, said):
    with pytest.raises(dpcomp.InputError, match=said):
        dpcomp.graph(source, **given)


def test_counts_are_exact():
    truths = [
        dpcomp.graph(EDGES, statistic=statistic, k=k, epsilons=1, trials=1)["truth"][0]
        for statistic, k in [("edges", None), ("triangles", None), ("stars", 2), ("stars", 3)]
    ]
    stars = [sum(math.comb(degree, k) for _, degree in NETWORK.degree) for k in (2, 3)]
    assert truths == [NETWORK.size(), sum(nx.triangles(NETWORK).values()) // 3, *stars]


def test_median_errors_have_their_closed_forms():
    rows = dpcomp.graph(EDGES, statistic="triangles", epsilons=0.5, trials=4000, jobs=1)
    errors = rows.set_index("algorithm")["median_abs_error"]
    local = local_sensitivities(Graph.of(300, EDGES.to_numpy()), Question("triangles", "edge", 300))
    smooth = (local * np.exp(-0.5 / 6 * np.arange(len(local)))).max()
    weights = np.append(1, 2 * np.repeat(np.exp(-0.25 * np.arange(1, 601)), local.astype(int)))
    ladder = weights.cumsum().searchsorted(weights.sum() / 2)
    expected = {"ladder": ladder, "laplace": 298 * math.log(2) / 0.5, "smooth": 6 * smooth / 0.5}
    assert errors.to_dict() == pytest.approx(expected, rel=0.08)
    assert rows["error_mean"].tolist() == pytest.approx(rows["median_relative_error"].tolist())


@pytest.mark.parametrize("problem", PROBLEMS)
def test_each_problem_runs_and_its_best_gets_near_the_truth(problem):
    neighbours, statistic = problem.split("-")
    words = f"graph country-borders --statistic {statistic} --neighbours {neighbours} --format json"
    done = CliRunner().invoke(main, [*words.split(), "--epsilons=0.1,10000", "--trials=25"])
    rows = pd.DataFrame(json.loads(done.stdout))
    assert rows["unranked"].isna().all() and {*rows["unit"]} == {neighbours}
    score = "mean_ks" if statistic == "degrees" else "median_relative_error"
    assert (
        rows.query("epsilon > 1")[score].max() < 0.05 < rows.query("epsilon < 1")[score].max() * 9
    )


def test_the_order_and_direction_of_rows_change_no_figure():
    turned = EDGES[::-1].set_axis(["target", "source"], axis=1)
    first, second = (
        dpcomp.graph(x, neighbours="node", trials=5)["mean_ks"] for x in (EDGES, turned)
    )
    assert first.equals(second)
