"""Where the table starts in a file and how it is written, judged from the first lines."""

import csv
import re
from dataclasses import dataclass

import numpy as np

from dpcomp.errors import InputError
from dpcomp.tables.cells import MISSING, Style, Texts, kinds, quote
from dpcomp.tables.columns import find_customs
from dpcomp.tables.limits import MAX_LINE_LENGTH, check_width
from dpcomp.tables.names import distinct_names
from dpcomp.tables.reading import NO_HEADER, NO_SEPARATOR, Reading
from dpcomp.tables.source import Source, empty_file
from dpcomp.tables.text.aligned import WORD, by_position, find_cuts, with_spaces
from dpcomp.tables.text.header import find_header, header_cells
from dpcomp.tables.text.separator import DECLARATION, SEPARATORS, find_separator
from dpcomp.wording import counted

HEAD_LINES = 400
HEAD_LENGTH = 2**19
PADDING = re.compile(rf"[{SEPARATORS}\s]*")
COMMENT = re.compile(r"[ \t]*(?:#+|%+|//)[ \t]*")
RULE = re.compile(r"(?=.*(?:----|====))[-=+|: ]*+\n")
_THOUSANDS = re.compile(r"[-$ ]*[1-9]\d{0,2}(?:,\d{3})+ *")
MARKUP = re.compile(
    r'\s*(?:(?P<JSON>(?:\[\s*)?\{\s*")|(?P<XML><\?xml)|(?P<HTML><!doctype|<html))', re.I
)


@dataclass(frozen=True)
class Layout:
    separator: str
    header_line: int | None
    first_data_line: int
    names: tuple[str, ...]
    positions: tuple[int, ...]  # of the named columns among a row's fields
    fields: int  # in the header, or in a usual row if there is none
    most_fields: int  # in any row seen so far
    customs: frozenset[Style]
    notes: tuple[str, ...]
    comments: int  # lines at the top
    cuts: tuple[int, ...]  # between the columns of aligned text that is read by position
    has_hashes: bool  # whether records start with #


def find_layout(source: Source, reading: Reading) -> Layout:
    skipped = (reading.header_line or reading.first_data_line or 1) - 1
    lines, complete = _head(source, max(skipped, (reading.first_data_line or 1) - 1))
    if not any(line.strip(SEPARATORS + ' "\n\xa0') for line in lines):
        raise empty_file()
    # JSON Lines may stand below a comment or a code fence.
    objects = [line for line in lines if line.startswith('{"') and line.endswith("}\n")]
    if markup := MARKUP.match("".join(objects if 2 * len(objects) > len(lines) else lines)):
        raise InputError(f"This is {markup.lastgroup}, not delimited text. Save the table as CSV.")
    declared = DECLARATION.fullmatch(lines[0])
    own = lines[skipped : reading.last_data_line]
    if not own:
        raise InputError(f"The file has only {counted(len(lines), 'line')}. Choose an earlier one.")
    if declared:
        separator, lines[0] = reading.separator or find_separator(lines[:1]), "\n"
    comments = _count_comments(lines, reading)
    lines = ["\n" if RULE.fullmatch(line) else line for line in lines]
    remarks, lines[:comments] = lines[:comments], ["\n"] * comments
    own = lines[skipped : reading.last_data_line]
    has_hashes = 3 * sum(line.startswith("#") for line in own) > len(own)
    own = [line for line in own if has_hashes or not line.startswith("# ")] or own
    if not declared:
        separator = reading.separator or find_separator(own)
    separator = separator or NO_SEPARATOR
    cuts = find_cuts([*map(with_spaces, own)]) if separator == " " else ()
    lines = tidied("".join(lines), separator, cuts, has_hashes)[0].split("\n")[:-1]
    records = _split([line + "\n" for line in lines], separator)[: reading.last_data_line]
    commented = _comment_as_header(remarks, records, separator, reading)
    if _has_row_names(lines, records):
        records[0].insert(0, "")
    lengths = np.array([len(record) for record in records])
    check_width(int(lengths.max()))
    rows = np.full((len(records), max(lengths.max(), 1)), "", dtype=object)
    for row, record in zip(rows, records, strict=True):
        row[: len(record)] = ["" if PADDING.fullmatch(cell) else cell for cell in record]
    filled = rows != ""
    header, start = _header_and_start(rows, reading, commented)
    if commented is not None and header != commented:
        rows[commented], filled[commented], start = "", False, max(start, comments)
    if not filled[start:].any():
        raise no_rows()

    body = np.flatnonzero(filled[start:].any(axis=1)) + start
    fields = int(lengths[header] if header is not None else np.bincount(lengths[body]).argmax())
    cells = [""] * fields if header is None else header_cells(rows, header, start)
    if header is not None and reading.header_line:
        cells = list(rows[header])
    # Unnamed and empty: a margin, or a separator that ends each line. In a longer file, values
    # may still come further down.
    in_use = filled[body if header is None else [header, *body], :fields]
    positions = np.flatnonzero(in_use.any(axis=0) | (not complete and header is None))
    if not len(positions):
        raise no_rows()
    if header is not None and separator == NO_SEPARATOR and not reading.separator:
        _check_not_wrapped(rows[header, 0], rows[body, 0].tolist())
    customs = find_customs(rows[body][:, positions])
    return Layout(
        separator=separator,
        header_line=None if header is None else header + 1,
        first_data_line=start + 1,
        names=distinct_names(cells[position] for position in positions),
        positions=tuple(positions.tolist()),
        fields=fields,
        most_fields=rows.shape[1],
        customs=frozenset(customs | _separator_custom(separator, rows[body], customs)),
        notes=tuple(_notes(rows, header, start, remarks)),
        comments=comments,
        cuts=cuts,
        has_hashes=has_hashes,
    )


