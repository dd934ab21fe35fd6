"""Filters that judge whole subsets, and find their own size."""

from typing import Any

from featsel import _featsel
from featsel.numerics.binning import bins_parameter
from featsel.runtime.parameters import FLAG, estimator, parameter, real
from featsel.runtime.records import Plan
from featsel.runtime.threads import Job
from featsel.runtime.types import Array
from featsel.selectors.binned import BinnedSearch


@estimator()
class Subset(BinnedSearch):
    """`scores_` holds each column's symmetric uncertainty with the class."""

    bins: Any = bins_parameter("mdl")

    _finds_own_size = True

    def _relevance(self, table: _featsel.BinnedTable) -> Array:
        return table.correlation()


@estimator("featsel")
class FCBF(Subset):
    """The fast correlation-based filter (Yu & Liu, 2003).

    It goes down the columns by symmetric uncertainty with the class. Each survivor removes the
    later ones that are at least as near to it as to the class.

    Examples
    --------
    >>> from featsel import FCBF
    >>> X = [[0, 0, 0], [0, 0, 1], [1, 1, 0], [1, 1, 1]]  # The second column repeats the first.
    >>> FCBF().fit(X, [0, 1, 1, 1]).order_
    array([0, 2])
    """

    threshold: float = parameter(
        real(0, 1), "Columns need a symmetric uncertainty with the class above this.", default=0.0
    )

    def _search(self, table: _featsel.BinnedTable, job: Job, plan: Plan) -> "_featsel.Picks":
        return table.fcbf(job, plan.keep, self.threshold)


@estimator("featsel")
class CFS(Subset):
    """Correlation-based feature selection (Hall, 1999), by best-first search.

    A subset's merit is its summed symmetric uncertainty with the class, over the root of that
    among its columns. `gains_` holds each step's rise in merit, and sums to the merit found.

    Examples
    --------
    >>> from featsel import CFS
    >>> X = [[0, 0, 0], [0, 0, 1], [1, 1, 0], [1, 1, 1]]  # The second column repeats the first.
    >>> CFS().fit(X, [0, 1, 1, 1]).order_
    array([0, 2])
    """

    locally_predictive: bool = parameter(
        FLAG,
        "After the search, add each column that is no nearer to any member than to the class. "
        "These have a gain of 0.",
        default=True,
    )

    def _search(self, table: _featsel.BinnedTable, job: Job, plan: Plan) -> "_featsel.Picks":
        return table.cfs(job, plan.keep, bool(self.locally_predictive))


@estimator("featsel")
class Consistency(Subset):
    """The consistency filter (Liu & Setiono, 1996), by best-first search.

    A subset's consistency is the share of rows that are in the majority class of the rows that
    agree with them on it. `gains_` holds each step's rise. With few rows, noise soon reaches 1.

    Examples
    --------
    >>> from featsel import Consistency
    >>> X = [[0, 0, 0], [0, 0, 1], [1, 1, 0], [1, 1, 1]]  # The second column repeats the first.
    >>> Consistency().fit(X, [0, 1, 1, 0]).order_
    array([0, 2])
    """

    def _search(self, table: _featsel.BinnedTable, job: Job, plan: Plan) -> "_featsel.Picks":
        return table.consistency(job, plan.keep)


@estimator("featsel")
class INTERACT(Subset):
    """Backward elimination by consistency (Zhao & Liu, 2007). It keeps columns that interact.

    From the least symmetric uncertainty with the class upwards, a column is dropped if the
    others are as consistent without it. `gains_` holds what dropping each survivor would have cost.

    Examples
    --------
    >>> from featsel import INTERACT
    >>> X = [[0, 0, 0], [0, 0, 1], [1, 1, 0], [1, 1, 1]]  # The second column repeats the first.
    >>> INTERACT().fit(X, [0, 1, 1, 0]).order_
    array([0, 2])
    """

    delta: float = parameter(
        real(0, 1), "The loss of consistency that still lets a column go.", default=1e-4
    )

    def _search(self, table: _featsel.BinnedTable, job: Job, plan: Plan) -> "_featsel.Picks":
        return table.interact(job, plan.keep, self.delta)
