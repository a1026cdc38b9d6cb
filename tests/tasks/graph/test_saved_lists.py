"""Edge lists as other tools save them."""

import pandas as pd
import pytest

from dpcomp.errors import InputError
from dpcomp.planning.sources import open_content, open_source
from dpcomp.tasks.graph.edge_lists import read_edges

PAIRS = pd.DataFrame([(0, 2), (1, 2), (2, 3), (1, 3), (0, 3)])
NAMED = PAIRS.map(["ann", "bob", "target", "dee"].__getitem__)


@pytest.mark.parametrize(
    "saved",
    [
        PAIRS,
        NAMED.to_csv(header=["source", "target"], index=False),
        PAIRS.to_csv(header=["a", "b"]),
        PAIRS.to_csv(header=["node1", "node2"], index_label="id"),
        NAMED.assign(weight=1).to_csv(header=False, index=False, sep=" "),
    ],
)
def test_each_gives_the_same_graph(saved):
    data = open_content(saved.encode()) if isinstance(saved, str) else open_source(saved)
    assert sorted(read_edges(data, ()).graph.degrees) == [2, 2, 3, 3]


@pytest.mark.parametrize("labels", [True, False])
def test_an_adjacency_matrix_is_refused(labels):
    rows = [[0, 2, 3, 0], [2, 0, 5, 0], [3, 5, 0, 7], [0, 0, 7, 0]]
    saved = pd.DataFrame(rows, [*"abcd"], [*"abcd"]).to_csv(header=labels, index=labels)
    with pytest.raises(InputError, match="adjacency matrix"):
        read_edges(open_content(saved.encode()), ())


def test_row_numbers_under_a_header_that_looks_like_names_are_not_nodes():
    saved = NAMED.to_csv(header=["a", "b"]).encode()
    with pytest.raises(InputError, match="seems to be a header"):
        read_edges(open_content(saved), ())
    assert read_edges(open_content(saved, {"header_line": 1}), ()).graph.nodes == 4
