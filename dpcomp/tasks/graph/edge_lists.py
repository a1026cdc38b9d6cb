"""A table's rows as the edges of a graph."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dpcomp.algorithms.graph.common.graph import Graph
from dpcomp.errors import InputError
from dpcomp.planning.sources import Data
from dpcomp.privacy.noise import Ints
from dpcomp.tables.cells import fold, quote
from dpcomp.tables.histogram import Histogram
from dpcomp.tables.people import person_key
from dpcomp.tables.table import Table
from dpcomp.tasks.graph.options import MAX_EDGES, MAX_NODES
from dpcomp.wording import PublicNote, counted, listed

_USUAL_ENDS = (("source", "target"), ("from", "to"), ("src", "dst"), ("origin", "destination"))
_ROW_NUMBERS, _ROWS_LOOKED_AT = ("column1", "id", "index", "row", "edge"), 50
_WHAT_IT_TAKES = "An edge list has the names of two nodes in each row."


@dataclass(frozen=True)
class EdgeList:
    graph: Graph
    columns: tuple[str, ...]
    notes: list[str]


def read_edges(data: Data, columns: str | Sequence[str]) -> EdgeList:
    if isinstance(data, Histogram):
        if data.counts.shape[1:] != (2,) or columns:
            raise InputError(f"This data is counts. {_WHAT_IT_TAKES}")
        names, codes = np.unique(data.counts, return_inverse=True)
        return _checked(len(names), codes.reshape(-1, 2), (), [])
    table = data.with_totals()
    _refuse_matrix(table)
    ends = _ends(table, columns)
    found = table.categories(dict.fromkeys(ends, ()), MAX_NODES)
    if not all(found):
        raise InputError(f"This graph has over {MAX_NODES:,} nodes, which is the limit.")
    notes = [x for each in filter(None, found) for x in each.notes if not x.endswith("as two.")]
    sides = [(each.names, each.codes) for each in filter(None, found)]
    header = list(ends)
    if len(sides) == 1:
        sides, header = _split_in_two(*sides[0]), _ends_in(ends[0])
    keys = [[person_key(fold(name)) for name in names] for names, _ in sides]
    known, first = {*keys[0], *keys[1]}, [person_key(fold(name)) for name in header]
    # Among names alone, nothing else tells a header from a first edge.
    is_guessed = table.has_guessed_header and not columns and (*first,) not in _USUAL_ENDS
    if is_edge := is_guessed and len(first) == 2 and not known.isdisjoint(first):
        notes.append(f"The first line is read as an edge, from {' to '.join(map(quote, header))}.")
        known.update(first)
    elif len(table.names) > 2 or is_guessed:
        notes.append(PublicNote(f"Edges are read from the columns {listed(ends)}."))
    places = {name: place for place, name in enumerate(sorted(known, key=lambda x: (len(x), x)))}
    pairs = np.column_stack(
        [
            np.array([*map(places.get, x), -1])[codes]
            for x, (_, codes) in zip(keys, sides, strict=True)
        ]
    )
    if is_edge:
        pairs = np.vstack([pairs, [places[name] for name in first]])
    return _checked(len(places), pairs, () if is_edge else ends, notes)


def _ends(table: Table, columns: str | Sequence[str]) -> tuple[str, ...]:
    if columns:
        if len(ends := tuple(dict.fromkeys(table.find_all(columns)))) != 2:
            raise InputError(f"Choose two different columns. {_WHAT_IT_TAKES}", "columns")
        return ends
    names = {fold(name) for name in table.names}
    usual = next((pair for pair in _USUAL_ENDS if names.issuperset(pair)), None)
    if usual:
        return table.find_all(usual)
    return table.names[_starts_with_row_numbers(table) :][:2]


def _starts_with_row_numbers(table: Table) -> bool:
    """As pandas and R write them, or under a name such as id."""
    if len(table.names) < 3:
        return False
    (cells,) = table.first_cells(table.names[:1], _ROWS_LOOKED_AT)
    if table.reading["header_line"]:
        return fold(table.names[0]) in _ROW_NUMBERS and _counts_up(cells)
    if cells[0] == "" and _counts_up(cells[1:]):
        raise InputError(
            "The first line seems to be a header above row numbers. Give its line as the header."
        )
    return False


def _counts_up(cells: list[str]) -> bool:
    return cells in ([str(start + n) for n in range(len(cells))] for start in (0, 1))


def _refuse_matrix(table: Table) -> None:
    if (width := len(table.names)) < 4:
        return
    (firsts,) = table.first_cells(table.names[:1], width + 1)
    is_labelled = [*map(fold, firsts)] == [*map(fold, table.names[1:])]
    is_square = len(firsts) == width and not table.reading["header_line"]
    if is_labelled or (is_square and firsts == table.preview(1)[0]):
        raise InputError(f"This table is an adjacency matrix. {_WHAT_IT_TAKES}")


def _split_in_two(texts: Sequence[str], codes: Ints) -> list[tuple[tuple[str, ...], Ints]]:
    """Two words with a space between them are read as one column of text, with any weight."""
    words = [_ends_in(text) for text in texts]
    if {*map(len, words)} != {2}:
        raise InputError(f"This table has one column. {_WHAT_IT_TAKES}")
    return [(side, codes) for side in zip(*words, strict=True)]


def _ends_in(line: str) -> list[str]:
    words = line.split()
    return words[:2] if len(words) == 3 and words[2].replace(".", "").isdecimal() else words


def _checked(nodes: int, pairs: Ints, columns: tuple[str, ...], notes: list[str]) -> EdgeList:
    if len(pairs) > MAX_EDGES or nodes > MAX_NODES:
        raise InputError(f"A graph may have {MAX_EDGES:,} edges and {MAX_NODES:,} nodes.")
    whole = pairs[(pairs >= 0).all(axis=1)]
    graph, loops = Graph.of(nodes, whole), int((whole[:, 0] == whole[:, 1]).sum())
    if nodes < 3 or not len(graph.edges):
        raise InputError(
            f"These columns give {counted(nodes, 'node')} and {counted(len(graph.edges), 'edge')}, "
            f"which is too few. {_WHAT_IT_TAKES} It is no matrix of ones and zeros."
        )
    dropped = {
        "without a name at one end": len(pairs) - len(whole),
        "from a node to itself": loops,
        "with an earlier edge's nodes, in either direction": len(whole) - loops - len(graph.edges),
    }
    notes += [PublicNote(f"Dropped {counted(n, 'row')} {why}.") for why, n in dropped.items() if n]
    if not np.isin(whole[:, 0], whole[:, 1], kind="table").any():
        notes.append(PublicNote("No node is in both columns, so there are no triangles."))
    return EdgeList(graph, columns, notes)
