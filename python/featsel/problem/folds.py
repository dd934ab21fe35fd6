"""Splitting rows for cross-validation."""

from collections.abc import Iterable
from numbers import Integral
from typing import Annotated, Any, TypeAlias

import numpy as np
from narwhals import dependencies
from sklearn.model_selection import GroupKFold, StratifiedGroupKFold, check_cv
from sklearn.utils import _safe_indexing, indexable

from featsel.problem.target import Labels, Target
from featsel.problem.vectors import read_groups
from featsel.runtime.parameters import Rule, whole
from featsel.runtime.types import Array, Table

Split = tuple[Array, Array]

_SPLITS = Rule(
    "a splitter or a list of splits",
    lambda value: (
        not isinstance(value, str) and (hasattr(value, "split") or isinstance(value, Iterable))
    ),
)
Folds: TypeAlias = Annotated[int, whole(2)] | Annotated[Any, _SPLITS]


def splits_of(
    cv: Any,
    X: Table,
    target: Target,
    groups: Any,
    rng: np.random.RandomState | None,
    *,
    pooled: bool = False,
) -> list[Split]:
    """An int makes stratified folds, which keep groups whole. `rng` shuffles the rows first."""
    if groups is not None:
        groups = read_groups(groups, len(target.y))
    if not isinstance(cv, Integral):
        splits = check_cv(cv).split(X, target.y, groups)
    elif groups is None:
        # A score for each fold needs every class in it. Pooled outputs do not.
        sizes = np.bincount(target.strata)
        sizes = sizes[sizes > 1] if isinstance(target, Labels) and not pooled else sizes[:0]
        splits = dealt_folds(target, int(min([int(cv), *sizes])), rng)
    else:
        count = min(int(cv), len(np.unique(groups)))
        can_stratify = isinstance(target, Labels) and target.carriers().min() >= count
        splits = (StratifiedGroupKFold if can_stratify else GroupKFold)(count).split(
            X, target.y, groups
        )
    rows = np.arange(len(target.y))
    if not (splits := [(rows[train], rows[test]) for train, test in splits]):
        raise ValueError("cv gave no splits: a class needs two rows, and a generator serves once")
    return splits


def dealt_folds(target: Target, count: int, rng: np.random.RandomState | None) -> list[Split]:
    """Deals each class's rows to the folds in turn. A class of one row is never held out."""
    every = np.arange(len(target.y))
    rows = every if rng is None else rng.permutation(every)
    if isinstance(target, Labels):
        # By first appearance, so that the labels do not decide.
        first_rows = np.unique(target.class_of, return_index=True)[1]
        rows = rows[np.argsort(first_rows[target.class_of[rows]], kind="stable")]
        rows = rows[np.bincount(target.class_of)[target.class_of[rows]] > 1]
    count = min(count, len(rows))
    tests = [np.sort(rows[fold::count]) for fold in range(count)]
    return [(np.delete(every, test), test) for test in tests]


def take_rows(X: Table, rows: Array) -> Table:
    """The rows with these indices, from any container and in the same."""
    if dependencies.is_polars_dataframe(X):
        # The frame's own indexing would wait for ever in a forked process.
        return type(X)([series.gather(rows) for series in X.get_columns()])
    return _safe_indexing(indexable(X)[0], rows)


def places_in_class(class_of: Array, rng: np.random.RandomState) -> Array:
    """Each row's place in a random order of its class, from 0."""
    rows = rng.permutation(len(class_of))
    rows, sizes = rows[np.argsort(class_of[rows], kind="stable")], np.bincount(class_of)
    places = np.empty_like(rows)
    places[rows] = np.arange(len(rows)) - (sizes.cumsum() - sizes)[class_of[rows]]
    return places


def even_sample(class_of: Array, most: int, seed: int = 0) -> Array:
    """Up to `most` rows, ascending. The largest classes give up rows first, and none its last."""
    if len(class_of) <= most:
        return np.arange(len(class_of))
    places = places_in_class(class_of, np.random.RandomState(seed))
    return np.sort(np.argsort(places, kind="stable")[: max(most, np.count_nonzero(places == 0))])
