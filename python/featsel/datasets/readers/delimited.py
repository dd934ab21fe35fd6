"""CSV and its kin. polars reads them: of the well-kept readers it is the fastest, wide or tall."""

import io
import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice

import polars as pl

from featsel.datasets.readers.layout import (
    Layout,
    find_layout,
    find_separator,
    is_gap,
    is_number,
    rows_of,
)
from featsel.datasets.readers.source import Options, as_text, places_of
from featsel.problem.columns import as_list
from featsel.problem.text import GAPS, NUMBERLIKE, NUMERIC_GAPS, Census

HEAD_LINES = 40
TOTALS = ("total", "totals", "grand total")


def read(content: bytes, options: Options, needs_names: bool) -> pl.DataFrame:
    """Columns that are surely numeric as floats, and the others as text for `settle`.

    A first column without a name holds the rows' names, and keeps the name "".
    """
    # polars reads the usual file in place.
    if options.encoding != "utf-8" or b"\n" not in content:
        content = as_text(content, options.encoding).encode()
    if b"\0" in content[:1000]:
        raise ValueError("is not text in UTF-8; if it is UTF-16, set encoding='utf-16'")
    head = as_text(b"".join(islice(io.BytesIO(content), options.skip_rows + HEAD_LINES)), "utf-8")
    separator = options.separator or find_separator(head, options.skip_rows)
    if separator == " ":
        content = b"\n".join(b" ".join(line.split()) for line in content.split(b"\n"))
        head = "\n".join(" ".join(line.split()) for line in head.split("\n"))
    layout = find_layout(
        head,
        separator,
        options.skip_rows,
        needs_names or None if options.header is None else options.header,
    )
    names = layout.names or [str(at) for at in range(len(layout.sample[0].cells))]
    nominal = (
        set()
        if options.features_in_rows
        else set(places_of(options.categorical, names, "categorical"))
    )
    frame = _parse(content, layout, len(names), nominal, options)
    # polars fills a short row with gaps.
    if frame is None or frame[:, -1].has_nulls():
        _require_width(as_text(content, "utf-8"), layout, len(names))
    if frame is None:
        raise ValueError("is not a table; is a quotation mark left open?")
    if frame[:, -1].has_nulls():
        is_blank = pl.first().cast(pl.String).str.strip_chars().fill_null("") == ""
        frame = frame.filter(~pl.all_horizontal(is_blank, pl.exclude("0").is_null()))
    if len(frame) and (last := str(frame[-1, 0])).strip(" :").lower() in TOTALS:
        raise ValueError(f"its last row, {last!r}, seems to sum up the others; delete it")
    return _named(frame, names)


def _parse(
    content: bytes, layout: Layout, width: int, nominal: set[int], options: Options
) -> pl.DataFrame | None:
    first = [*layout.sample[0].cells, *[""] * width]
    is_text = [
        at in nominal or options.decimal == "," or not (is_number(first[at]) or is_gap(first[at]))
        for at in range(width)
    ]
    # One stray word anywhere fails the quick way.
    for kinds in is_text, [True] * width:
        try:
            return pl.read_csv(
                content,
                skip_lines=layout.sample[0].line - 1,
                has_header=False,
                separator=layout.separator,
                schema={
                    str(at): pl.String if text else pl.Float64 for at, text in enumerate(kinds)
                },
                null_values=[*GAPS, *map(str, as_list(options.missing))],
            )
        except pl.exceptions.PolarsError:
            continue
    return None


def _require_width(text: str, layout: Layout, width: int) -> None:
    for line, cells in rows_of(text, layout.separator, layout.sample[0].line - 1):
        if len(cells) != width:
            raise ValueError(
                f"line {line} has {len(cells)} fields, but the table has {width} columns"
            )


def _named(frame: pl.DataFrame, names: list[str]) -> pl.DataFrame:
    used = [at for at, name in enumerate(names) if name or frame[:, at].null_count() < len(frame)]
    if unnamed := [at for at in used[1:] if not names[at]]:
        raise ValueError(
            f"column {unnamed[0]} has values and no name. If a title stands above the header, "
            "set skip_rows=1 or more"
        )
    frame = frame[:, used] if len(used) < len(names) else frame
    # `require_distinct` refuses a repeated name, unless its column goes unused.
    frame.columns = numbered([names[at] for at in used], "\0")
    return frame


