"""The size of the table that trials meet, which may be a part of the one that was read."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, fields
from typing import Any


@dataclass(frozen=True)
class Extent:
    records: int
    classes: int
    features: int

    def __str__(self) -> str:
        return ", ".join(extent_words([self]).values())


@dataclass(frozen=True)
class WholeTable:
    class_sizes: Sequence[int]
    features: int
    is_generated: bool = False
    """A synthetic problem is made at the size that is asked for, and never cut down."""

    def under(self, conditions: Mapping[str, Any]) -> Extent:
        """Fewer classes hold fewer records, whatever `size` allows."""
        classes = conditions.get("classes") or len(self.class_sizes)
        if self.is_generated:
            records = conditions.get("size") or sum(self.class_sizes)
        else:
            kept = sum(sorted(self.class_sizes, reverse=True)[:classes])
            records = min(kept, conditions.get("size") or kept)
        return Extent(records, classes, conditions.get("attributes") or self.features)

    def extents(self, conditions: Iterable[Mapping[str, Any]]) -> list[Extent]:
        return list(dict.fromkeys(map(self.under, conditions)))


def extent_words(extents: Sequence[Extent]) -> dict[str, str]:
    """For each figure, words such as “2 or 6 classes” or “100 to 900 records”."""
    words = {}
    for noun in (each.name for each in fields(Extent)):
        values = sorted({asdict(extent)[noun] for extent in extents})
        ends = dict.fromkeys(f"{value:,}" for value in (values[0], values[-1]))
        span = (" or " if len(values) == 2 else " to ").join(ends)
        words[noun] = f"{span} {noun.removesuffix('s') if values == [1] else noun}"
    return words


def words_apart(extents: Sequence[Extent]) -> dict[Extent, str]:
    """For each, the figures that not all of them share."""
    spans = extent_words(extents).values()
    return {
        extent: ", ".join(text for text in extent_words([extent]).values() if text not in spans)
        for extent in extents
    }
