"""Every sensitivity, by enumeration: all graphs on up to six nodes."""

import functools
import itertools

import networkx as nx
import numpy as np
import pytest

from dpcomp.algorithms.graph import edge_addition
from dpcomp.algorithms.graph.common import walks
from dpcomp.algorithms.graph.common.base import STATISTICS, Question, answer
from dpcomp.algorithms.graph.common.bounds import powers_of_two
from dpcomp.algorithms.graph.common.graph import Graph, choose
from dpcomp.algorithms.graph.common.local_sensitivity import local_sensitivities
from dpcomp.algorithms.graph.flow import bounded_edges
from dpcomp.algorithms.graph.ladder import Ladder
from dpcomp.algorithms.graph.linear_program import bounded_triangles

COUNTS = [("triangles", 2), ("stars", 2), ("stars", 3), ("stars", 4)]


@functools.cache
def shapes():
    """One of each shape."""
    atlas = [each for each in nx.graph_atlas_g() if 3 <= len(each) <= 6]
    return [Graph.of(len(each), np.array(each.edges, int)) for each in atlas]


def edge_neighbours(graph):
    return [graph.toggled(*pair) for pair in itertools.combinations(range(graph.nodes), 2)]


def node_neighbours(graph):
    return [graph.without_node(node) for node in range(graph.nodes)]


def greatest_change(figures, neighbours):
    return max(
        np.abs(figures(graph) - figures(other)).sum()
        for graph in shapes()
        if graph.nodes == 6
        for other in neighbours(graph)
    )


@pytest.mark.parametrize(("statistic", "k"), [*((x, 2) for x in STATISTICS), ("stars", 3)])
@pytest.mark.parametrize("unit", ["edge", "node"])
def test_the_global_sensitivity_is_the_greatest_change(statistic, k, unit):
    question = Question(statistic, unit, 6, k)
    neighbours = edge_neighbours if unit == "edge" else node_neighbours
    assert greatest_change(lambda x: answer(x, question), neighbours) == question.sensitivity


def test_an_edge_moves_running_counts_and_sorted_degrees_by_two():
    question = Question("degrees", "edge", 6)
    assert greatest_change(lambda x: answer(x, question).cumsum(), edge_neighbours) == 2
    assert greatest_change(lambda x: np.sort(x.degrees), edge_neighbours) == 2


@pytest.mark.parametrize(("statistic", "k"), COUNTS)
def test_local_sensitivities_are_the_greatest_within_each_distance(statistic, k):
    """That holds if the first is exact, and each further one is the greatest among neighbours."""
    for graph in shapes():
        question, others = Question(statistic, "edge", graph.nodes, k), edge_neighbours(graph)
        own, count = local_sensitivities(graph, question), answer(graph, question)
        assert own[0] == max(abs(answer(x, question) - count)[0] for x in others)
        near = np.max([local_sensitivities(x, question) for x in [graph, *others]], axis=0)
        assert np.array_equal(own[1:], near[:-1])
        assert max(own[-1], 1) == question.sensitivity


@pytest.mark.parametrize(("statistic", "k"), COUNTS[:3])
def test_an_edge_changes_no_counts_chance_on_the_ladder_by_more_than_epsilon(statistic, k):
    def chances(graph):
        edges, scores = Ladder().rungs(graph, Question(statistic, "edge", graph.nodes, k), 2.0)
        weights = np.exp(scores[edges.searchsorted(np.arange(edges[0] + 0.5, edges[-1])) - 1])
        return weights / weights.sum()

    losses = [
        np.abs(np.log(own / chances(other))).max()
        for graph in shapes()[::4]
        for own in [chances(graph)]
        for other in edge_neighbours(graph)
    ]
    assert 1 < max(losses) <= 2 + 1e-9


@pytest.mark.slow
@pytest.mark.parametrize("bound", [1, 2, 4])
def test_a_node_moves_bounded_degrees_as_stated_whatever_the_nodes_names(bound):
    pairs = np.array([*itertools.combinations(range(6), 2)])
    subsets = np.arange(2 ** len(pairs))
    has = (subsets[:, None] >> np.arange(len(pairs))) % 2 == 1
    degrees = np.array([walks.bounded_degrees(pairs[each], 6, bound) for each in has])
    running, stars = (degrees[..., None] <= np.arange(bound + 1)).sum(axis=1), choose(degrees, 2)
    changes, of_stars = [], []
    for node in range(6):
        without = subsets & (1 << np.flatnonzero((pairs != node).all(axis=1))).sum()
        changes.append(np.abs(running - (running[without] - 1)).sum(axis=1).max())
        of_stars.append(np.abs(stars.sum(axis=1) - stars.sum(axis=1)[without]).max())
    assert max(changes) == bound + 1
    assert max(of_stars) <= edge_addition.star_sensitivity(np.array(bound), 2)


def test_a_node_moves_the_scores_that_choose_a_bound_by_at_most_one():
    def scores(graph):
        piles = np.array([each[-1] for each in edge_addition.bounded_histograms(graph, 6)])
        return edge_addition._scores(piles, powers_of_two(5) + 1.0, 50, 50)

    changes = [abs(scores(x) - scores(y)).max() for x in shapes() for y in node_neighbours(x)]
    assert 0 < max(changes) <= 1


@pytest.mark.slow
@pytest.mark.parametrize("bound", [1, 2, 4])
def test_a_node_moves_the_flow_and_the_linear_program_by_the_bound(bound):
    assert greatest_change(lambda x: bounded_edges(x, bound), node_neighbours) == bound
    change = greatest_change(lambda x: bounded_triangles(x, (bound,)), node_neighbours)
    assert change == pytest.approx(bound)
