"""Gaps and nominal columns as plain numbers, for the models that judge a choice of columns."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import starmap
from typing import Any

import numpy as np
from scipy import sparse

from featsel.numerics.summary import summarize
from featsel.problem.columns import column_label
from featsel.problem.containers import as_container, as_dense, join_columns, take_columns
from featsel.problem.data import Data, read_data
from featsel.problem.levels import number_levels
from featsel.runtime.threads import Job
from featsel.runtime.types import Array, Table


@dataclass
class Encoding:
    """A gap becomes its column's mean, and a nominal column indicators of its levels."""

    nominal: Array
    means: Array
    # For each nominal column, the levels that occur twice or more.
    levels: list[list[Any]]

    @classmethod
    def learn(cls, X: Table, data: Data) -> "Encoding":
        summary, levels = summarize(data), []
        for values in _nominal_values(X, data):
            found, codes = number_levels(values)
            counts = np.bincount(codes[codes >= 0], minlength=len(found))
            levels.append(found[counts > 1].tolist() or [None])
        return cls(data.nominal, np.nan_to_num(summary.total().mean + summary.origin), levels)

    @property
    def origins(self) -> Array:
        """The column of X behind each encoded one."""
        repeated = np.flatnonzero(self.nominal).repeat([len(levels) for levels in self.levels])
        return np.r_[np.flatnonzero(~self.nominal), repeated]

    def read(self, X: Table, job: Job, owner: str) -> Data:
        data = read_data(X, job, owner, categorical=self.nominal, takes_nominal=True)
        if (text := data.nominal & ~self.nominal).any():
            raise ValueError(f"{column_label(int(text.argmax()), data.names)} was numeric in fit")
        return self.apply(X, data)

    def apply(self, X: Table, data: Data) -> Data:
        has_gaps = data.extent(allow_nan=True).has_gaps.any()
        filled = data.filled(self.means)[0] if has_gaps else data.by_rows().values
        if self.nominal.any():
            pairs = zip(_nominal_values(X, data), self.levels, strict=True)
            parts = [filled[:, np.flatnonzero(~self.nominal)], *starmap(_indicators, pairs)]
            is_wide = len(self.origins) > 200 + 6 * data.columns
            filled = join_columns(parts, data.is_sparse or is_wide, data.job)
        return replace(data, values=filled, names=None, nominal=np.zeros(filled.shape[1], bool))


def _indicators(values: Array, levels: list[Any]) -> Table:
    found, codes = number_levels(values)
    place_of = {level: place for place, level in enumerate(levels)}
    places = np.array([*(place_of.get(level, -1) for level in found.tolist()), -1])[codes]
    rows = np.flatnonzero(places >= 0)
    return sparse.csr_array(
        (np.ones(len(rows), np.uint8), (rows, places[rows])), (len(values), len(levels))
    )


def _nominal_values(X: Table, data: Data) -> Iterator[Array]:
    """As the user gave them. Their numbers in `data` differ from one table to the next."""
    for column in np.flatnonzero(data.nominal):
        values = take_columns(as_container(X), np.array([column]), data.job)
        yield np.asarray(as_dense(values)).ravel()
