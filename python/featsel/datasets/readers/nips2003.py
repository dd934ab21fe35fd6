"""The files of the NIPS 2003 feature selection challenge (Guyon, 2003)."""

import os
import re
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from sklearn.utils import Bunch

from featsel import _featsel
from featsel.datasets.readers.source import read_bytes
from featsel.runtime.threads import Job
from featsel.runtime.types import Array, Table

SPLITS = ("train", "valid", "test")
DATA_TYPES = ("non-sparse", "sparse-integer", "sparse-binary")
MOST_FEATURES = 2**31 - 1


class Split(NamedTuple):
    """A row of the .param file."""

    positives: int
    negatives: int
    rows: int
    checksum: float | None


class Param(NamedTuple):
    data_type: str
    features: int
    splits: dict[str, Split]


def load_nips2003(name: str, path: str | os.PathLike[str] = ".", *, verify: bool = True) -> Bunch:
    """Reads a data set in the challenge's format, plain or gzipped.

    Parameters
    ----------
    name : str
        The files are `NAME.param`, and `NAME_SPLIT.data` and `NAME_SPLIT.labels` for the splits
        train, valid and test, in any letter case.
    path : str or path, default="."
        The folder that holds the files, or that holds a folder `NAME` with them.
    verify : bool, default=True
        Compare the sum of each split's values with the check-sum in `NAME.param`. Shapes and
        class counts are always compared.

    Returns
    -------
    Bunch
        `X_train`, `y_train`, `X_valid`, `y_valid`, `X_test` and `y_test`, each None if its file
        is absent. X is float64, an array or CSR as the files are. y holds 1 and -1.
    """
    files = _find_files(name.lower(), Path(path).expanduser())
    param, data = _read_param(files[".param"]), Bunch()
    for split in SPLITS:
        data[f"X_{split}"], data[f"y_{split}"] = _read_split(files, param, split, verify)
    if all(data[f"X_{split}"] is None for split in SPLITS):
        raise FileNotFoundError(f"{files['.param'].parent} has no {name}_train.data or other split")
    return data


def load_split(name: str, path: Path, split: str) -> tuple[Table, Array | None]:
    """Without the check-sum, as the file may be a user's own."""
    files = _find_files(name.lower(), path)
    X, y = _read_split(files, _read_param(files[".param"]), split, verify=False)
    if X is None:
        raise FileNotFoundError(f"{path} has no {name}_{split}.data")
    return X, y


def _read_split(files: dict[str, Path], param: Param, split: str, verify: bool) -> tuple[Any, Any]:
    X, y = files.get(f"_{split}.data"), files.get(f"_{split}.labels")
    if (X or y) and split not in param.splits:
        raise ValueError(f"{files['.param']} has no line for the split {split!r}")
    return X and _read_data(X, param, param.splits[split], verify), y and _read_labels(
        y, param.splits[split]
    )


def _find_files(name: str, path: Path) -> dict[str, Path]:
    """The data set's files, by what follows the name. A plain file beats its gzipped twin.

    The UCI archives have most files in a folder, and the validation labels beside it.
    """
    files: dict[str, Path] = {}
    listing = sorted(path.iterdir())
    for _ in range(3):
        for file in listing:
            if file.name.lower().startswith(name):
                files.setdefault(file.name.lower().removeprefix(name).removesuffix(".gz"), file)
        if ".param" in files:
            return files
        folders = [entry for entry in listing if entry.name.lower() == name and entry.is_dir()]
        listing = [entry for folder in folders for entry in sorted(folder.iterdir())]
    raise FileNotFoundError(f"{path} has no {name}.param, and no folder {name} that has it")


def _read_param(file: Path) -> Param:
    data_type, features, splits = None, None, {}
    for number, line in enumerate(read_bytes(file).decode(errors="replace").splitlines(), 1):
        words = re.findall(r"[^\s:,;]+", line.lower())
        try:
            match words:
                case ["data", "type", *rest]:
                    data_type = DATA_TYPES[DATA_TYPES.index(" ".join(rest))]
                case ["number", "of", "features", *rest]:
                    features = range(MOST_FEATURES + 1).index(int(" ".join(rest)))
                case [split, *rest] if split in SPLITS:
                    positives, negatives, rows = (range(2**32).index(int(n)) for n in rest[:3])
                    (checksum,) = map(float, rest[3:]) if rest[3:] else [None]
                    splits[split] = Split(positives, negatives, rows, checksum)
        except ValueError:
            expected = {
                "data": f"one of the types {', '.join(DATA_TYPES)}",
                "number": f"a number of features up to {MOST_FEATURES:,}",
            }.get(words[0], "positives, negatives, rows and perhaps a check-sum")
            raise ValueError(f"{file}, line {number}: expected {expected}, not {line!r}") from None
    if not data_type or not features:
        lacking = "Number of features" if data_type else "Data type"
        raise ValueError(f"{file} is not a .param file in UTF-8: it gives no {lacking!r}")
    return Param(data_type, features, splits)


def _parse(file: Path, data_type: str, shape: tuple[int, int]) -> "_featsel.Compressed":
    content = read_bytes(file)
    try:
        return _featsel.parse_nips(Job(), content, data_type, *shape)
    except ValueError as error:
        raise ValueError(f"{file}, {error}") from None


def _read_data(file: Path, param: Param, split: Split, verify: bool) -> Table:
    shape = split.rows, param.features
    rows = _parse(file, param.data_type, shape)
    total = rows["values"].sum()
    # The check-sum has two decimals.
    if (
        verify
        and split.checksum is not None
        and not np.isclose(total, split.checksum, 1e-12, 0.011)
    ):
        raise ValueError(
            f"{file}: the values sum to {total:.2f}, but the .param file's check-sum is "
            f"{split.checksum:.2f}. verify=False loads it all the same"
        )
    if param.data_type == "non-sparse":
        return rows["values"].reshape(shape)
    return as_csr(rows, param.features)


def as_csr(rows: "_featsel.Compressed", columns: int) -> Table:
    values, indices, starts = rows["values"], rows["indices"], rows["starts"]
    starts = starts.astype(np.int32) if len(values) < 2**31 else starts
    return sparse.csr_array((values, indices, starts), shape=(len(starts) - 1, columns))


def _read_labels(file: Path, split: Split) -> Array:
    labels = _parse(file, "labels", (split.rows, 1))["values"].astype(np.int64)
    found = int(np.sum(labels == 1)), int(np.sum(labels == -1))
    if found != split[:2]:
        raise ValueError(
            f"{file} has {found[0]} positive and {found[1]} negative labels, but the .param file "
            f"gives {split.positives} and {split.negatives}"
        )
    return labels
