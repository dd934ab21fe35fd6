"""The contract that every selector keeps."""

import math
import warnings
from abc import abstractmethod
from collections.abc import Callable, Hashable
from dataclasses import field
from functools import wraps
from numbers import Integral
from typing import Annotated, Any, ClassVar, Literal, Self, TypeAlias, TypeVar

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils.validation import check_is_fitted

from featsel.base.fitted import NamesColumns
from featsel.base.report import Report
from featsel.problem.columns import Columns, as_list, column_mask
from featsel.problem.containers import as_container, take_columns
from featsel.problem.data import Data
from featsel.problem.lazy import header_of, is_lazy, refuse_lazy, take_lazy_columns
from featsel.problem.read_data import read_data
from featsel.problem.read_target import read_target
from featsel.problem.schema import Schema
from featsel.problem.target import Labels
from featsel.problem.task import Task
from featsel.problem.vectors import require_same_order
from featsel.runtime.parameters import Share, check_parameters, estimator, whole
from featsel.runtime.threads import Job, Threaded
from featsel.runtime.types import Array, Table

Class = TypeVar("Class", bound=type[Any])

DEFAULT_K = 10
Size: TypeAlias = Annotated[int, whole(0)] | Share | Literal["log2", "all"] | None
LAST = -np.finfo(np.float64).max


def count_of(k: Any, columns: int) -> int | None:
    """`k` as a count."""
    if k is None:
        return None
    if isinstance(k, str):
        return columns if k == "all" else max(1, int(math.log2(columns)))
    if isinstance(k, Integral):
        return min(int(k), columns)
    # 0.29 * 100 falls just short of 29.
    return max(int(k > 0), int(float(k) * columns + 1e-6))


def _transforming_lazily(cls: Class) -> Class:
    """Wraps `transform` outside scikit-learn's own wrapper, whose `set_output` would compute X."""
    eager = cls.transform

    @wraps(eager)
    def transform(self: Any, X: Table) -> Table:
        if not is_lazy(X):
            return eager(self, X)
        columns = self.get_support(indices=True)
        self._require_columns(header_of(X))
        return take_lazy_columns(X, columns)

    cls.transform = transform
    return cls


