"""The options of graphs."""

from dpcomp.algorithms.graph.common.base import DEGREES, EDGE, STATISTICS, UNITS
from dpcomp.bench.options import option
from dpcomp.planning.common_options import (
    SettleOptions,
    TaskOptions,
    epsilons_option,
    parse_columns,
    trials_option,
)

MAX_NODES, MAX_EDGES = 2**22, 10_000_000


class GraphOptions(TaskOptions, SettleOptions):
    """Compare ways to release a statistic of the graph in SOURCE.

    SOURCE is an edge list, with the names of two nodes in each row, or an example's name.

    \b
    dpcomp graph nearby-cities --statistic degrees
    dpcomp graph friends.txt --statistic triangles --neighbours node --max-nodes 5000
    """

    statistic: str = option(
        DEGREES,
        "degrees is the number of nodes with each number of edges. The others are one count each.",
        among=STATISTICS,
        is_essential=True,
    )
    neighbours: str = option(
        EDGE,
        "To protect a node is to protect all of its edges, which costs far more.",
        label="Protect each",
        among=UNITS,
        is_essential=True,
    )
    columns: str | tuple[str, ...] = option(
        (),
        "The two columns that name an edge's ends.",
        shape="A,B",
        unset="source and target, or the first two",
        parse=parse_columns,
    )
    k: int | None = option(
        None,
        "A star is a node with k of its edges.",
        label="Edges in a star",
        unset="2",
        low=2,
        high=5,
    )
    max_nodes: int | None = option(
        None,
        "To protect nodes: a public upper limit on their number.",
        label="Most nodes",
        unset="the next power of two, which is not private",
        low=3,
        high=2 * MAX_NODES,
    )
    epsilons: tuple[float, ...] = epsilons_option((0.1, 0.3, 1.0, 3.0, 10.0))
    trials: int = trials_option(200)
