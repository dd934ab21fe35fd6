"""The columns of a table: how many, their labels and their types."""

from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Integral

import numpy as np

from featsel.problem.column_types import NOMINAL, NUMBER, ColumnType
from featsel.problem.frames import frame_labels, is_frame
from featsel.problem.levels import is_missing
from featsel.runtime.types import Array, Table
from featsel.stored import Stored


@dataclass(frozen=True, eq=False)
class Schema(Stored):
    count: int
    # None unless the table is a frame.
    labels: Array | None = None
    # The type of each column that does not hold plain numbers. None until the values are read.
    types: dict[int, ColumnType] | None = None

    @classmethod
    def of(cls, X: Table) -> "Schema":
        return cls(X.shape[1], frame_labels(X) if is_frame(X) else None)

    @cached_property
    def has_strings(self) -> bool:
        """Whether the labels are what scikit-learn calls feature names."""
        return self.labels is not None and all(type(label) is str for label in self.labels)

    @cached_property
    def names(self) -> Array | None:
        """The labels, unless they only count the columns, as those of `DataFrame(array)` do."""
        if self.labels is None or self.has_strings:
            return self.labels
        counts = (isinstance(own, Integral) and own == at for at, own in enumerate(self.labels))
        return None if all(counts) else self.labels

    def type_of(self, column: int) -> ColumnType | None:
        return None if self.types is None else self.types.get(column, NUMBER)

    def take(self, columns: Array | slice) -> "Schema":
        if isinstance(columns, slice):
            columns = np.arange(*columns.indices(self.count))
        types = self.types
        if types:
            types = {at: types[own] for at, own in enumerate(columns.tolist()) if own in types}
        # Unnamed columns keep their old numbers, so that an error names them as the user does.
        return Schema(len(columns), columns if self.names is None else self.names[columns], types)

    def without_rows(self) -> "Schema":
        """The levels of a nominal column may name every row, and a fit must not keep those."""
        types = self.types and {
            at: NOMINAL if own.kind == "nominal" else own for at, own in self.types.items()
        }
        return replace(self, types=types)


def same_labels(first: Array, second: Array) -> bool:
    return len(first) == len(second) and first_difference(first, second) is None


def first_difference(first: Array, second: Array) -> int | None:
    """The first place at which two equally long lists of labels differ. NaN equals NaN."""
    for place, (one, other) in enumerate(zip(first.tolist(), second.tolist(), strict=True)):
        # A set compares even pandas' NA without an error.
        if one is not other and one not in {other} and not (is_missing(one) and is_missing(other)):
            return place
    return None
