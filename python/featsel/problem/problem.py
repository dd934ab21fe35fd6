"""All that a selector learns from."""

from copy import copy
from dataclasses import dataclass, field, replace

import numpy as np

from featsel.problem.containers import join_columns
from featsel.problem.data import Data
from featsel.problem.folds import take_rows
from featsel.problem.nulls import shuffled_rows
from featsel.problem.target import Labels, Target
from featsel.runtime.threads import Job
from featsel.runtime.types import Array, Table

MOST_DRAWS = 1000


@dataclass(frozen=True)
class Problem:
    data: Data
    target: Target
    # The columns that must be selected, ascending.
    keep: list[int] = field(default_factory=list)
    # Each row's group, such as its subject. Folds, subsamples and shuffles keep a group whole.
    groups: Array | None = None
    # X as the user gave it, if reading changed it, and those of its rows that are left.
    source: Table = None
    source_rows: Array | None = None

    @property
    def labels(self) -> Labels:
        """The target, for a method whose capabilities allow only classes."""
        assert isinstance(self.target, Labels)
        return self.target

    def given(self) -> Table:
        """These rows of X in the user's container, for other libraries' estimators."""
        if self.source is None:
            return self.data.values
        return self.source if self.source_rows is None else take_rows(self.source, self.source_rows)

    def take_rows(self, rows: Array) -> "Problem":
        """The problem on the rows with these indices. A lone group is no grouping."""
        groups = None if self.groups is None else self.groups[rows]
        return replace(
            self,
            data=self.data.take_rows(rows),
            target=self.target.take(rows),
            groups=groups if groups is not None and np.ptp(groups) else None,
            source_rows=rows if self.source_rows is None else self.source_rows[rows],
        )

    def take_columns(self, columns: Array) -> "Problem":
        """The problem on the columns with these distinct indices."""
        keep = np.flatnonzero(np.isin(columns, self.keep)).tolist()
        return replace(self, data=self.data.take_columns(columns), keep=keep, source=None)

    def without_weightless(self) -> "Problem":
        weights = self.target.weights
        return self if weights.all() else self.take_rows(np.flatnonzero(weights))

    def by_rows(self) -> "Problem":
        """Stored so that rows are quick to take."""
        return replace(self, data=self.data.by_rows())

    def run_by(self, owner: str, job: Job) -> "Problem":
        """For another estimator, whose name and threads its passes use."""
        data = copy(self.data)  # Unlike `replace`, it keeps what has been cached.
        data.owner, data.job = owner, job
        return replace(self, data=data)

    def null(self, rng: np.random.RandomState) -> "Problem":
        """With y shuffled, so that no column is related to it. A weight moves with its y."""
        # Groups of unequal size change the sizes of the classes, and may leave too few to score.
        for _ in range(MOST_DRAWS):
            target = self.target.take(shuffled_rows(self.data.rows, self.groups, rng))
            if self.groups is None or target.variety >= self.target.variety:
                break
        return replace(self, target=target)

    def beside_shuffled(self, controls: list[Data], rng: np.random.RandomState) -> "Problem":
        """With a shuffled copy of each of the `controls`. They come first, and so win ties.

        One shuffle serves all columns of a copy, which are thus correlated as the real ones are.
        """
        data = self.data
        parts = [
            own.by_rows().values[shuffled_rows(data.rows, self.groups, rng)] for own in controls
        ]
        joined = join_columns([*parts, data.values], data.is_sparse, data.job)
        data = data.with_columns(joined, np.concatenate([own.nominal for own in [*controls, data]]))
        keep = [data.columns - self.data.columns + column for column in self.keep]
        return replace(self, data=data, keep=keep, source=None)
