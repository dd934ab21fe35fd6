"""Formats that hold a matrix and labels: LIBSVM, the challenge's, MATLAB's and NumPy's."""

import io
import re
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from featsel import _featsel
from featsel.datasets.readers.nips2003 import as_csr, load_split
from featsel.datasets.readers.source import Dataset, Numbered, places_of
from featsel.problem.containers import as_dense
from featsel.runtime.threads import Job

CHALLENGE_FILE = re.compile(r"(.+?)(?:_(train|valid|test)\.(?:data|labels)|\.param)(?:\.gz)?", re.I)
X_NAMES, Y_NAMES = ("x", "data", "fea", "features"), ("y", "target", "labels", "label", "gnd")


def read_libsvm(content: bytes, n_features: int | None) -> Dataset:
    """Indices count from 1, unless one is 0."""
    parsed = _featsel.parse_libsvm(Job(), content)
    indices = parsed["rows"]["indices"]
    if not len(indices):
        raise ValueError("holds no index:value pair")
    first = min(1, int(indices.min()))
    indices -= first
    columns = int(indices.max()) + 1
    if columns > (n_features or columns):
        raise ValueError(f"has {columns} columns, which is more than n_features={n_features}")
    X = as_csr(parsed["rows"], n_features or columns)
    return Dataset(X, parsed["labels"], Numbered(range(first, first + X.shape[1])))


def read_challenge(path: Path) -> Dataset:
    if not (match := CHALLENGE_FILE.fullmatch(path.name)):
        raise ValueError("is not named as the challenge's files are, such as NAME_train.data")
    X, y = load_split(match[1], path.parent, (match[2] or "train").lower())
    return Dataset(X, y, Numbered(range(1, X.shape[1] + 1)))


def read_mat(content: bytes, target: Any, transposed: bool) -> Dataset:
    from scipy.io import loadmat, matlab

    try:
        arrays = loadmat(io.BytesIO(content))
    except NotImplementedError:
        raise ValueError("is in MATLAB's format 7.3; save it with -v7") from None
    except (matlab.MatReadError, OSError, IndexError, TypeError, zlib.error) as error:
        raise ValueError(f"is not a whole .mat file: {error}") from None
    return _from_arrays(
        {name: own for name, own in arrays.items() if name[:2] != "__"}, target, transposed
    )


def read_npz(content: bytes, target: Any, transposed: bool) -> Dataset:
    try:
        with np.lib.npyio.NpzFile(io.BytesIO(content), allow_pickle=False) as file:
            arrays = dict(file)
        if {"format", "shape", "data"} <= arrays.keys():
            arrays["X"] = sparse.load_npz(io.BytesIO(content))
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError) as error:
        raise ValueError(f"is not a whole .npz file: {error}") from None
    return _from_arrays(arrays, target, transposed)


def _from_arrays(arrays: Mapping[str, Any], target: Any, transposed: bool) -> Dataset:
    names = list(arrays)

    def usual(options: tuple[str, ...]) -> str | None:
        return next((name for own in options for name in names if name.lower() == own), None)

    tables = [name for name, own in arrays.items() if own.ndim == 2 and min(own.shape) > 1]
    x_name = usual(X_NAMES) or (tables[0] if len(tables) == 1 else "")
    y_name = usual(Y_NAMES) if target is None else names[places_of(target, names, "target")[0]]
    if getattr(X := arrays.get(x_name, ()), "ndim", 0) != 2 or X.dtype.kind == "V":
        raise ValueError(f"must hold one matrix, or one that is named X, but it holds {names}")
    if y_name == x_name:
        raise ValueError(f"the target must be an array beside {x_name}, and not a column of it")
    X = X.T if transposed else X
    X, y = (
        sparse.csr_array(X) if sparse.issparse(X) else X,
        _flat(arrays[y_name]) if y_name else None,
    )
    own = _flat(arrays.get(usual(("names", "feature_names")) or "", []))
    labels = list(map(str, own)) if len(own) == X.shape[1] else Numbered(range(X.shape[1]))
    return Dataset(X, y, labels, target=y_name)


def _flat(values: Any) -> Any:
    """MATLAB has no vectors, and wraps each text of a cell array in an array."""
    values = np.asarray(as_dense(values))
    values = values.ravel() if 1 in values.shape or not values.ndim else values
    values = np.array([np.ravel(own)[0] for own in values]) if values.dtype == object else values
    return np.strings.rstrip(values) if values.dtype.kind == "U" else values
