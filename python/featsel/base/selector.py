"""The contract that every selector keeps, and the functions through which others run a selector."""

import warnings
from abc import abstractmethod
from collections.abc import Callable
from contextlib import nullcontext
from copy import copy
from dataclasses import field
from functools import partial, wraps
from numbers import Integral
from typing import Any, ClassVar, Self, TypeVar

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils.validation import check_is_fitted

from featsel.base.capabilities import Capabilities
from featsel.base.cut import Cut, Size
from featsel.base.fitted import NamesColumns
from featsel.base.report import Report
from featsel.base.result import Result
from featsel.base.textbook import Joint
from featsel.numerics.copies import NO_COPIES, Copies, find_copies
from featsel.problem.columns import Columns, column_places
from featsel.problem.containers import as_container, put_columns, take_columns
from featsel.problem.lazy import header_of, is_lazy, refuse_lazy, take_lazy_columns
from featsel.problem.problem import Problem
from featsel.problem.read_data import read_data
from featsel.problem.read_target import read_target
from featsel.problem.schema import Schema
from featsel.problem.task import Task
from featsel.problem.vectors import read_groups, require_same_order
from featsel.runtime.parameters import check_parameters, estimator
from featsel.runtime.threads import Job, Threaded
from featsel.runtime.types import Array, Table

Class = TypeVar("Class", bound=type[Any])
AnySelector = TypeVar("AnySelector", bound="Selector")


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
    """A subclass sets its `capabilities`, and writes `_learn`.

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

    capabilities: ClassVar[Capabilities] = Capabilities()

    @abstractmethod
    def _learn(self, problem: Problem) -> Result:
        """Changes nothing, not even the selector."""

    def fit(self, X: Table, y: Any) -> Self:
        """Scores the columns of X, which is an array, a sparse matrix or a frame."""
        return self._fit(X, y)

    def _fit(self, X: Table, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        check_parameters(self)
        with self._job() as job:
            problem = self._read(job, X, y, sample_weight, groups, self._setting("task"))
            problem.target.require_variety(self._method())
            return store(self, problem, _solve(self, problem))

    def _read(
        self,
        job: Job,
        X: Table,
        y: Any,
        sample_weight: Any,
        groups: Any,
        task: Task | None,
        known: Schema | None = None,
    ) -> Problem:
        refuse_lazy(X)
        X, name, several = as_container(X), type(self).__name__, self.capabilities.several_outputs
        data = read_data(X, job, name, categorical=self._setting("categorical"), known=known)
        keep = column_places(self._setting("keep"), "keep", data.columns, data.names)
        require_same_order(X, y=y, sample_weight=sample_weight, groups=groups)
        target = read_target(y, sample_weight, data.rows, name, task, several=several)
        groups = None if groups is None else read_groups(groups, data.rows)
        problem = Problem(data, target, keep, groups, source=None if data.values is X else X)
        self.capabilities.require(problem, self._method())
        return problem

    def transform(self, X: Table) -> Table:
        """The selected columns, in the order, container, sparse format and dtypes of X."""
        columns, job = self.get_support(indices=True), Job(self.n_jobs)
        self._require_columns(X := as_container(X))
        if not self.capabilities.gaps and all(X.shape):
            read_data(X, job, type(self).__name__, known=self._schema).require_finite()
        return self._for_output(take_columns(X, columns, job))

    def inverse_transform(self, X: Table) -> Table:
        """X with columns of zeros in place of those that were dropped."""
        refuse_lazy(X, "inverse_transform would gather it, so apply that to each block of rows")
        return put_columns(as_container(X), self.get_support(), Job(self.n_jobs))

    @property
    def ranking_(self) -> Array:
        """Each column's rank, from 1."""
        return result_of(self).ranks(self._cut())

    def report(self) -> Report:
        """A table with a row for each column: its rank and score, and why it was dropped."""
        return result_of(self).report(self._cut(), self._names())

    def _get_support_mask(self) -> Array:
        return result_of(self).selected(self._cut())

    def _cut(self) -> Cut:
        check_parameters(self)
        count = self.n_features_in_
        return Cut.of(
            self, count, column_places(self._setting("keep"), "keep", count, self._names())
        )

    def _names(self) -> Array | None:
        return getattr(self, "feature_names_in_", self._schema.names)

    def _setting(self, name: str) -> Any:
        """A parameter that a wrapper may leave to its selector."""
        return getattr(self, name)

    def _method(self) -> str:
        """What an error says cannot take the input."""
        return type(self).__name__

    def _forget(self) -> None:
        """Drops the last result, and all that shows it."""
        state = self.__dict__
        shown = state["_result"].attributes if "_result" in state else ()
        for name in [*shown, "_result", "_shortfall", "scores_", "task_"]:
            state.pop(name, None)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        self.capabilities.set_tags(tags)
        return tags


class Weighted(Selector):
    """A selector whose capabilities include `weights`."""

    def fit(self, X: Table, y: Any, sample_weight: Any = None) -> Self:
        """Scores the columns of X. A row of weight 2 counts as two rows."""
        return self._fit(X, y, sample_weight)


def learn(selector: Selector, problem: Problem, job: Job | None = None) -> Result:
    """What a selector makes of a problem. Without a `job`, it uses its own threads and progress.

    The problem says what is kept, what is nominal and what y is, and not the selector's parameters.
    """
    check_parameters(selector)
    selector.capabilities.require(problem, selector._method())
    problem.target.require_variety(selector._method())
    with nullcontext(job) if job else selector._job() as own:
        return _solve(selector, problem.run_by(type(selector).__name__, own))


def _solve(selector: Selector, problem: Problem) -> Result:
    def on_columns(own: Selector, columns: Array | None) -> Result:
        return own._learn(problem if columns is None else problem.take_columns(columns))

    return without_copies(selector, problem, partial(find_copies, problem), on_columns)


def without_copies(
    selector: Selector,
    problem: Problem,
    find: Callable[[], Copies],
    solve: Callable[[Any, Array | None], Result],
) -> Result:
    """`solve` runs a selector on some columns, or on all. A `Joint` one is spared the copies."""
    copies = find() if isinstance(selector, Joint) and not selector.textbook else NO_COPIES
    if not len(copies.columns):
        return solve(selector, None)
    cut, is_own = (
        Cut.of(selector, problem.data.columns, problem.keep),
        np.ones(problem.data.columns, bool),
    )
    is_own[copies.columns] = False
    sources = is_own.cumsum() - 1
    sources[copies.columns] = sources[copies.originals]
    # A fraction of the columns counts the copies too.
    sized = copy(selector)
    sized.k = cut.size
    return solve(sized, np.flatnonzero(is_own)).widened(sources, copies, cut)


def store(selector: AnySelector, problem: Problem, result: Result) -> AnySelector:
    """Makes a selector fitted. It is the last step, so a fit that fails changes nothing."""
    if isinstance(selector.k, Integral) and int(selector.k) > result.count:
        warnings.warn(f"k={selector.k} is more than the {result.count} columns of X", stacklevel=4)
    selector._forget()
    selector._remember(problem.data.schema)
    selector.__dict__.update(
        result.attributes, _result=result, scores_=result.scores, task_=result.task
    )
    return selector


def result_of(selector: Selector) -> Any:
    if "_result" not in vars(selector):
        check_is_fitted(selector, "_result", msg=vars(selector).get("_shortfall"))
    return vars(selector)["_result"]


def cut_of(selector: Selector) -> Cut:
    """The cut that a fitted selector's present parameters make."""
    return selector._cut()
