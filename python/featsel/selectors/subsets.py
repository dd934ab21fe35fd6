"""Filters that judge whole subsets, and find their own size."""

from featsel import _featsel
from featsel.numerics.binning import Bins
from featsel.runtime.parameters import Share, estimator
from featsel.runtime.records import Plan
from featsel.runtime.threads import Job
from featsel.runtime.types import Array
from featsel.selectors.binned import BinnedSearch


@estimator
class Subset(BinnedSearch):
    """`scores_` holds each column's symmetric uncertainty with the class.

    Parameters
    ----------
    bins
        How numeric columns are cut: into bins of equal weight, with a common value in a bin of its
        own; into bins of equal width; or where the classes change (Fayyad & Irani, 1993). The
        number of bins follows from the rows, unless it is given; an int alone means quantile bins.
        Columns with few values stay as they are, and with None all do.
    """

    bins: Bins = "mdl"

    capabilities = BinnedSearch.capabilities.but(finds_own_size=True)

    def _relevance(self, table: _featsel.BinnedTable) -> Array:
        return table.correlation()


@estimator
class FCBF(Subset):
    """The fast correlation-based filter (Yu & Liu, 2003).

    It goes down the columns by symmetric uncertainty with the class. Each survivor removes the
    later ones that are at least as near to it as to the class. Columns at chance come last, and all
    but the strongest few of them are left out.

    Parameters
    ----------
    k : int, float, {"log2", "all"} or None, default=None
        How many columns to keep, as a count or a fraction. None is 10, unless another limit or the
        method itself sets the size. It can be changed after `fit`.
    n_jobs : int or None, default=None
        The number of threads. None uses all available cores.
    verbose : bool, int or None, default=None
        Show a progress bar. None shows it after three seconds, in a terminal or a notebook.
    keep : names, positions, mask or None, default=None
        Columns that are always kept. They count towards `k`.
    categorical : names, positions, mask or None, default=None
        More columns to read as unordered categories, beside those that hold text.
    task : {"classification", "regression"} or None, default=None
        Whether y holds classes or a quantity. None tells from its values.
    textbook : bool, default=False
        Follow the published formula exactly, without featsel's corrections to it.
    bins : {"quantile", "uniform", "mdl"}, int, ("uniform", int) or None, default="mdl"
        How numeric columns are cut: into bins of equal weight, with a common value in a bin of its
        own; into bins of equal width; or where the classes change (Fayyad & Irani, 1993). The
        number of bins follows from the rows, unless it is given; an int alone means quantile bins.
        Columns with few values stay as they are, and with None all do.
    threshold : float, default=0.0
        Columns need a symmetric uncertainty with the class above this.

    Examples
    --------
    >>> from featsel import FCBF
    >>> X = [[0, 0, 0], [0, 0, 1], [1, 1, 0], [1, 1, 1]]  # The second column repeats the first.
    >>> FCBF().fit(X, [0, 1, 1, 1]).order_
    array([0, 2])
    """

    threshold: Share = 0.0

    def _search(self, table: _featsel.BinnedTable, job: Job, plan: Plan) -> "_featsel.Picks":
        return table.fcbf(job, plan.keep, self.threshold)


@estimator
class CFS(Subset):
    """Correlation-based feature selection (Hall, 1999), by best-first search.

    A subset's merit is its summed symmetric uncertainty with the class, over the root of that
    among its columns. `gains_` holds each step's rise in merit, and sums to the merit found.
    Columns at chance come last, and all but the strongest few of them are left out.

    Parameters
    ----------
    k : int, float, {"log2", "all"} or None, default=None
        How many columns to keep, as a count or a fraction. None is 10, unless another limit or the
        method itself sets the size. It can be changed after `fit`.
    n_jobs : int or None, default=None
        The number of threads. None uses all available cores.
    verbose : bool, int or None, default=None
        Show a progress bar. None shows it after three seconds, in a terminal or a notebook.
    keep : names, positions, mask or None, default=None
        Columns that are always kept. They count towards `k`.
    categorical : names, positions, mask or None, default=None
        More columns to read as unordered categories, beside those that hold text.
    task : {"classification", "regression"} or None, default=None
        Whether y holds classes or a quantity. None tells from its values.
    textbook : bool, default=False
        Follow the published formula exactly, without featsel's corrections to it.
    bins : {"quantile", "uniform", "mdl"}, int, ("uniform", int) or None, default="mdl"
        How numeric columns are cut: into bins of equal weight, with a common value in a bin of its
        own; into bins of equal width; or where the classes change (Fayyad & Irani, 1993). The
        number of bins follows from the rows, unless it is given; an int alone means quantile bins.
        Columns with few values stay as they are, and with None all do.
    locally_predictive : bool, default=True
        After the search, add each column that is no nearer to any member than to the class. These
        have a gain of 0.

    Examples
    --------
    >>> from featsel import CFS
    >>> X = [[0, 0, 0], [0, 0, 1], [1, 1, 0], [1, 1, 1]]  # The second column repeats the first.
    >>> CFS().fit(X, [0, 1, 1, 1]).order_
    array([0, 2])
    """

    locally_predictive: bool = True

    def _search(self, table: _featsel.BinnedTable, job: Job, plan: Plan) -> "_featsel.Picks":
        return table.cfs(job, plan.keep, bool(self.locally_predictive))