def tidied(text: str, separator: str, cuts: tuple[int, ...], has_hashes: bool) -> tuple[str, int]:
    """Whole lines as the splitters take them, and how many comments and rules were emptied."""
    emptied = 0
    if separator in " |" and ("----" in text or "====" in text):
        text, emptied = re.subn(rf"(?m)^{RULE.pattern}", "\n", text)
    if "#" in text and not has_hashes:
        # A line with a figure in a later field may be a record.
        figure = "(?!)" if separator == " " else rf".*{re.escape(separator)}-?\d"
        text, comments = re.subn(rf'(?m)^#(?!{figure})(?: [^"\n]*)?$', "", text)
        emptied += comments
    text = with_spaces(text) if separator == " " else text
    return "\n".join(by_position(n, cuts) for n in text.split("\n")) if cuts else text, emptied


def _count_comments(lines: list[str], reading: Reading) -> int:
    """Of the lines at the top. There are none if records start with the same sign."""
    signed = [
        bool(COMMENT.match(line)) and not MISSING.fullmatch(re.split(r"[\t;|,\n]", line)[0])
        for line in lines
    ]
    count = next((n for n, line in enumerate(lines) if line.strip() and not signed[n]), 0)
    if not any(signed[:count]) or 2 * sum(signed[count:]) > len(lines) - count:
        return 0
    return min(count, (reading.first_data_line or count + 1) - 1, reading.header_line or count)


def _comment_as_header(
    comments: list[str], records: list[list[str]], separator: str, reading: Reading
) -> int | None:
    """Put the last comment among `records` if it has a name for each column. Gives its index."""
    worded = [n for n, line in enumerate(comments[: len(records)]) if re.search(r"\w", line)]
    if not worded or reading.header_line == NO_HEADER:
        return None
    line = comments[place := worded[-1]]
    bare = COMMENT.sub("", line, count=1)
    if separator == " ":
        widths = [len(record) - (record[-1] == "") for record in records if record]
        ways = [[word.strip('"') for word in WORD.findall(bare)], bare.strip().split(",")]
    else:
        widths = [len(record) for record in records if record]
        # In "#,name", "# of kids,name" and "% share,name" the sign is a name, or part of one.
        is_name = line.lower().startswith(("#" + separator, "# of ", "%"))
        ways = [_split([line if is_name else bare], separator)[0], bare.split()]
    width = np.bincount(widths or [0]).argmax()
    fitting = [names for names in ways if len(names) == width]
    if reading.header_line == place + 1:
        fitting.append(ways[0])
    elif not fitting or not (kinds(np.array(fitting[0], object)) == "text").any():
        return None
    records[place] = fitting[0]
    return place


