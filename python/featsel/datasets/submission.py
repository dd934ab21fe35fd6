"""The archive that the NIPS 2003 challenge took as an entry."""

import os
import re
import zipfile
from collections.abc import Mapping
from typing import Any

import numpy as np

from featsel.datasets.readers.nips2003 import SPLITS
from featsel.runtime.files import staged


def write_submission(
    path: str | os.PathLike[str],
    outputs: Mapping[str, Mapping[str, Any]],
    features: Mapping[str, Any] | None = None,
) -> None:
    """Writes a flat zip of `NAME_SPLIT.resu`, `NAME_SPLIT.conf` and `NAME.feat`.

    Parameters
    ----------
    path : str or path
    outputs : dict
        By data set and then by split (train, valid or test), a decision function's values. One
        above zero predicts +1, and its size is the confidence.
    features : dict, optional
        By data set, the columns used: indices from 0, best first, or a mask. The file counts
        them from 1.
    """
    files: dict[str, list[Any]] = {}
    for name, splits in outputs.items():
        for split, given in splits.items():
            values = np.asarray(given, np.float64)
            if split not in SPLITS:
                raise ValueError(f"a split must be one of {', '.join(SPLITS)}, not {split!r}")
            if values.ndim != 1 or not np.isfinite(values).all():
                raise ValueError(f"the {split} outputs of {name} must be one finite number a row")
            files[f"{name}_{split}.resu"] = ["+1" if value > 0 else "-1" for value in values]
            files[f"{name}_{split}.conf"] = np.abs(values).tolist()
    for name, given in (features or {}).items():
        columns = np.flatnonzero(given) if np.asarray(given).dtype == bool else np.asarray(given)
        if columns.ndim != 1 or columns.dtype.kind not in "iu" or (columns < 0).any():
            raise ValueError(f"the features of {name} must be column indices from 0, or a mask")
        if len(set(columns)) < len(columns):
            raise ValueError(f"the features of {name} repeat an index; a mask must be of bools")
        files[f"{name}.feat"] = [column + 1 for column in columns.tolist()]
    for name in [*outputs, *(features or {})]:
        if not re.fullmatch(r"[\w-]+", name):
            raise ValueError(f"{name!r} cannot name files; use letters, digits, _ and -")
    with staged(path) as draft, zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED) as archive:
        for file, lines in files.items():
            archive.writestr(file.lower(), "".join(f"{line}\n" for line in lines))