@estimator
class Consistency(Subset):
    """The consistency filter (Liu & Setiono, 1996), by best-first search.

    A subset's consistency is the chance that two rows that agree on it have the same class, with
    all classes weighted alike. `gains_` holds each step's rise. Columns that are at chance, both
    alone and beside the other picks, are left out. With `textbook=True` they stay, and consistency
    is the share of rows that are in the majority class of the rows that agree with them.

    Parameters
    ----------
    k : int, float, {"log2", "all"} or None, default=None
        How many columns to keep, as a count or a fraction. None is 10, unless another limit or the
        method itself sets the size. It can be changed after `fit`.
    n_jobs : int or None, default=None
        The number of threads. None uses all available cores.
    verbose : bool, int or None, default=None
        Show a progress bar. None shows it after three seconds, in a terminal or a notebook.
    keep : names, positions, mask or None, default=None
        Columns that are always kept. They count towards `k`.
    categorical : names, positions, mask or None, default=None
        More columns to read as unordered categories, beside those that hold text.
    task : {"classification", "regression"} or None, default=None
        Whether y holds classes or a quantity. None tells from its values.
    textbook : bool, default=False
        Follow the published formula exactly, without featsel's corrections to it.
    bins : {"quantile", "uniform", "mdl"}, int, ("uniform", int) or None, default="mdl"
        How numeric columns are cut: into bins of equal weight, with a common value in a bin of its
        own; into bins of equal width; or where the classes change (Fayyad & Irani, 1993). The
        number of bins follows from the rows, unless it is given; an int alone means quantile bins.
        Columns with few values stay as they are, and with None all do.

    Examples
    --------
    >>> from featsel import Consistency
    >>> X = [[0, 0, 0], [0, 0, 1], [1, 1, 0], [1, 1, 1]]  # The second column repeats the first.
    >>> Consistency().fit(X, [0, 1, 1, 0]).order_
    array([0, 2])
    """

    def _search(self, table: _featsel.BinnedTable, job: Job, plan: Plan) -> "_featsel.Picks":
        return table.consistency(job, plan.keep)


@estimator
class INTERACT(Subset):
    """Backward elimination by consistency (Zhao & Liu, 2007). It keeps columns that interact.

    From the least symmetric uncertainty with the class upwards, a column is dropped if the
    others are as consistent without it. `gains_` holds what dropping each survivor would have cost.
    Consistency is measured, and columns at chance are left out, as in `Consistency`.

    Parameters
    ----------
    k : int, float, {"log2", "all"} or None, default=None
        How many columns to keep, as a count or a fraction. None is 10, unless another limit or the
        method itself sets the size. It can be changed after `fit`.
    n_jobs : int or None, default=None
        The number of threads. None uses all available cores.
    verbose : bool, int or None, default=None
        Show a progress bar. None shows it after three seconds, in a terminal or a notebook.
    keep : names, positions, mask or None, default=None
        Columns that are always kept. They count towards `k`.
    categorical : names, positions, mask or None, default=None
        More columns to read as unordered categories, beside those that hold text.
    task : {"classification", "regression"} or None, default=None
        Whether y holds classes or a quantity. None tells from its values.
    textbook : bool, default=False
        Follow the published formula exactly, without featsel's corrections to it.
    bins : {"quantile", "uniform", "mdl"}, int, ("uniform", int) or None, default="mdl"
        How numeric columns are cut: into bins of equal weight, with a common value in a bin of its
        own; into bins of equal width; or where the classes change (Fayyad & Irani, 1993). The
        number of bins follows from the rows, unless it is given; an int alone means quantile bins.
        Columns with few values stay as they are, and with None all do.
    delta : float, default=0.0001
        The loss of consistency that still lets a column go.

    Examples
    --------
    >>> from featsel import INTERACT
    >>> X = [[0, 0, 0], [0, 0, 1], [1, 1, 0], [1, 1, 1]]  # The second column repeats the first.
    >>> INTERACT().fit(X, [0, 1, 1, 0]).order_
    array([0, 2])
    """

    delta: Share = 1e-4

    def _search(self, table: _featsel.BinnedTable, job: Job, plan: Plan) -> "_featsel.Picks":
        return table.interact(job, plan.keep, self.delta)