def numbered(names: list[str], mark: str) -> list[str]:
    """Tells repeats apart, by a mark and a count."""
    taken, counts, distinct = set(names), Counter[str](), []
    for name in names:
        own = name
        while counts[name] and own in taken:
            own = f"{name}{mark}{counts[name]}"
            counts[name] += own in taken
        counts[name] += 1
        taken.add(own)
        distinct.append(own)
    return distinct


def require_distinct(names: Sequence[str]) -> None:
    if repeats := [name.partition("\0")[0] for name in names if "\0" in name]:
        raise ValueError(
            f"two columns are named {repeats[0]!r}; rename one, or drop it by position"
        )


def settle(
    frame: pl.DataFrame, options: Options, nominal: Sequence[str] = (), targets: Sequence[str] = ()
) -> pl.DataFrame:
    """Makes numbers of the text columns that hold them. `nominal` columns stay text."""
    spellings = list(map(str, as_list(options.missing)))
    if codes := [float(gap) for gap in spellings if re.fullmatch(r"-?\d+(\.\d*)?", gap)]:
        numeric = pl.selectors.float()
        frame = frame.with_columns(pl.when(~numeric.is_in(codes)).then(numeric))
    texts = [name for name, kind in frame.schema.items() if kind == pl.String]
    if not texts:
        return frame
    # Quotation marks that follow a space are left by polars.
    stripped = pl.all().str.strip_chars().str.replace(r'^"(.*)"$', "$1")
    words = frame[:, texts].select(pl.when(~stripped.is_in([*GAPS, *spellings])).then(stripped))
    digits = pl.all()
    if options.decimal == ",":
        grouped = pl.when(digits.str.contains(r"^[+-]?\d{1,3}(\.\d{3})+(,\d*)?$"))
        # Any other point is no decimal mark here, and must not pass for one.
        digits = (
            grouped.then(digits.str.replace_all(".", "", literal=True))
            .otherwise(digits.str.replace(".", " ", literal=True))
            .str.replace(",", ".", literal=True)
        )
    numbers = words.select(digits.cast(pl.Float64, strict=False))
    if codes:
        words = words.with_columns(
            own.set(numbers[own.name].is_in(codes).fill_null(False), None) for own in words
        )
        numbers = numbers.select(pl.when(~pl.all().is_in(codes)).then(pl.all()))
    settled = [
        own if own.name in nominal else _settled(own, parsed, own.name in targets)
        for own, parsed in zip(words, numbers, strict=True)
    ]
    return frame.with_columns(settled)


def _settled(words: pl.Series, numbers: pl.Series, is_target: bool) -> pl.Series:
    if numbers.null_count() == words.null_count():
        return numbers
    failed = words.filter(numbers.is_null()).drop_nulls().unique(maintain_order=True)
    upper, parsed = failed.str.to_uppercase(), numbers.drop_nulls().unique()
    if len(parsed) and upper.is_in(list(NUMERIC_GAPS)).all():
        return numbers
    if not len(parsed) and upper.is_in(["TRUE", "FALSE"]).all() and not is_target:
        return (words.str.to_uppercase() == "TRUE").cast(pl.Float64)
    numberlike = failed.filter(failed.str.contains(NUMBERLIKE))
    # Classes such as 1, 2, 3 and U are common.
    is_classes = is_target and not len(numberlike) and (parsed % 1 == 0).all()
    distinct = len(parsed) + len(numberlike), len(parsed) + len(failed)
    if is_classes or not Census(*distinct, numbers.count(), words.count()).is_numeric:
        return words
    stray = (numberlike if len(numberlike) else failed)[0]
    way_out = f"If it is a gap, set missing={stray!r}"
    if re.search(r"\d,\d", stray):
        way_out = "Remove any commas between thousands, or for a decimal mark set decimal=','"
    raise ValueError(
        f"column {words.name!r} holds numbers, but row {1 + ((words == stray).arg_max() or 0)} has "
        f"{stray!r}. {way_out}; if the column is nominal, set categorical={words.name!r}"
    )