def _has_row_names(lines: list[str], records: list[list[str]]) -> bool:
    """R starts each row with its name in quotes, and gives that column no name in the header."""
    header, *body = records
    return (
        all(line.startswith('"') for line in lines)
        and {len(record) for record in body} == {len(header) + 1}
        and any(record[-1].strip() for record in body)
    )


def _header_and_start(rows: Texts, reading: Reading, comment: int | None) -> tuple[int | None, int]:
    if not (rows != "").any():
        return None, len(rows)
    named, first = reading.header_line, reading.first_data_line
    if named and first and first <= named:
        raise InputError("The first data line must come after the header line.", "first_data_line")
    if named == NO_HEADER:
        return None, (first or 1) - 1
    if named:
        if not any(rows[named - 1 : named].ravel()):
            raise InputError(f"Line {named} is empty, so it is no header.", "header_line")
        found, start = find_header(rows[named - 1 :])
        # A row of units is still skipped, where the reader would have found this header too.
        return named - 1, (first or named + (start if found == 0 else 1)) - 1
    if comment is not None and (below := rows[comment + 1 :]).size:
        # A comment names the columns only where no row below it does.
        has_values = np.isin(kinds(below), ["number", "date"]).any()
        if has_values and find_header(below)[0] is not None:
            rows[comment] = ""
    header, start = find_header(rows, strict=not first)
    if first:
        return (header if header is not None and header < first - 1 else None), first - 1
    return header, start


def no_rows() -> InputError:
    return InputError("The table has no data rows. Put one record on each line below the header.")


def _head(source: Source, skipped: int) -> tuple[list[str], bool]:
    """The first lines, and whether they are the whole file."""
    lines: list[str] = []
    length = 0
    for line in (line for block in source.blocks() for line in block.split("\n")[:-1]):
        if (own := len(lines) - skipped) >= HEAD_LINES or (length > HEAD_LENGTH and own >= 10):
            return lines, False
        lines.append(line + "\n")
        length += len(line)
    return lines, True


def _split(lines: list[str], separator: str) -> list[list[str]]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_LENGTH))
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    try:
        return list(reader)
    except csv.Error as error:
        raise endless_cell(reader.line_num) from error


def endless_cell(line: int) -> InputError:
    return InputError(
        f"Line {line} has a cell of over {MAX_LINE_LENGTH:,} characters. "
        "Look for a quote that is never closed, or remove that column."
    )


def _check_not_wrapped(name: str, cells: list[str]) -> None:
    """A spreadsheet that opened a file with the wrong separator saves each line as one cell."""
    for mark in SEPARATORS:
        splits_name = mark in name.replace(", ", "")
        if splits_name and all(cell.count(mark) >= name.count(mark) for cell in cells):
            raise InputError(
                f"Whole lines are in quotes, as in {quote(name)}, so they form a single column. "
                "Remove the quotes round each line."
            )


def _separator_custom(separator: str, rows: Texts, customs: set[Style]) -> set[Style]:
    """Commas between fields imply decimal points, unless cells may have decimal commas."""
    commas = False
    for column in rows.T:
        cells = [c for c in column if c.replace(",", "").strip("-$ ").isdigit()]
        marked = [cell for cell in cells if "," in cell]
        # Beside 416, which has no decimals, 9,250 is a whole number too.
        commas |= bool(marked) and not (
            len(marked) < len(cells) and all(map(_THOUSANDS.fullmatch, marked))
        )
    implies_points = separator == "," and not commas and Style.COMMA not in customs
    return {Style.POINT} if implies_points else set()


def _notes(rows: Texts, header: int | None, start: int, comments: list[str]) -> list[str]:
    rows = rows.copy()
    rows[: len(comments), 0] = comments[: len(rows)]

    def skipped(block: Texts, where: str) -> list[str]:
        texts = [" ".join(row) for row in block if "".join(row).strip()]
        return [
            f"Skipped {counted(len(texts), 'line')} {where}, starting with {quote(first)}."
            for first in texts[:1]
        ]

    if header is None:
        unnamed = f"No header was found: line {start + 1} is read as data and columns are numbered."
        return [*skipped(rows[:start], "above the table"), unnamed]
    return [
        *skipped(rows[:header], "above the header"),
        *skipped(rows[header + 1 : start], "between the header and the data"),
    ]
