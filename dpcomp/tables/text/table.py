"""A table in delimited text."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from dpcomp.tables.reading import NO_SEPARATOR, Reading
from dpcomp.tables.source import Source
from dpcomp.tables.table import Chunk, Table
from dpcomp.tables.text.layout import find_layout
from dpcomp.tables.text.rows import Scan


class TextTable(Table):
    def __init__(self, source: Source, given: Reading, notes: Sequence[str] = ()) -> None:
        self._source, self._notes = source, notes
        self._layout = layout = find_layout(source, given)
        super().__init__(
            layout.names,
            layout.customs,
            given,
            format="text",
            encoding=source.encoding,
            separator=None if layout.separator == NO_SEPARATOR else layout.separator,
            header_line=layout.header_line,
            first_data_line=layout.first_data_line,
        )

    def _chunks(self, columns: Sequence[int], notes: list[str]) -> Iterator[Chunk]:
        layout = replace(self._layout, customs=self._customs)
        scan = Scan(self._source, layout, columns, self._given.last_data_line)
        yield from scan
        notes += [*self._notes, *scan.notes]
        if self._source.has_stray_bytes:
            notes.append(
                f"Some characters are not {self._source.encoding}, or were lost earlier. Each is "
                "read as “�”."
            )
