"""Where the table of a delimited file starts, and what separates its fields."""

import csv
import io
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

SEPARATORS = "\t;,| "
SAMPLE_ROWS = 12
# Gaps in any column, and those that could be a level in a column of text.
GAPS = ("", "NA", "N/A", "NaN", "NULL", "#N/A", "<NA>", "?")
NUMERIC_GAPS = ("None", "-", ".")
ANY_GAP = {gap.upper() for gap in GAPS + NUMERIC_GAPS}


class Row(NamedTuple):
    # Where it starts, from 1.
    line: int
    cells: list[str]


class Layout(NamedTuple):
    separator: str
    # None where there is no header.
    names: list[str] | None
    # The first rows of data.
    sample: list[Row]


def is_gap(cell: str) -> bool:
    return cell.upper() in ANY_GAP


def is_number(cell: str) -> bool:
    try:
        float(cell.replace(",", "."))
    except ValueError:
        return False
    return True


def rows_of(text: str, separator: str, skip_rows: int = 0) -> Iterator[Row]:
    """Those that are not empty."""
    lines = islice(io.StringIO(text), skip_rows, None)
    reader, line = csv.reader(lines, delimiter=separator, skipinitialspace=True), skip_rows + 1
    try:
        for cells in reader:
            if any(cells := [cell.strip() for cell in cells]):
                yield Row(line, cells)
            line = skip_rows + reader.line_num + 1
    except csv.Error as error:
        raise ValueError(f"line {line}: {error}; is a quotation mark left open?") from None


def find_separator(head: str, skip_rows: int) -> str:
    """The one that gives most rows the same number of fields."""

    def agreement(separator: str) -> float:
        try:
            widths = [
                len(row.cells) for row in islice(rows_of(head, separator, skip_rows), SAMPLE_ROWS)
            ]
        except ValueError:
            return 0
        width, count = Counter(reversed(widths)).most_common(1)[0] if widths else (1, 0)
        return count if width > 1 and 2 * count >= len(widths) - 1 else 0

    counts = {separator: agreement(separator) for separator in SEPARATORS if separator in head}
    # Blanks also stand within fields and titles, so they must be the only choice.
    best = max(counts, key=lambda own: (counts[own] > 0, own != " ", counts[own]), default=",")
    return best if counts.get(best) else ","


def find_layout(head: str, separator: str, skip_rows: int, header: bool | None) -> Layout:
    rows = list(islice(rows_of(head, separator, skip_rows), SAMPLE_ROWS))
    if not rows:
        raise ValueError("holds no rows")
    width = Counter(len(row.cells) for row in reversed(rows)).most_common(1)[0][0]
    while len(rows) > 1 and _is_title(rows[0].cells, width):
        del rows[0]
    line, first = rows[0]
    if header is None:
        header = _is_header(rows)
    if len(first) == width - 1 and header and not all(row.cells[-1] == "" for row in rows[1:]):
        first = ["", *first]  # R names no column for the rows' names.
    elif abs(len(first) - width) > 1 or any(first[width:]):
        raise ValueError(
            f"line {line} has {len(first)} fields, and most others have {width}. If it is a title, "
            f"set skip_rows={line}; or set the separator"
        )
    if not rows[header:]:
        raise ValueError("has a header and no rows")
    return Layout(separator, [*first, ""][:width] if header else None, rows[header:])


def _is_title(cells: list[str], width: int) -> bool:
    is_alone = (
        not any(cells[1:])
        and not is_number(cells[0])
        and (width > 2 or len(cells) < width or len(cells) == 2)
    )
    return is_alone or (cells[0].startswith("#") and len(cells) != width)


def _is_header(rows: list[Row]) -> bool:
    (line, first), others = rows[0], [row.cells for row in rows[1:]]
    words = [at for at, cell in enumerate(first) if not (is_number(cell) or is_gap(cell))]
    below = [
        [cells[at] for cells in others if at < len(cells) and not is_gap(cells[at])] for at in words
    ]
    if len(words) + first.count("") == len(first) or any(
        own and all(map(is_number, own)) for own in below
    ):
        return True
    counts_up = len(first) > 2 and first == [str(at) for at in range(len(first))]
    # A word that never comes again, in a column whose other words do, may be that column's name.
    strays = [
        len(set(own)) < len(own) and first[at] not in own
        for at, own in zip(words, below, strict=True)
    ]
    if counts_up or (strays and all(strays)):
        raise ValueError(f"line {line} may be names or data; set header=True or header=False")
    return False