@_transforming_lazily
@estimator
class Selector(NamesColumns, SelectorMixin, Threaded, BaseEstimator):
    """A subclass learns `scores_` in `_learn`, and says which columns they choose.

    Parameters
    ----------
    k
        How many columns to keep, as a count or a fraction. None is 10, unless another limit or the
        method itself sets the size. It can be changed after `fit`.
    keep
        Columns that are always kept. They count towards `k`.
    categorical
        More columns to read as unordered categories, beside those that hold text.
    task
        Whether y holds classes or a quantity. None tells from its values.
    """

    k: Size = field(default=None, kw_only=False)
    keep: Columns = None
    categorical: Columns = None
    task: Task | None = None

    _takes_nan: ClassVar[bool] = False
    _takes_nominal: ClassVar[bool] = False
    _takes_numeric_target: ClassVar[bool] = False
    _takes_several_outputs: ClassVar[bool] = False
    # Whether a column's score depends on no other column.
    _is_marginal: ClassVar[bool] = False
    # Whether the method ends by itself, so that `k` is only a cap.
    _finds_own_size: ClassVar[bool] = False

    @abstractmethod
    def _learn(self, data: Data, target: Any) -> tuple[Array, Array]:
        """Returns the scores, and the mask of the constant columns."""

    @abstractmethod
    def _choose(self) -> Array:
        """The mask of the selected columns, under the present parameters."""

    @abstractmethod
    def _full_order(self) -> Array:
        """Every column, best first."""

    def fit(self, X: Table, y: Any) -> Self:
        """Scores the columns of X, which is an array, a sparse matrix or a frame."""
        return self._fit(X, y, None)

    def _fit(self, X: Table, y: Any, sample_weight: Any, /, **more: Any) -> Self:
        """`more` goes to `_learn`."""
        check_parameters(self)
        refuse_lazy(X)
        X = as_container(X)
        with self._job() as job:
            data = self._data(X, job)
            require_same_order(X, y=y, sample_weight=sample_weight, groups=more.get("groups"))
            target = self._target(y, sample_weight, data.rows, self._setting("task"))
            target.require_variety(data.owner)
            return self._finish(X, data, *self._learn(data, target, **more))

    def _data(self, X: Table, job: Job, known: Schema | None = None) -> Data:
        categorical = self._setting("categorical")
        data = read_data(X, job, type(self).__name__, categorical=categorical, known=known)
        if not self._takes_nominal:
            data.refuse_nominal()
        self._require_kept(data)
        return data

    def _require_kept(self, data: Data) -> None:
        if (keep := self._setting("keep")) is not None:
            column_mask(keep, "keep", data.columns, data.names)

    def _target(self, y: Any, weights: Any, rows: int, task: Any) -> Any:
        owner = type(self).__name__
        target = read_target(y, weights, rows, owner, task, several=self._takes_several_outputs)
        if not (isinstance(target, Labels) or self._takes_numeric_target):
            raise ValueError(
                f"y is numeric (continuous), but {owner} needs classes. Select with a method "
                "for regression, such as FTest, or set task='classification'"
            )
        return target

    def _finish(self, X: Table, data: Data, scores: Array, constant: Array) -> Self:
        """Comes last, so that a fit that fails leaves the one before it whole."""
        self._remember(data.schema)
        self._constant, self._identifiers = constant.nonzero()[0], data.identifiers
        scores[self._constant] = scores[self._identifiers] = 0
        self.scores_ = scores
        self._memos: dict[str, tuple[Hashable, Array]] = {}
        if isinstance(self.k, Integral) and int(self.k) > data.columns:
            message = f"k={self.k} is more than the {data.columns} columns of X"
            warnings.warn(message, stacklevel=4)
        return self

    def transform(self, X: Table) -> Table:
        """The selected columns, in the order, container, sparse format and dtypes of X."""
        columns = self.get_support(indices=True)
        X = as_container(X)
        self._require_columns(X)
        job = Job(self.n_jobs)
        if not self._takes_nan and all(X.shape):
            read_data(X, job, type(self).__name__, known=self._schema).require_finite()
        return take_columns(X, columns, job)

    def inverse_transform(self, X: Table) -> Table:
        """X with columns of zeros in place of those that were dropped."""
        refuse_lazy(X, "inverse_transform would gather it, so apply that to each block of rows")
        return super().inverse_transform(X)

    @property
    def ranking_(self) -> Array:
        """Each column's rank, from 1."""

        def ranks() -> Array:
            ranks = np.empty(self.n_features_in_, np.intp)
            ranks[self._full_order()] = np.arange(1, len(ranks) + 1)
            return ranks

        return self._memo("ranking", ranks, self._cut())

    def report(self) -> Report:
        """A table with a row for each column: its rank and score, and why it was dropped."""
        selected, count = self.get_support(), self.n_features_in_
        reasons = np.full(count, "not among the best k", dtype=object)
        for reason, columns in self._reasons().items():
            reasons[columns] = reason
        reasons[self._constant] = "constant"
        reasons[self._identifiers] = "identifier: every value is distinct"
        reasons[selected] = ""
        names = self._names()
        table = {
            "name": np.array([f"x{i}" for i in range(count)], object) if names is None else names,
            "selected": selected,
            "rank": self.ranking_,
            "score": self.scores_,
            **self._evidence(),
            "reason": reasons,
        }
        title = f"{type(self).__name__} keeps {selected.sum():,} of {count:,} columns"
        return Report(title, {name: values.copy() for name, values in table.items()})

    def _has_default_size(self) -> bool:
        """Whether nothing but `DEFAULT_K` limits the columns."""
        return not self._finds_own_size and not self._has_limit()

    def _has_limit(self) -> bool:
        limits = ("k", "min_score", "pvalue", "fdr")
        return any(getattr(self, name, None) is not None for name in limits)

    def _setting(self, name: str) -> Any:
        """A parameter that a wrapper may leave to its selector."""
        return getattr(self, name)

    def _evidence(self) -> dict[str, Array]:
        """Further columns of the report."""
        return {}

    def _reasons(self) -> dict[str, Array]:
        """The columns that each limit but `k` rules out."""
        return {}

    def _get_support_mask(self) -> Array:
        return self._memo("support", self._choose, self._cut()).copy()

    def _cut(self) -> Hashable:
        """The parameters that may change after `fit`."""
        check_parameters(self)
        return repr(self.k), tuple(as_list(self._setting("keep")))

    def _memo(self, name: str, compute: Callable[[], Array], key: Hashable = None) -> Array:
        """A result that is computed on demand, and again when its `key` changes."""
        if "_memos" not in vars(self):
            check_is_fitted(self, "_memos", msg=vars(self).get("_shortfall"))
        if name not in self._memos or self._memos[name][0] != key:
            self._memos[name] = key, compute()
        return self._memos[name][1]

    def _keys(self, merit: Array) -> Array:
        """What to sort by, so that identifiers and then constants come last."""
        keys = merit.copy()
        keys[self._constant], keys[self._identifiers] = LAST / 2, LAST / 4
        return keys

    def _names(self) -> Array | None:
        return getattr(self, "feature_names_in_", self._schema.names)

    def _kept(self) -> Array:
        return column_mask(self._setting("keep"), "keep", self.n_features_in_, self._names())

    def _cap(self, columns: int) -> int | None:
        return count_of(self.k, columns)

    def __getstate__(self) -> dict[str, Any]:
        state = super().__getstate__()
        return {**state, "_memos": {}} if "_memos" in state else state

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.input_tags.sparse = True
        tags.input_tags.allow_nan = self._takes_nan
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


class Weighted(Selector):
    """A selector that takes `sample_weight`."""

    def fit(self, X: Table, y: Any, sample_weight: Any = None) -> Self:
        """Scores the columns of X. A row of weight 2 counts as two rows."""
        return self._fit(X, y, sample_weight)
