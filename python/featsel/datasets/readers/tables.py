"""From named columns to X and y, also where the labels are in a second file."""

import io
from pathlib import Path

import numpy as np
import polars as pl

from featsel.datasets.readers import arff, delimited
from featsel.datasets.readers.source import Dataset, Options, as_text, naming, places_of, read_bytes
from featsel.runtime.forks import require_polars_threads
from featsel.runtime.types import Array


def read(kind: str, content: bytes, options: Options) -> Dataset:
    require_polars_threads()
    target = options.target
    if kind == "parquet":
        try:
            frame = pl.read_parquet(io.BytesIO(content))
        except (pl.exceptions.PolarsError, OSError) as error:
            raise ValueError(f"is not a whole Parquet file: {error}") from None
        frame = frame.rename({"__index_level_0__": ""}, strict=False)
    elif kind == "arff":
        frame = arff.read_dense(as_text(content, options.encoding))
        target = -1 if target is None and not options.labels else target
    else:
        is_named = _is_name(target) and not options.labels
        frame = delimited.read(content, options, is_named or options.features_in_rows)
    names = frame.columns
    dropped = [names[at] for at in places_of(options.drop, names, "drop")]
    frame, y, target_name = _without(frame, dropped), None, None
    ids: list[str] = []
    if options.labels:
        ids, y, target_name = read_labels(options)
    if options.features_in_rows:
        frame, y, target_name = _by_sample(frame, options, ids, y, target_name)
        names, target = frame.columns, None
    elif y is not None and ids:
        frame, y = frame[:, 1:], y[_places_among(_as_names(frame[:, 0]), ids)]

    targets = [] if options.labels else [names[at] for at in places_of(target, names, "target")]
    nominal = [names[at] for at in places_of(options.categorical, names, "categorical")]
    if len(set(targets)) < len(targets):
        raise ValueError("target names a column twice")
    if lost := set(targets) - set(frame.columns):
        raise ValueError(f"the target {lost.pop()!r} is among the columns to drop")
    delimited.require_distinct(frame.columns)
    # A column without a name holds the rows' names or numbers.
    frame = frame if "" in targets else _without(frame, [""])
    if kind == "table":
        frame = delimited.settle(frame, options, nominal, targets)
    if targets:
        y = frame[targets[0]].to_numpy() if len(targets) == 1 else frame[:, targets].to_numpy()
        frame, target_name = _without(frame, targets), targets[0] if len(targets) == 1 else None
    # As plain text, levels such as 1.5 would be read as numbers.
    levels = (frame[name].cast(pl.String) for name in nominal if name in frame)
    frame = frame.with_columns(own.cast(pl.Categorical) for own in levels) if nominal else frame
    return _dataset(frame, y, target_name)


def _dataset(frame: pl.DataFrame, y: Array | None, target: str | None) -> Dataset:
    if not frame.width:
        raise ValueError("has no column but the target; is the separator right?")
    kinds = frame.dtypes
    if all(kind.is_integer() or kind.is_float() for kind in set(kinds)):
        return Dataset(frame.to_numpy(writable=True), y, frame.columns, target=target)
    nominal = [at for at, kind in enumerate(kinds) if kind in (pl.String, pl.Categorical, pl.Enum)]
    return Dataset(frame, y, frame.columns, nominal, target)


def read_labels(options: Options) -> tuple[list[str], Array, str]:
    """The samples' names, if the file has more than one column; y; and its name."""
    require_polars_threads()
    path = Path(options.labels).expanduser()
    content, own = (
        read_bytes(path),
        Options(decimal=options.decimal, missing=options.missing, encoding=options.encoding),
    )
    with naming(path):
        frame = delimited.read(content, own, _is_name(options.target))
        (place, *_) = places_of(
            -1 if options.target is None else options.target, frame.columns, "target"
        )
        name = frame.columns[place]
        ids = _as_names(frame[:, int(place == 0)]) if frame.width > 1 else []
        if frame.columns[0] == "" and ids == [*map(str, range(len(ids)))]:
            ids = []  # pandas numbers the rows.
        if len(set(ids)) < len(ids):
            raise ValueError("its first column, the target aside, must name each sample once")
        return ids, delimited.settle(frame[:, [place]], own, targets=[name])[name].to_numpy(), name


def _without(frame: pl.DataFrame, names: list[str]) -> pl.DataFrame:
    """`drop` plans a query, which takes long on a wide frame."""
    frame = frame.clone()
    for name in set(names) & set(frame.columns):
        frame.drop_in_place(name)
    return frame


def _is_name(target: object) -> bool:
    return isinstance(target, str) and not target.lstrip("-").isdecimal()


def _as_names(column: pl.Series) -> list[str]:
    names = column.cast(pl.String).fill_null("").str.strip_chars()
    return (names.str.strip_suffix(".0") if column.dtype.is_float() else names).to_list()


def _places_among(samples: list[str], ids: list[str]) -> list[int]:
    place_of = {name: place for place, name in enumerate(ids)}
    if stray := [name for name in samples if name not in place_of]:
        raise ValueError(
            f"the first column has the sample {stray[0]!r}, which the labels do not name"
        )
    return [place_of[name] for name in samples]


def _by_sample(
    frame: pl.DataFrame, options: Options, ids: list[str], y: Array | None, target: str | None
) -> tuple[pl.DataFrame, Array | None, str | None]:
    """Turns a table of features in rows. Without labels, the target is one of those rows."""
    first = frame.columns[0]
    if options.target is not None and not options.labels:
        rows = _as_names(frame[first])
        row = places_of(options.target, rows, "target")[0]
        labels, target = frame[row, 1:].cast(pl.String).transpose().to_series(), rows[row]
        ids = [name for name, label in zip(frame.columns[1:], labels, strict=True) if label]
        known = labels.drop_nulls().alias(target).to_frame()
        y = delimited.settle(known, options, targets=[target])[target].to_numpy()
        frame = frame.filter(pl.int_range(len(frame)) != row)
    frame = delimited.settle(frame, options, [] if first in ids else [first])
    numeric = [name for name, kind in frame.schema.items() if kind.is_numeric()]
    if first in numeric and first not in ids:
        if not (frame[first] % 1 == 0).all():
            raise ValueError(f"its first column, {first!r}, must name the features or be a sample")
        numeric.remove(first)
    samples = [name for name in ids if name in frame.columns] if ids else numeric
    if not samples:
        raise ValueError(
            f"none of its columns is a labelled sample; they start with {frame.columns[:4]}"
        )
    if stray := set(numeric) ^ set(samples):
        name, repeated, _ = min(stray).partition("\0")
        if repeated and name in samples:
            raise ValueError(f"two columns are named {name!r}")
        problem = "holds text" if name in samples else "has no label; give it one, or set drop"
        raise ValueError(f"the column {name!r} {problem}")
    # Of the columns before the samples, the last of those that tell most features apart.
    leading = frame[:, : min(map(frame.get_column_index, samples))].get_columns()
    genes = max(reversed(leading), key=pl.Series.n_unique, default=pl.Series(range(len(frame))))
    names = delimited.numbered(_as_names(genes), ".")
    y = y[np.isin(ids, samples)] if ids and y is not None else y
    return pl.DataFrame(frame[:, samples].to_numpy(), names, orient="col"), y, target
