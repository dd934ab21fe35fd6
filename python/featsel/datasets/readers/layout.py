"""Where the table of a delimited file starts, and what separates its fields."""

import csv
import io
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from string import digits
from typing import NamedTuple

from featsel.problem.text import NUMERIC_GAPS

SEPARATORS = "\t;,| "
SAMPLE_ROWS = 12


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
    return cell.upper() in NUMERIC_GAPS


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
    while len(rows) > 1 and _is_title(rows[0].cells, width, header):
        if (
            rows[0].cells[0] == "#"
            and len(rows[0].cells) == width + 1
            and any(map(is_number, rows[1].cells))
        ):
            del rows[0].cells[0]  # numpy writes its header as a comment.
        else:
            del rows[0]
    line, first = rows[0]
    if header is None:
        header = _is_header(rows)
    if (
        header
        and len(rows) > 2
        and not any(map(is_number, rows[1].cells))
        and _names_numbers(rows[1:])
    ):
        raise ValueError(
            f"lines {line} and {rows[1].line} both look like a header; set skip_rows={line}"
        )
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


def _is_title(cells: list[str], width: int, header: bool | None) -> bool:
    is_alone = not any(cells[1:]) and not is_number(cells[0])
    is_padded = len(cells) > 1 and header is not False
    return (is_alone and (len(cells) < width or is_padded)) or (
        cells[0].startswith("#") and len(cells) != width
    )


def _words(rows: list[Row]) -> list[tuple[str, list[str]]]:
    """Each word of the first row, and the values below it."""
    return [
        (word, [cells[at] for _, cells in rows[1:] if at < len(cells) and not is_gap(cells[at])])
        for at, word in enumerate(rows[0].cells)
        if not (is_number(word) or is_gap(word))
    ]


def _names_numbers(rows: list[Row]) -> bool:
    return any(below and all(map(is_number, below)) for _, below in _words(rows))


def _is_header(rows: list[Row]) -> bool:
    (line, first), words = rows[0], _words(rows)
    if _names_numbers(rows) or first == ["", *map(str, range(len(first) - 1))]:
        return True
    # A value comes again in its column, perhaps with another number, and a name does not.
    recurs = [word.rstrip(digits) in (own.rstrip(digits) for own in below) for word, below in words]
    if len(words) + first.count("") == len(first):
        return not all(recurs) or not words
    if words and not any(recurs) and len(words) > 2:
        return True
    if (words and not any(recurs)) or (len(first) > 2 and first == [*map(str, range(len(first)))]):
        raise ValueError(f"line {line} may be names or data; set header=True or header=False")
    return False
