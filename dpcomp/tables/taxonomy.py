"""What is public about a table's columns: trees over categories, and bounds of numbers."""

import difflib
import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Self

from dpcomp.algorithms.records import Attribute, Edges
from dpcomp.errors import InputError
from dpcomp.tables.cells import fold, quote

MAX_TAXONOMY_BYTES = 2**20
MAX_DEPTH = 32
MAX_CATEGORIES = 1000
LARGEST_NUMBER = 1e100

_EXAMPLE = '{"name": "Any", "children": [{"name": "red"}, {"name": "blue"}]}'
_TOP_KEYS = ("categorical", "numeric_bounds")
_NODE_KEYS = ("name", "children")
_BOUNDS_KEYS = ("min", "max")
# They tell people where a taxonomy comes from.
_REMARKS = ("credit", "source", "licence", "changes", "notes", "missing_value")
_MOST_KEYS_NAMED = 5


@dataclass(frozen=True)
class Tree:
    leaves: tuple[str, ...]
    nodes: dict[Edges, str]
    """The name of each inner node, by the edges between its children."""

    @classmethod
    def flat(cls, leaves: tuple[str, ...]) -> Self:
        return cls(leaves, {tuple(map(float, range(len(leaves) + 1))): "any"})

    @property
    def attribute(self) -> Attribute:
        return Attribute(0.0, float(len(self.leaves)), tuple(self.nodes))

    def name_of(self, lo: float, hi: float) -> str:
        """The name of the node with these ends, or else the categories between them."""
        named = (name for edges, name in self.nodes.items() if (edges[0], edges[-1]) == (lo, hi))
        return next(named, "") or " | ".join(self.leaves[int(lo) : int(hi)])


@dataclass(frozen=True)
class UnusedKey:
    key: str
    place: str
    meant: str | None
    """A key that is missing there, and that this one resembles."""


@dataclass(frozen=True)
class Taxonomy:
    trees: dict[str, Tree] = field(default_factory=dict)
    bounds: dict[str, tuple[float, float]] = field(default_factory=dict)
    unused: tuple[UnusedKey, ...] = ()

    @property
    def notes(self) -> list[str]:
        return [
            f"The taxonomy's key {quote(each.key)} {each.place} is not used."
            for each in self.unused[:_MOST_KEYS_NAMED]
        ]

    def check_spelling(self) -> None:
        for each in self.unused:
            if each.meant:
                raise InputError(
                    f"The taxonomy has the key {quote(each.key)} {each.place}, which means "
                    f"nothing. Did you mean {each.meant!r}?"
                )


def read_taxonomy(content: bytes | str) -> Taxonomy:
    if len(content) > MAX_TAXONOMY_BYTES:
        raise InputError(f"A taxonomy may have {MAX_TAXONOMY_BYTES:,} bytes. This one is larger.")
    try:
        document = json.loads(content)
    except RecursionError:
        raise _too_deep() from None
    except ValueError as error:
        raise InputError(f"The taxonomy is not JSON: {error}.") from None
    match document:
        case {"categorical": _} | {"numeric_bounds": _}:
            trees, bounds = document.get("categorical", {}), document.get("numeric_bounds", {})
            if isinstance(trees, dict) and isinstance(bounds, dict):
                return Taxonomy(
                    {column: _tree(column, root) for column, root in trees.items()},
                    {column: _bounds(column, ends) for column, ends in bounds.items()},
                    tuple(dict.fromkeys(_unused_keys(document))),
                )
    raise InputError(
        'A taxonomy has "categorical", "numeric_bounds" or both, each with an entry for a column, '
        f'as in {{"categorical": {{"colour": {_EXAMPLE}}}}}.'
    )


def _tree(column: str, root: Any) -> Tree:
    leaves: dict[str, str] = {}
    nodes: dict[Edges, str] = {}

    def walk(node: Any, depth: int) -> None:
        if depth > MAX_DEPTH:
            raise _too_deep()
        match node:
            case {"children": [*children]} if children:
                edges = [float(len(leaves))]
                for child in children:
                    walk(child, depth + 1)
                    edges.append(float(len(leaves)))
                # Refining a node with one child would spend epsilon and show nothing.
                if len(children) > 1:
                    nodes[tuple(edges)] = str(node.get("name", ""))
            case {"name": str() | int() | float() as name} if not node.get("children"):
                if fold(str(name)) in leaves:
                    raise InputError(f"The taxonomy of {column!r} lists {quote(name)} twice.")
                leaves[fold(str(name))] = str(name)
            case _:
                raise InputError(
                    f"The taxonomy of {column!r} has {quote(json.dumps(node))} where a node "
                    f"belongs. Write nodes as in {_EXAMPLE}."
                )

    walk(root, 0)
    if len(leaves) > MAX_CATEGORIES:
        raise InputError(f"The taxonomy of {column!r} has over {MAX_CATEGORIES:,} categories.")
    return Tree(tuple(leaves.values()), nodes)


def _bounds(column: str, ends: Any) -> tuple[float, float]:
    match ends:
        case {"min": int() | float() as lo, "max": int() | float() as hi}:
            if -LARGEST_NUMBER <= lo < hi <= LARGEST_NUMBER:
                return float(lo), float(hi)
    raise InputError(
        f'The bounds of {column!r} need a "min" below a "max", as in {{"min": 0, "max": 100}}.'
    )


def _unused_keys(document: Mapping[str, Any]) -> Iterator[UnusedKey]:
    """Of a document whose trees and bounds have been read."""
    yield from _unused_in(document, _TOP_KEYS, "at its top")
    for column, ends in document.get("numeric_bounds", {}).items():
        yield from _unused_in(ends, _BOUNDS_KEYS, f"in the bounds of {column!r}")
    for column, root in document.get("categorical", {}).items():
        nodes = [root]
        while nodes:
            node = nodes.pop()
            yield from _unused_in(node, _NODE_KEYS, f"in the tree of {column!r}")
            nodes += node.get("children") or []


def _unused_in(entry: Mapping[str, Any], known: tuple[str, ...], place: str) -> Iterator[UnusedKey]:
    missing = [key for key in known if key not in entry]
    for key in entry:
        if key not in (*known, *_REMARKS):
            alike = difflib.get_close_matches(key.lower(), missing, n=1)
            yield UnusedKey(key, place, next(iter(alike), None))


def _too_deep() -> InputError:
    return InputError(f"A taxonomy may be {MAX_DEPTH} levels deep. This one is deeper.")
