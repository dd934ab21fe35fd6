"""Writing data in the format that a file's name asks for."""

import gzip
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any

import numpy as np
import polars as pl
from scipy import sparse

from featsel.datasets.readers.source import Dataset, suffix_of
from featsel.problem.containers import as_dense
from featsel.runtime.memory import batches

Writer = Callable[[Dataset, IO[bytes]], None]


def write(data: Dataset, path: Path) -> None:
    is_zipped = path.suffix.lower() == ".gz"
    with gzip.open(path, "wb", 3) if is_zipped else path.open("wb") as file:
        WRITERS[suffix_of(path)](data, file)  # type: ignore[arg-type]


def as_plain_text(texts: pl.Series) -> pl.Series:
    """With an apostrophe before each text that a spreadsheet would run, such as =1+1."""
    texts = texts.cast(pl.String)
    runs = texts.str.contains(r"^\s*[=+\-@].|^[\t\r]") & texts.cast(float, strict=False).is_null()
    return ("'" + texts).zip_with(runs.fill_null(False), texts).alias(texts.name)


def _frame(data: Dataset, rows: slice) -> pl.DataFrame:
    part, y = data.X[rows], np.asarray(data.y)[rows]
    if not isinstance(part, pl.DataFrame):
        part = pl.DataFrame(as_dense(part), list(data.names), orient="row", nan_to_null=True)
    name = data.target or "target"
    while name in data.names:
        name += "_"
    labels = pl.Series(name, y.tolist() if y.dtype == object else y)
    return part.with_columns(labels) if part.width else labels.to_frame()


def _delimited(separator: str) -> Writer:
    def write(data: Dataset, file: IO[bytes]) -> None:
        for rows in batches(data.X.shape[0], 1 + len(data.names), 1 << 22):
            frame = _frame(data, rows)
            if rows.start == 0:
                header = as_plain_text(pl.Series(frame.columns)).to_frame().transpose()
                file.write(header.write_csv(separator=separator, include_header=False).encode())
            texts = frame.select(pl.selectors.string(include_categorical=True))
            frame = frame.with_columns(
                *map(as_plain_text, texts),
                # Whole numbers go without a point.
                pl.selectors.float().cast(pl.String).str.strip_suffix(".0"),
            )
            file.write(frame.write_csv(separator=separator, include_header=False).encode())

    return write


def _numbers(data: Dataset) -> Any:
    if data.categorical:
        raise ValueError(f"{data.names[data.categorical[0]]!r} is nominal; write .csv or .parquet")
    return data.X.to_numpy() if isinstance(data.X, pl.DataFrame) else data.X


def _libsvm(data: Dataset, file: IO[bytes]) -> None:
    from sklearn.datasets import dump_svmlight_file

    if np.asarray(data.y).dtype.kind not in "iuf":
        raise ValueError("a LIBSVM file needs numeric labels; write .csv, .parquet or .npz")
    X = sparse.csr_array(_numbers(data))
    if not X.shape[1] or np.isnan(X.data).any():
        raise ValueError(
            "a LIBSVM file needs a column or more, without gaps; write .csv or .parquet"
        )
    X.indices, X.indptr = sparse.safely_cast_index_arrays(X)
    dump_svmlight_file(X, data.y, file, zero_based=False)


def _npz(data: Dataset, file: IO[bytes]) -> None:
    X, y = _numbers(data), np.asarray(data.y)
    arrays = {
        "X": X,
        "y": y.astype(str) if y.dtype == object else y,
        "names": np.array(data.names, str),
    }
    if sparse.issparse(X):
        # As scipy's save_npz lays it out.
        del arrays["X"]
        arrays |= {
            "format": "csr",
            "shape": X.shape,
            "data": X.data,
            "indices": X.indices,
            "indptr": X.indptr,
        }
    np.savez(file, **arrays)


WRITERS: dict[str, Writer] = {
    ".csv": _delimited(","),
    ".tsv": _delimited("\t"),
    ".parquet": lambda data, file: _frame(data, slice(None)).write_parquet(file),
    ".libsvm": _libsvm,
    ".svm": _libsvm,
    ".npz": _npz,
}
