"""From named columns to X and y, also where the labels are in a second file."""

import io
from pathlib import Path

import numpy as np
import polars as pl

from featsel.base.types import Array
from featsel.datasets.readers import arff, delimited
from featsel.datasets.readers.source import Dataset, Options, as_text, naming, places_of, read_bytes


def read(kind: str, content: bytes, options: Options) -> Dataset:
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
    if options.labels:
        ids, y, target_name = read_labels(options)
    if options.features_in_rows:
        samples = (
            [name for name in ids if name in frame.columns] if options.labels and ids else None
        )
        frame = _transposed(frame, samples, options)
        names, y = frame.columns, y[np.isin(ids, samples)] if samples and y is not None else y
    elif y is not None and ids:
        frame, y = frame[:, 1:], y[_places_among(_as_names(frame[:, 0]), ids)]

    targets = [] if options.labels else [names[at] for at in places_of(target, names, "target")]
    nominal = [names[at] for at in places_of(options.categorical, names, "categorical")]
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
    if casts := {name: pl.String for name in nominal if name in frame}:
        frame = frame.cast(casts)  # type: ignore[arg-type]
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
    path = Path(options.labels).expanduser()
    content, own = read_bytes(path), Options(decimal=options.decimal, encoding=options.encoding)
    with naming(path):
        frame = delimited.read(content, own, _is_name(options.target))
        (place, *_) = places_of(
            -1 if options.target is None else options.target, frame.columns, "target"
        )
        name, ids = frame.columns[place], _as_names(frame[:, 0]) if place else []
        if len(set(ids)) < len(ids):
            raise ValueError("its first column must name each sample once")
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


def _transposed(frame: pl.DataFrame, samples: list[str] | None, options: Options) -> pl.DataFrame:
    """The features' names are in the last text column before the samples, or else in the first."""
    if samples == []:
        raise ValueError(
            f"the labels name none of its columns, which start with {frame.columns[:4]}"
        )
    if repeats := [name for name in samples or [] if f"{name}\x001" in frame]:
        raise ValueError(f"two columns are named {repeats[0]!r}")
    leading = next(
        (
            at
            for at, kind in enumerate(frame.dtypes)
            if at and (kind != pl.String or frame.columns[at] in (samples or ()))
        ),
        1,
    )
    others = frame[:, leading:].drop(samples or [], strict=False)
    if samples is None:
        samples = others.columns
    elif unlabelled := [name for name, kind in others.schema.items() if kind.is_numeric()]:
        raise ValueError(
            f"the labels do not name the column {unlabelled[0]!r}; add it to them, or set drop"
        )
    values = delimited.settle(frame[:, samples], options)
    if texts := [name for name, kind in values.schema.items() if not kind.is_numeric()]:
        raise ValueError(
            f"the sample {texts[0].partition(chr(0))[0]!r} holds text; set labels or drop"
        )
    names = delimited.numbered(_as_names(frame[:, leading - 1]), ".")
    return pl.DataFrame(values.to_numpy(), names, orient="col")
