"""Selectors whose statistics add up over batches of rows."""

from abc import abstractmethod
from dataclasses import replace
from typing import Any, Self

import numpy as np

from featsel.base.capabilities import Capabilities
from featsel.base.ranker import Ranker, Ranking
from featsel.base.result import Result
from featsel.base.selector import Weighted, store
from featsel.numerics.tally import Tally
from featsel.problem.containers import as_container
from featsel.problem.lazy import refuse_lazy
from featsel.problem.problem import Problem
from featsel.problem.read_target import guess_task
from featsel.problem.target import Labels, Numbers, Target, TooFewRows
from featsel.problem.task import may_be_some_codes
from featsel.problem.vectors import is_category
from featsel.runtime.parameters import check_parameters
from featsel.runtime.types import Array, Table


class Mergeable(Weighted, Ranker):
    """A subclass turns a `Tally` into a ranking, and may count more into it."""

    capabilities = Capabilities(gaps=True, weights=True, marginal=True)

    @abstractmethod
    def _rank(self, problem: Problem, tally: Tally) -> Ranking:
        """The problem gives the columns and the kind of y. Its rows are not all of the tally's."""

    def _count(self, problem: Problem, backgrounds: Any) -> Tally:
        return Tally.of(problem.data, problem.target)

    def _learn(self, problem: Problem) -> Result:
        return conclude(self, problem, tally_of(self, problem))

    def partial_fit(
        self, X: Table, y: Any, sample_weight: Any = None, *, classes: Any = None
    ) -> Self:
        """Adds a batch of rows to those seen so far. The result is that of one `fit` on them all.

        A batch may lack classes. Until the rows so far could be fitted, there are no results. The
        first batch tells whether y is numeric, unless `task` does. `classes` says that it is not.
        """
        check_parameters(self)
        refuse_lazy(X)
        X, earlier = as_container(X), vars(self).get("_tally")
        if np.shape(sample_weight) == X.shape[:1] and not np.any(sample_weight):
            return self
        task, known = "classification" if classes is not None else self.task, None
        # Classes that nobody has confirmed must look like classes in all the rows so far.
        is_guess = (
            task is None and not is_category(y) and vars(self).get("_guesses_task", not earlier)
        )
        if earlier:
            self._require_columns(X)
            task, known = (
                "regression" if earlier.classes is None else "classification",
                self._schema,
            )
        with self._job() as job:
            problem = self._read(job, X, y, sample_weight, None, task, known)
            if task is None:
                _require_plain_quantity(problem.target)
            if classes is not None and isinstance(problem.target, Labels):
                _require_among(problem.target, classes)
            tally = tally_of(self, problem, earlier.backgrounds if earlier else None)
        tally = earlier + tally if earlier else tally
        try:
            if is_guess and tally.classes is not None:
                _require_classes(tally.classes, tally.sizes[1])
            tally.require_variety(self._method())
            store(self, problem, conclude(self, problem, tally))
        except TooFewRows as error:
            self._forget()
            self._remember(problem.data.schema)
            self._tally = tally
            self._shortfall = f"%(name)s needs more batches: {str(error).replace('%', '%%')}"
        self._guesses_task = is_guess
        return self


def tally_of(selector: Mergeable, problem: Problem, backgrounds: Any = None) -> Tally:
    """To add it to an earlier tally, pass that one's `backgrounds`."""
    return selector._count(problem, backgrounds)


def conclude(selector: Mergeable, problem: Problem, tally: Tally) -> Result:
    """The result keeps the tally, for `partial_fit` to go on from."""
    ranking = selector._rank(problem, tally)
    return replace(ranking, attributes={"_tally": tally, "_guesses_task": False})


def _require_among(labels: Labels, classes: Any) -> None:
    if not (known := np.isin(labels.classes, classes)).all():
        raise ValueError(
            f"y has the label {labels.name(int(known.argmin()))}, which is not in classes"
        )


def _require_plain_quantity(target: Target) -> None:
    """Later batches cannot undo this guess, and a batch of many classes shows few of them twice."""
    if isinstance(target, Numbers) and may_be_some_codes(target.values):
        raise ValueError(
            "the first batch of y may hold a quantity, or some of many classes: set "
            "task='regression' or task='classification'"
        )


def _require_classes(classes: Array, counts: Array) -> None:
    problem = "y is a quantity, but earlier rows were taken for classes; fit again with task set"
    if classes.dtype.kind == "f" and (np.rint(classes) != classes).any():
        raise ValueError(problem)
    # Label codes can look like a quantity for a while, so later batches may mend these.
    try:
        task = guess_task(classes, counts)
    except ValueError as error:
        raise TooFewRows(str(error)) from None
    if task == "regression":
        is_open = classes.dtype.kind in "iuf" and may_be_some_codes(classes)
        raise (TooFewRows if is_open else ValueError)(problem)
