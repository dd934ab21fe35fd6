"""y and the weights of the rows."""

from dataclasses import dataclass
from numbers import Real
from typing import Any, Literal, TypeAlias

import numpy as np
from sklearn.utils import column_or_1d

from featsel.problem.extent import range_divisors
from featsel.problem.levels import as_floats, is_missing, number_levels
from featsel.runtime.memory import require_memory
from featsel.runtime.records import Grouping, Machines
from featsel.runtime.types import Array

MOST_CLASSES = 100_000
Task: TypeAlias = Literal["classification", "regression"]


class TooFewRows(ValueError):
    """More rows could mend it."""


@dataclass
class Labels:
    """A target of classes. Classes without weight are left out."""

    classes: Array
    class_of: Array
    weights: Array
    sizes: Array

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

    def rows(self) -> Array:
        """Of each class. A weight of 2 is two rows."""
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
class Numbers:
    """A numeric target."""

    values: Array
    weights: Array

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


def class_targets(class_of: Array, classes: int) -> tuple[Array, Array]:
    """1 or -1 by row and machine, and weights of mean 1 that balance the classes."""
    weights = 1 / np.bincount(class_of)[class_of]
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


def as_vector(y: Any, name: str = "y") -> Array:
    array = np.asarray(y)
    if isinstance(y, np.ma.MaskedArray) and np.ma.is_masked(y):
        array = np.where(y.mask, np.array(None), array)
    elif array.dtype.kind in "SU" and isinstance(y, list | tuple) and len(set(map(type, y))) > 1:
        array = np.asarray(y, dtype=object)  # NaN among strings would become "nan".
    if array.dtype.kind == "c":
        raise ValueError(f"Complex data not supported: {name}")
    if array.ndim == 2 and array.shape[1] == 1:
        return column_or_1d(array, warn=True)
    if array.ndim != 1:
        raise ValueError(f"{name} should be a 1d array, got the shape {array.shape}")
    return array


def read_weights(sample_weight: Any, rows: int) -> Array:
    if sample_weight is None:
        return np.ones(rows)
    weights = np.array(sample_weight, dtype=np.float64)
    if weights.shape != (rows,):
        raise ValueError(f"sample_weight has the shape {weights.shape}, but there are {rows} rows")
    if not (sound := (weights >= 0) & (weights < np.inf)).all():
        row = sound.argmin()
        raise ValueError(
            f"sample_weight must be finite and not negative; row {row} has {weights[row]}"
        )
    if not weights.any():
        raise ValueError("sample_weight is zero on every row")
    return weights


def read_target(
    y: Any, sample_weight: Any, rows: int, owner: str, task: str | None = None
) -> Labels | Numbers:
    """Without a `task`, fractions mean a numeric target and all else means classes."""
    target = read_batch(y, sample_weight, rows, owner, task)
    if isinstance(target, Labels):
        require_variety(target.classes, None, rows, owner)
    else:
        require_variety(None, target.values[target.weights > 0], rows, owner)
    return target


def require_variety(classes: Array | None, values: Any, rows: int, owner: str) -> None:
    if classes is None and np.ptp(values) == 0:
        raise TooFewRows(f"y is constant over its {rows} sample(s), so nothing can predict it")
    if classes is not None and len(classes) < 2:
        raise TooFewRows(
            f"y has only one class, {classes.tolist()[0]!r}; {owner} needs two or more"
        )


def read_batch(
    y: Any, sample_weight: Any, rows: int, owner: str, task: str | None = None
) -> Labels | Numbers:
    """As `read_target`, for rows that may all have one label."""
    if y is None:
        raise ValueError(f"{owner} requires y to be passed, but the target y is None")
    if task is None and str(getattr(y, "dtype", "")) == "category":
        task = "classification"
    y = as_vector(y)
    if task is None and y.dtype.kind in "mM":
        raise ValueError(f"y has the type {y.dtype}; convert it to numbers or to labels")
    if len(y) != rows:
        raise ValueError(f"X has {rows} rows, but y has {len(y)} (inconsistent numbers of samples)")
    if not rows:
        raise ValueError("y has 0 sample(s)")
    weights = read_weights(sample_weight, rows)
    if y.dtype == object and all(isinstance(label, Real) or is_missing(label) for label in y):
        y = as_floats(y) if any(map(is_missing, y)) else np.array(y.tolist())
    if y.dtype.kind == "f":
        _refuse_rows(np.isnan(y), "a missing label (NaN)")
        _refuse_rows(np.isinf(y), "an infinity")
    if task == "regression" or (task is None and y.dtype.kind == "f" and (np.rint(y) != y).any()):
        return _numbers(y, weights)
    labels = _labels(y, weights)
    if task is None and len(labels.classes) == rows > 20 and y.dtype.kind not in "iuf":
        raise ValueError(
            f"every label of y is distinct, starting with {labels.name(0)}; if they are "
            "quantities, convert them to numbers"
        )
    if task is None and y.dtype.kind in "iuf" and len(labels.classes) > 20:
        once = np.count_nonzero(np.bincount(labels.class_of[weights > 0]) == 1)
        if 5 * once >= len(labels.classes):
            raise ValueError(
                f"y has {len(labels.classes)} whole values, {once} of which occur once, so it may "
                "be classes or a quantity: set task='classification' or, if the method takes a "
                "numeric y, task='regression'"
            )
    if len(labels.classes) > MOST_CLASSES:
        raise ValueError(
            f"y has {len(labels.classes):,} classes, and the limit is {MOST_CLASSES:,}; if it is a "
            "quantity, set task='regression'"
        )
    return labels


def read_outputs(y: Any, sample_weight: Any, rows: int, owner: str) -> Numbers:
    """A numeric target with a column for each output."""
    columns = [
        read_target(values, sample_weight, rows, owner, "regression") for values in np.asarray(y).T
    ]
    values = np.column_stack([column.values for column in columns if isinstance(column, Numbers)])
    return Numbers(values, columns[0].weights)


def read_labels(y: Any, rows: int, owner: str) -> Labels:
    """For what knows nothing but classes, and has no `task` to ask."""
    labels = read_target(y, None, rows, owner, "classification")
    assert isinstance(labels, Labels)
    if labels.classes.dtype.kind == "f" and (np.rint(labels.classes) != labels.classes).any():
        raise ValueError(f"Unknown label type: y is continuous, but {owner} needs classes")
    return labels


def _refuse_rows(rows: Array, problem: str) -> None:
    if rows.any():
        raise ValueError(f"y has {problem} in row {rows.argmax()}")


def _numbers(y: Array, weights: Array) -> Numbers:
    if y.dtype.kind not in "biuf":
        raise ValueError(f"task='regression' needs a numeric y, not one that holds {y[0]!r}")
    return Numbers(y.astype(np.float64), weights)


def _labels(y: Array, weights: Array) -> Labels:
    classes, codes = number_levels(y)
    _refuse_rows(codes < 0, "a missing label")
    sizes = np.bincount(codes, weights)
    if not (present := sizes > 0).all():
        classes, sizes, codes = (
            classes[present],
            sizes[present],
            (present.cumsum() - 1)[codes].clip(0),
        )
    return Labels(classes, codes.astype(np.uint32), weights, sizes)
