"""Weka's ARFF, through liac-arff."""

import re
from typing import Any

import arff
import numpy as np
import polars as pl
from scipy import sparse

from featsel.datasets.readers.source import Dataset, places_of

# liac-arff takes no comment after a declaration.
COMMENTED = re.compile(
    r"""^(\s*@attribute(?:[^%'"\n]|'(?:\\.|[^'\\\n])*'|"(?:\\.|[^"\\\n])*")*+)%.*""", re.I | re.M
)
DECLARED = re.compile(
    r"^(\s*@attribute\s+(?:'[^'\n]*'|\"[^\"\n]*\"|\S+)\s+)(date|integer)\b.*", re.I | re.M
)


def _plain_type(declaration: re.Match[str]) -> str:
    """liac-arff knows no dates, and cuts the fraction off an integer, which Weka keeps."""
    return declaration[1] + ("string" if declaration[2].lower() == "date" else "numeric")


def _decode(text: str, **options: Any) -> dict[str, Any]:
    try:
        return arff.loads(DECLARED.sub(_plain_type, COMMENTED.sub(r"\1", text)), **options)
    except arff.ArffException as error:
        raise ValueError(str(error)) from None


def read_dense(text: str) -> pl.DataFrame:
    content = _decode(text)
    schema = {name: _type_of(kind) for name, kind in content["attributes"]}
    return pl.DataFrame(content["data"], schema, orient="row")


def _type_of(kind: Any) -> Any:
    if isinstance(kind, list):
        return pl.Categorical
    return pl.String if kind == "STRING" else pl.Float64


def read_sparse(text: str, target: Any) -> Dataset:
    """A nominal value becomes the number of its level, as an absent one is the first level."""
    content = _decode(text, encode_nominal=True, return_type=arff.COO)
    names, kinds = map(list, zip(*content["attributes"], strict=True))
    if "STRING" in kinds:
        raise ValueError(f"the string attribute {names[kinds.index('STRING')]!r} cannot be sparse")
    values, rows, columns = content["data"]
    shape = len(re.findall(r"^[ \t]*\{", text, re.M)), len(names)
    X = sparse.csr_array((np.array(values, np.float64), (rows, columns)), shape)
    targets = places_of(target, names, "target")
    y = np.column_stack([_labels(X[:, [at]].toarray().ravel(), kinds[at]) for at in targets])
    others = np.delete(np.arange(len(names)), targets)
    # Two levels are as good as 0 and 1.
    nominal = [
        at for at, own in enumerate(others) if isinstance(kinds[own], list) and len(kinds[own]) > 2
    ]
    y, name = (y[:, 0], names[targets[0]]) if len(targets) == 1 else (y, None)
    return Dataset(X[:, others], y, [names[at] for at in others], nominal, name)


def _labels(values: Any, kind: Any) -> Any:
    if not isinstance(kind, list):
        return values
    return np.array([*kind, None], object)[np.nan_to_num(values, nan=-1).astype(int)]
