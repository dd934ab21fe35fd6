"""Gaps and nominal columns as plain numbers, for the models that judge a choice of columns."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from featsel.numerics.summary import summarize
from featsel.problem.column_types import is_number
from featsel.problem.columns import column_label
from featsel.problem.containers import join_columns
from featsel.problem.data import Data
from featsel.runtime.types import Array, Table


@dataclass
class Encoding:
    """A gap becomes its column's mean, and a nominal column indicators of its levels."""

    nominal: Array
    means: Array
    # For each nominal column, the levels that occur twice or more.
    levels: list[list[Any]]

    @classmethod
    def learn(cls, data: Data) -> "Encoding":
        summary, levels = summarize(data), []
        for found, codes in map(data.levels, np.flatnonzero(data.nominal).tolist()):
            counts = np.bincount(codes[codes >= 0], minlength=len(found))
            levels.append(_as_list(found[counts > 1]) or [None])
        return cls(data.nominal, np.nan_to_num(summary.total().mean + summary.origin), levels)

    @property
    def origins(self) -> Array:
        """The column of X behind each encoded one."""
        repeated = np.flatnonzero(self.nominal).repeat([len(levels) for levels in self.levels])
        return np.r_[np.flatnonzero(~self.nominal), repeated]

    def apply(self, data: Data) -> Data:
        if (text := data.nominal & ~self.nominal).any():
            raise ValueError(f"{column_label(int(text.argmax()), data.names)} was numeric in fit")
        has_gaps = data.extent(allow_nan=True).has_gaps.any()
        filled = data.filled(self.means)[0] if has_gaps else data.by_rows().values
        if self.nominal.any():
            pairs = zip(np.flatnonzero(self.nominal).tolist(), self.levels, strict=True)
            indicators = (_indicators(data, column, levels) for column, levels in pairs)
            parts = [filled[:, np.flatnonzero(~self.nominal)], *indicators]
            is_wide = len(self.origins) > 200 + 6 * data.columns
            filled = join_columns(parts, data.is_sparse or is_wide, data.job)
        return data.with_columns(filled, np.zeros(filled.shape[1], bool))


def _indicators(data: Data, column: int, levels: list[Any]) -> Table:
    """A level that the fit did not see sets none."""
    found, codes = data.levels(column)
    place_of, given = {level: place for place, level in enumerate(levels)}, _as_list(found)
    if given and levels != [None] and not _sorts(given) & _sorts(levels):
        raise ValueError(
            f"{column_label(column, data.names)} has categories such as {given[0]!r}, but in fit "
            f"they were of another type, such as {levels[0]!r}"
        )
    places = np.array([*(place_of.get(level, -1) for level in given), -1])[codes]
    rows = np.flatnonzero(places >= 0)
    return sparse.csr_array(
        (np.ones(len(rows), np.uint8), (rows, places[rows])), (data.rows, len(levels))
    )


def _as_list(levels: Array) -> list[Any]:
    """numpy would give nanoseconds as ints."""
    is_time = levels.dtype.kind in "mM"
    return (levels.astype(f"{levels.dtype.kind}8[us]") if is_time else levels).tolist()


def _sorts(levels: list[Any]) -> set[str]:
    """Levels of different sorts are never equal, as 1 and "1" are not."""
    return {
        "text" if isinstance(own, str) else "number" if is_number(own) else "" for own in levels
    }
