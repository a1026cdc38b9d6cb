"""Which two inputs a guarantee makes hard to tell apart."""

import enum


class Neighbours(enum.Enum):
    RECORD_ADDED = "one record added or removed", 1, ()
    RECORD_MOVED = (
        "one record moved, against twice epsilon, because the record count is public",
        2,
        ("record count",),
    )
    EDGE = "one edge added or removed", 1, ()
    NODE = "one node added or removed, with all its edges", 1, ()
    EDGE_OR_NODE = "one edge or one node, as each case says", 1, ()

    def __init__(self, words: str, steps: int, public: tuple[str, ...]) -> None:
        """`steps` records are added or removed between two neighbours, and each may cost epsilon.

        Neighbours agree in the `public` facts, so an algorithm may use those without paying.
        """
        self.words, self.steps, self.public = words, steps, public
