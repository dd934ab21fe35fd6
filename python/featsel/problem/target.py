"""The kinds of target, each with the weights of its rows."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from featsel.problem.extent import range_divisors
from featsel.runtime.memory import require_memory
from featsel.runtime.records import Grouping, Machines
from featsel.runtime.types import Array


class TooFewRows(ValueError):
    """Too few rows so far. `partial_fit` catches this, and waits for more."""


class Target(ABC):
    weights: Array

    @property
    @abstractmethod
    def task(self) -> str:
        """What a fitted selector shows as `task_`."""

    @property
    @abstractmethod
    def y(self) -> Array:
        """The labels or values, as another library's estimator takes them."""

    @property
    @abstractmethod
    def grouping(self) -> Grouping:
        """The groups of rows whose moments a univariate score needs."""

    @property
    def strata(self) -> Array:
        """Each row's stratum. A fold or a subsample takes its share of every one."""
        return np.zeros(len(self.weights), np.uint32)

    @cached_property
    def is_weighted(self) -> bool:
        return bool((self.weights != 1).any())

    @property
    @abstractmethod
    def variety(self) -> int:
        """The rows on the smaller side of y's most even split, up to the two that methods need."""

    @abstractmethod
    def take(self, rows: Array | slice) -> Self:
        """Some of the rows, each with its weight."""

    @abstractmethod
    def require_variety(self, owner: str) -> None:
        """Raises `TooFewRows` if y has only one value."""


@dataclass
class Labels(Target):
    """A target of classes. Classes without weight are left out."""

    classes: Array
    class_of: Array
    weights: Array
    # The total weight of each class.
    sizes: Array

    @classmethod
    def of(cls, classes: Array, class_of: Array, weights: Array) -> Self:
        sizes = np.bincount(class_of, weights, len(classes))
        if not (present := sizes > 0).all():
            classes, sizes = classes[present], sizes[present]
            class_of = (present.cumsum() - 1)[class_of].clip(0)
        return cls(classes, class_of.astype(np.uint32, copy=False), weights, sizes)

    @property
    def task(self) -> str:
        return "classification"

    @property
    def strata(self) -> Array:
        return self.class_of

    @property
    def variety(self) -> int:
        rows = self.rows()
        return int(min(np.minimum(rows, rows.sum() - rows).max(), 2))

    def take(self, rows: Array | slice) -> Self:
        return self.of(self.classes, self.class_of[rows], self.weights[rows])

    def require_variety(self, owner: str) -> None:
        if len(self.classes) < 2:
            raise TooFewRows(f"y has only one class, {self.name(0)}; {owner} needs two or more")

    @property
    def grouping(self) -> Grouping:
        return Grouping(self.class_of, len(self.classes), self.weights)

    @property
    def contrasts(self) -> list[int]:
        """The classes to set against the rest. Two classes make one contrast."""
        return _contrasts(len(self.classes))

    @property
    def machines(self) -> Machines:
        return Machines(self.class_of, self.contrasts)

    @property
    def y(self) -> Array:
        return self.classes[self.class_of]

    def signs(self, contrasts: list[int] | None = None) -> Array:
        """Rows x contrasts: 1 in the class, and -1 in the rest."""
        return _signs(self.class_of, contrasts or self.contrasts)

    def carriers(self) -> Array:
        """The number of rows in each class that have any weight."""
        if not self.is_weighted:
            return self.sizes
        return np.bincount(self.class_of, self.weights > 0, len(self.classes))

    def rows(self) -> Array:
        """The number of rows in each class. A weight of 2 is two rows."""
        if not self.is_weighted:
            return self.sizes
        counts = np.maximum(np.floor(self.weights), self.weights > 0)
        return np.bincount(self.class_of, counts, len(self.classes))

    def contrasts_of_pairs(self, owner: str) -> list[int]:
        """The contrasts that have two rows or more on each side."""
        rows = self.rows()
        sound = np.minimum(rows, rows.sum() - rows) > 1
        contrasts = [place for place in self.contrasts if sound[place]]
        if not contrasts:
            lone = self.name(int(rows.argmin()))
            raise TooFewRows(f"class {lone} has one row, but {owner} needs two on each side")
        return contrasts

    def name(self, place: int) -> str:
        return repr(self.classes.tolist()[place])


@dataclass
class Numbers(Target):
    """A numeric target, or a column for each of several."""

    values: Array
    weights: Array

    @property
    def task(self) -> str:
        if self.values.ndim == 1:
            return "regression"
        return "multilabel" if np.isin(self.values, [0, 1]).all() else "multioutput"

    @property
    def variety(self) -> int:
        return 2 if np.ptp(self.values) else 0

    def take(self, rows: Array | slice) -> Self:
        return type(self)(self.values[rows], self.weights[rows])

    def require_variety(self, owner: str) -> None:
        if not np.ptp(carried := self.values[self.weights > 0], axis=0).all():
            raise TooFewRows(
                f"y is constant over its {len(carried)} sample(s), so nothing can predict it"
            )

    @property
    def y(self) -> Array:
        return self.values

    @property
    def grouping(self) -> Grouping:
        """Two soft classes, low and high, to which a row belongs as far as it lies their way."""
        u = self.in_unit_range()
        return Grouping(np.zeros(len(u), np.uint32), 1, (self.weights * [1 - u, u]).ravel())

    def in_unit_range(self) -> Array:
        weighted = self.values[self.weights > 0]
        return ((self.values - weighted.min()) / range_divisors(np.ptp(weighted))).clip(0, 1)


def class_targets(
    class_of: Array, classes: int, weights: Array | None = None
) -> tuple[Array, Array]:
    """1 or -1 by row and machine, and the weights scaled to a mean of 1 and to equal classes."""
    weights = (1 if weights is None else weights) / np.bincount(class_of, weights)[class_of]
    return _signs(class_of, _contrasts(classes)), weights / weights.mean()


def _contrasts(classes: int) -> list[int]:
    return [1] if classes == 2 else list(range(classes))


def _signs(class_of: Array, contrasts: list[int]) -> Array:
    # Every method that asks for them keeps a few more tables of their shape.
    shape = f"setting {len(contrasts):,} classes against the rest on {len(class_of):,} rows"
    require_memory(4 * len(class_of) * len(contrasts), shape, "use a filter such as FTest")
    return np.where(class_of[:, None] == contrasts, 1.0, -1.0)


def one_group(weights: Array) -> Grouping:
    return Grouping(np.zeros(len(weights), np.uint32), 1, weights)


def one_row(weights: Array) -> float:
    """A weight of 2 is two rows, but no weight is less than one row."""
    return min(1.0, weights.min() or weights[weights > 0].min(initial=1))
