"""From a user's file to X, y and names."""

import os
import re
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

import numpy as np

from featsel.datasets.readers import matrices
from featsel.datasets.readers.source import (
    Dataset,
    Options,
    as_target,
    as_text,
    naming,
    places_of,
    read_bytes,
    suffix_of,
)
from featsel.runtime.parameters import FLAG, Rule, optional, require, rule_of, whole

SPARSE_ARFF = re.compile(rb"[\r\n][ \t]*\{")
Format = Literal["table", "parquet", "arff", "libsvm", "challenge", "mat", "npz"]
DecimalMark = Literal[".", ","]
SUFFIXES = {
    **dict.fromkeys([".csv", ".tsv", ".tab"], "table"),
    **dict.fromkeys([".libsvm", ".svm", ".svmlight"], "libsvm"),
    **{f".{name}": name for name in ["parquet", "arff", "mat", "npz"]},
}


def load(
    path: str | os.PathLike[str],
    target: Any = None,
    *,
    labels: str | os.PathLike[str] | None = None,
    features_in_rows: bool = False,
    drop: Any = None,
    categorical: Any = None,
    format: Format | None = None,
    n_features: int | None = None,
    separator: str | None = None,
    decimal: DecimalMark = ".",
    header: bool | None = None,
    skip_rows: int = 0,
    missing: Any = None,
    encoding: str = "utf-8",
) -> Dataset:
    """Reads CSV and its kin, Parquet, ARFF, LIBSVM, the challenge's files, .mat or .npz.

    Any of them may be gzipped, with a name that ends in `.gz`.

    Parameters
    ----------
    path : str or path
    target : str, int or list of them, optional
        The column that holds y, by name or position; in a .mat or .npz file, the array. By default
        ARFF's last column, the labels of a format that has them, and none for a table.
    labels : str or path, optional
        A table that holds `target`, by default as its last column. Its first other column names
        the samples, as the data's first column or header does. If it has no other, or the data is
        not a table, its rows are taken in order.
    features_in_rows : bool, default=False
        The table's columns are samples, as in genomics. With `labels`, text columns that it does
        not name are passed over, and samples come in its order.
    drop, categorical : str, int or list of them, optional
        Columns of the file to leave out, and columns of numbers that are nominal.
    format : str, optional
        "table", "parquet", "arff", "libsvm", "challenge", "mat" or "npz". By default the name
        tells, or else the first lines.
    n_features : int, optional
        Of a LIBSVM file. By default its largest index tells.
    separator : str, optional
        By default tab, semicolon, comma, bar or blanks, whichever fits.
    decimal : "." or ",", default="."
    header : bool, optional
        Whether the first row holds names. By default its words tell.
    skip_rows : int, default=0
        Lines above the header. A title of one cell needs none.
    missing : str or list of str, optional
        Further spellings of a gap.
    encoding : str, default="utf-8"

    Returns
    -------
    Dataset
        It unpacks as `X, y, names`.
    """
    require(rule_of(Format | None), format=format)
    require(
        optional(Rule("one character", lambda own: re.fullmatch(r"[\t -~]", str(own)) is not None)),
        separator=separator,
    )
    require(rule_of(DecimalMark), decimal=decimal)
    require(optional(FLAG), header=header)
    require(whole(0), skip_rows=skip_rows)
    require(optional(whole(1)), n_features=n_features)
    path = Path(path).expanduser()
    options = Options(
        target,
        labels,
        features_in_rows,
        drop,
        categorical,
        n_features,
        separator,
        decimal,
        header,
        skip_rows,
        missing,
        encoding,
    )
    with naming(path):
        content = read_bytes(path)
        data = _read(format or _format_of(path, content), path, content, options)
        if data.y is not None and len(data.y) != data.X.shape[0]:
            raise ValueError(f"has {data.X.shape[0]} samples, but there are {len(data.y)} labels")
    return data if data.y is None else replace(data, y=as_target(data.y))


def _format_of(path: Path, content: bytes) -> str:
    suffix = suffix_of(path)
    if suffix in (".xls", ".xlsx", ".ods", ".zip", ".bz2", ".xz"):
        raise ValueError(f"{suffix} files are not read; save the data as CSV or Parquet")
    if suffix in SUFFIXES:
        return SUFFIXES[suffix]
    if match := matrices.CHALLENGE_FILE.fullmatch(path.name):
        beside = {file.name.lower().removesuffix(".gz") for file in path.parent.iterdir()}
        if f"{match[1].lower()}.param" in beside:
            return "challenge"
    head = content[: 1 << 16]
    if re.search(rb"^[ \t]*@relation\b", head, re.I | re.M):
        return "arff"
    is_libsvm = re.search(
        rb"(?:^|[\r\n])[ \t]*[-+.\d,eE]+[ \t]+(qid:\d+[ \t]+)?\d+:[^\s:]+(\s+\d+:|[ \t]*[\r\n#]|$)",
        head,
    )
    return "libsvm" if is_libsvm else "table"


def _read(kind: str, path: Path, content: bytes, options: Options) -> Dataset:
    target = None if options.labels else options.target
    if kind != "table" and options.missing is not None:
        raise ValueError(f"a {kind} file marks its gaps itself, so missing does not apply")
    if kind in ("table", "parquet") or (kind == "arff" and not SPARSE_ARFF.search(content)):
        from featsel.datasets.readers import tables  # polars takes a while to import.

        return tables.read(kind, content, options)
    if kind == "arff":
        from featsel.datasets.readers import arff

        data = arff.read_sparse(
            as_text(content, options.encoding), -1 if target is None else target
        )
    elif kind in ("mat", "npz"):
        data = (matrices.read_mat if kind == "mat" else matrices.read_npz)(
            content, target, options.features_in_rows
        )
    elif str(target).lstrip("-").isdecimal():
        raise ValueError(f"a {kind} file has its labels apart from its columns; give no target")
    elif kind == "libsvm":
        data = matrices.read_libsvm(content, options.n_features)
    else:
        data = matrices.read_challenge(path)
    if options.features_in_rows and kind not in ("mat", "npz"):
        raise ValueError("its rows are samples by its format, so features_in_rows does not apply")
    if options.labels:
        from featsel.datasets.readers import tables

        _, data.y, data.target = tables.read_labels(options)
    data.categorical = sorted(
        {*data.categorical, *places_of(options.categorical, data.names, "categorical")}
    )
    dropped = places_of(options.drop, data.names, "drop")
    return data.take(np.delete(np.arange(len(data.names)), dropped)) if dropped else data
