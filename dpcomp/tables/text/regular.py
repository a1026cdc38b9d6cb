"""The quick way, with Arrow, for lines that have no quirk. It gives up at the first doubt."""

import contextlib
import functools
import itertools
import re
from collections import deque
from collections.abc import Collection, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from dpcomp.tables.cells import NUMBER_STYLES, Plain, Style, Texts
from dpcomp.tables.text.layout import Layout
from dpcomp.tables.text.records import END, PADDING

_THREADS, _AT_ONCE = 2, 2**20
_USUAL_GAPS = pa.array(["", "NA", "N/A", "n/a", "NULL", "null", "?", "-"])


@dataclass(frozen=True)
class Column:
    strings: pa.Array
    plain: Plain | None

    def __len__(self) -> int:
        return len(self.strings)


def look_ahead(
    blocks: Iterable[str], layout: Layout, columns: Sequence[int]
) -> Iterator[tuple[str, list[Column] | None]]:
    """Runs of blocks, with their columns if they are regular. The first and the last never are.

    Arrow lets go of the interpreter's lock, so the next runs are split meanwhile.
    """
    blocks = iter(blocks)
    yield from ((block, None) for block in itertools.islice(blocks, 1))
    unsent: list[str] = []
    sent: deque[tuple[str, Future[list[Column] | None]]] = deque()
    with ThreadPoolExecutor(_THREADS) as threads:
        for block in blocks:
            unsent.append(block)
            if sum(map(len, unsent[:-2])) >= _AT_ONCE:
                text, unsent = "".join(unsent[:-2]), unsent[-2:]
                sent.append((text, threads.submit(_split, text, layout, columns)))
            if len(sent) > _THREADS + 1:
                text, split = sent.popleft()
                yield text, split.result()
        yield from ((text, split.result()) for text, split in sent)
    yield from ((block, None) for block in unsent)


def _split(text: str, layout: Layout, columns: Sequence[int]) -> list[Column] | None:
    """These columns' cells, if each line is one full record."""
    separator = layout.separator
    if separator == " " or END in text:
        return None
    if '"' in text and (text.count('"') % 2 or f'{separator} "' in text or '\n "' in text):
        return None
    content = text.encode()
    octets = np.frombuffer(content, np.uint8)
    starts = octets[np.append(0, np.flatnonzero(octets == ord("\n"))[:-1] + 1)]
    all_numbers = (((starts >= ord("0")) & (starts <= ord("9"))) | (starts == ord("-"))).all()
    if not all_numbers and pc.match_substring_regex(pa.scalar(text), _no_record(layout)).as_py():
        return None
    names = [*map(str, range(layout.fields))]
    unnamed = [names[n] for n in sorted(set(range(layout.fields)) - set(layout.positions))]
    wanted = [names[layout.positions[column]] for column in columns]
    read = list(dict.fromkeys([*wanted, *unnamed]))
    try:
        table = csv.read_csv(
            pa.py_buffer(content),
            csv.ReadOptions(use_threads=False, block_size=len(content) + 1, column_names=names),
            csv.ParseOptions(delimiter=separator),
            csv.ConvertOptions(include_columns=read, column_types=dict.fromkeys(read, pa.string())),
        )
    except pa.ArrowInvalid:
        return None
    if len(table) != len(starts) or any(
        pc.any(pc.not_equal(table[n], "")).as_py() for n in unnamed
    ):
        return None
    strings = (table[name].chunk(0) for name in wanted)
    return [Column(each, _read_plain(each, layout.customs)) for each in strings]


@functools.lru_cache(maxsize=8)
def _no_record(layout: Layout) -> str:
    """A pattern for lines that may be empty, or the header again."""
    # Signs stand as any character, because Arrow's patterns escape them otherwise than Python's.
    names = "|".join(
        re.sub(r"[^A-Za-z0-9]", ".", name) for name in layout.names[:100] if len(name) < 100
    )
    return rf'(?m)^[{PADDING}"]*(?:$\n|(?:{names})\W)'


def texts_of(column: pa.Array) -> Texts:
    """Of strings, or of a dictionary of them. A text that recurs is held once."""
    coded = column if pa.types.is_dictionary(column.type) else column.dictionary_encode()
    texts = [str(text or "").replace("\0", " ") for text in coded.dictionary.to_pylist()]
    codes = coded.indices.cast(pa.int64()).fill_null(len(texts)).to_numpy()
    return np.asarray(np.array([*texts, ""], dtype=object)[codes])


def _read_plain(column: pa.Array, customs: Collection[Style]) -> Plain | None:
    """Cells that are all bare numbers with the file's decimal mark, or all ISO dates."""
    content = column.buffers()[2].to_pybytes()
    marks = [style for style, mark in zip(NUMBER_STYLES, b".,", strict=True) if mark in content]
    if marks and marks != [style for style in NUMBER_STYLES if style in customs]:
        return None
    if len(marks) > 1:
        return None
    if b" " in content:
        column = pc.ascii_trim_whitespace(column)
    if marks == [Style.COMMA]:
        column = pc.replace_substring(column, ",", ".")
    shortest = np.diff(np.frombuffer(column.buffers()[1], np.int32, len(column) + 1)).min()
    if shortest <= 1 or np.frombuffer(content, np.uint8).max() > ord(":"):
        column = pc.if_else(pc.is_in(column, _USUAL_GAPS), None, column)
    # A cast that fails is slow, so a few cells are tried first.
    for kind in (pa.float64(), pa.timestamp("s")):
        with contextlib.suppress(pa.ArrowInvalid):
            column[:8].cast(kind)
            plain = Plain.of(column.cast(kind).to_numpy(zero_copy_only=False))
            return Plain(plain.values, tuple(marks)) if marks else plain
    return None
