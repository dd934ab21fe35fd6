"""Selection by mutual information, in bits. Brown et al. (2012) survey the criteria."""

from typing import ClassVar

from featsel import _featsel
from featsel.base.ranker import Ranker, Ranking
from featsel.base.result import Result
from featsel.numerics.binning import Bins
from featsel.problem.problem import Problem
from featsel.runtime.parameters import NonNegative, estimator
from featsel.runtime.records import Plan
from featsel.runtime.threads import Job
from featsel.runtime.types import Array
from featsel.selectors.binned import Binned, BinnedSearch

# No column tells more: its bins and the level of its gaps fit in a byte.
MOST_BITS = 8.0


def graded_ranking(problem: Problem, relevance: Array, grades: Array, constant: Array) -> Ranking:
    """Orders by the grade of the evidence against chance, 0 first, and then by relevance."""
    return Ranking.of(problem, relevance, constant, merit=relevance - MOST_BITS * grades)


@estimator
class MIM(Binned, Ranker):
    """Each column's mutual information with the class, in bits (Lewis, 1992).

    Many levels raise a score by luck, so a column whose score chance explains comes after those
    whose scores it does not.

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
    min_score : float or None, default=None
        Keep only columns that score strictly above this.
    textbook : bool, default=False
        Follow the published formula exactly, without featsel's corrections to it.
    bins : {"quantile", "uniform", "mdl"}, int, ("uniform", int) or None, default="quantile"
        How numeric columns are cut: into bins of equal weight, with a common value in a bin of its
        own; into bins of equal width; or where the classes change (Fayyad & Irani, 1993). The
        number of bins follows from the rows, unless it is given; an int alone means quantile bins.
        Columns with few values stay as they are, and with None all do.

    Examples
    --------
    >>> from featsel import MIM
    >>> MIM(k=1).fit([[0, 0], [0, 1], [1, 0], [1, 1]], ["a", "a", "b", "b"]).scores_
    array([1., 0.])
    """

    bins: Bins = "quantile"

    capabilities = Binned.capabilities.but(marginal=True)

    def _learn(self, problem: Problem) -> Result:
        table = self._table(problem)
        return graded_ranking(problem, table.relevance(), table.grades(), table.constant())


@estimator
class InfoGain(MIM):
    """Information gain in bits (Quinlan, 1986), after cutting each column where the classes change.

    A column with no cut that is worth its description scores 0. `min_score=0` keeps the others.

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
    min_score : float or None, default=None
        Keep only columns that score strictly above this.
    textbook : bool, default=False
        Follow the published formula exactly, without featsel's corrections to it.
    bins : {"quantile", "uniform", "mdl"}, int, ("uniform", int) or None, default="mdl"
        How numeric columns are cut: into bins of equal weight, with a common value in a bin of its
        own; into bins of equal width; or where the classes change (Fayyad & Irani, 1993). The
        number of bins follows from the rows, unless it is given; an int alone means quantile bins.
        Columns with few values stay as they are, and with None all do.

    Examples
    --------
    >>> from featsel import InfoGain
    >>> X = [[1, 3], [2, 1], [3, 5], [4, 2], [5, 6], [6, 4]]
    >>> InfoGain(min_score=0).fit(X, [0, 0, 0, 1, 1, 1]).scores_
    array([1., 0.])
    """

    bins: Bins = "mdl"


@estimator
class Greedy(BinnedSearch):
    """Picks the most relevant column, and then each time the best by a criterion.

    Parameters
    ----------
    bins
        How numeric columns are cut: into bins of equal weight, with a common value in a bin of its
        own; into bins of equal width; or where the classes change (Fayyad & Irani, 1993). The
        number of bins follows from the rows, unless it is given; an int alone means quantile bins.
        Columns with few values stay as they are, and with None all do.
    """

    bins: Bins = "quantile"

    capabilities = Binned.capabilities.but(stops_at_k=True)
    # Its name in the core.
    criterion: ClassVar[str]

    def _search(self, table: _featsel.BinnedTable, job: Job, plan: Plan) -> "_featsel.Picks":
        return table.greedy(job, plan, self.criterion, getattr(self, "beta", 0.0))


@estimator
class MRMR(Greedy):
    """Minimum redundancy and maximum relevance (Peng et al., 2005).

    Each pick f maximises I(f; Y) less the mean of I(f; s) over the earlier picks s. A column at
    chance is picked only when no column beyond chance is left.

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
    bins : {"quantile", "uniform", "mdl"}, int, ("uniform", int) or None, default="quantile"
        How numeric columns are cut: into bins of equal weight, with a common value in a bin of its
        own; into bins of equal width; or where the classes change (Fayyad & Irani, 1993). The
        number of bins follows from the rows, unless it is given; an int alone means quantile bins.
        Columns with few values stay as they are, and with None all do.

    Examples
    --------
    >>> from featsel import MRMR
    >>> X = [[0, 0, 0], [0, 0, 1], [1, 1, 0], [1, 1, 1]]  # The second column repeats the first.
    >>> MRMR(k=2).fit(X, [*"abcd"]).order_
    array([0, 2])
    """

    criterion = "MRMR"


@estimator
class MIFS(Greedy):
    """Mutual information feature selection (Battiti, 1994).

    Each pick f maximises I(f; Y) less `beta` times the sum of I(f; s) over the earlier picks s.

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
    bins : {"quantile", "uniform", "mdl"}, int, ("uniform", int) or None, default="quantile"
        How numeric columns are cut: into bins of equal weight, with a common value in a bin of its
        own; into bins of equal width; or where the classes change (Fayyad & Irani, 1993). The
        number of bins follows from the rows, unless it is given; an int alone means quantile bins.
        Columns with few values stay as they are, and with None all do.
    beta : float, default=0.5
        The weight of redundancy.

    Examples
    --------
    >>> from featsel import MIFS
    >>> X = [[0, 0, 0], [0, 0, 1], [1, 1, 0], [1, 1, 1]]  # The second column repeats the first.
    >>> MIFS(k=2).fit(X, [*"abcd"]).order_
    array([0, 2])
    """

    criterion = "MIFS"

    beta: NonNegative = 0.5


@estimator
class MIFSU(Greedy):
    """MIFS for uniformly spread information (Kwak & Choi, 2002).

    As `MIFS`, with each I(f; s) weighted by I(s; Y) / H(s).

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
    bins : {"quantile", "uniform", "mdl"}, int, ("uniform", int) or None, default="quantile"
        How numeric columns are cut: into bins of equal weight, with a common value in a bin of its
        own; into bins of equal width; or where the classes change (Fayyad & Irani, 1993). The
        number of bins follows from the rows, unless it is given; an int alone means quantile bins.
        Columns with few values stay as they are, and with None all do.
    beta : float, default=1.0
        The weight of redundancy.

    Examples
    --------
    >>> from featsel import MIFSU
    >>> X = [[0, 0, 0], [0, 0, 1], [1, 1, 0], [1, 1, 1]]  # The second column repeats the first.
    >>> MIFSU(k=2).fit(X, [*"abcd"]).order_
    array([0, 2])
    """

    criterion = "MIFSU"

    beta: NonNegative = 1.0


@estimator
class JMI(Greedy):
    """Joint mutual information (Yang & Moody, 1999). It sees pairs that matter together.

    Each pick f maximises the sum of I(f, s; Y) over the earlier picks s.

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
    bins : {"quantile", "uniform", "mdl"}, int, ("uniform", int) or None, default="quantile"
        How numeric columns are cut: into bins of equal weight, with a common value in a bin of its
        own; into bins of equal width; or where the classes change (Fayyad & Irani, 1993). The
        number of bins follows from the rows, unless it is given; an int alone means quantile bins.
        Columns with few values stay as they are, and with None all do.

    Examples
    --------
    >>> from featsel import JMI
    >>> X = [[0, 0, 0], [0, 0, 1], [1, 1, 0], [1, 1, 1]]  # The second column repeats the first.
    >>> JMI(k=2).fit(X, [*"abcd"]).order_
    array([0, 2])
    """

    criterion = "JMI"


@estimator
class JMIM(Greedy):
    """Joint mutual information maximisation (Bennasar et al., 2015).

    Each pick f maximises the least I(f, s; Y) over the earlier picks s.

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
    bins : {"quantile", "uniform", "mdl"}, int, ("uniform", int) or None, default="quantile"
        How numeric columns are cut: into bins of equal weight, with a common value in a bin of its
        own; into bins of equal width; or where the classes change (Fayyad & Irani, 1993). The
        number of bins follows from the rows, unless it is given; an int alone means quantile bins.
        Columns with few values stay as they are, and with None all do.

    Examples
    --------
    >>> from featsel import JMIM
    >>> X = [[0, 0, 0], [0, 0, 1], [1, 1, 0], [1, 1, 1]]  # The second column repeats the first.
    >>> JMIM(k=2).fit(X, [*"abcd"]).order_
    array([0, 2])
    """

    criterion = "JMIM"


@estimator
class CMIM(Greedy):
    """Conditional mutual information maximisation (Fleuret, 2004).

    Each pick f maximises the least of I(f; Y) and of I(f; Y | s) over the earlier picks s.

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
    bins : {"quantile", "uniform", "mdl"}, int, ("uniform", int) or None, default="quantile"
        How numeric columns are cut: into bins of equal weight, with a common value in a bin of its
        own; into bins of equal width; or where the classes change (Fayyad & Irani, 1993). The
        number of bins follows from the rows, unless it is given; an int alone means quantile bins.
        Columns with few values stay as they are, and with None all do.

    Examples
    --------
    >>> from featsel import CMIM
    >>> X = [[0, 0, 0], [0, 0, 1], [1, 1, 0], [1, 1, 1]]  # The second column repeats the first.
    >>> CMIM(k=2).fit(X, [*"abcd"]).order_
    array([0, 2])
    """

    criterion = "CMIM"


@estimator
class CIFE(Greedy):
    """Conditional infomax feature extraction (Lin & Tang, 2006).

    Each pick f maximises I(f; Y) less the sum of I(f; s) - I(f; s | Y) over the earlier picks s.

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
    bins : {"quantile", "uniform", "mdl"}, int, ("uniform", int) or None, default="quantile"
        How numeric columns are cut: into bins of equal weight, with a common value in a bin of its
        own; into bins of equal width; or where the classes change (Fayyad & Irani, 1993). The
        number of bins follows from the rows, unless it is given; an int alone means quantile bins.
        Columns with few values stay as they are, and with None all do.

    Examples
    --------
    >>> from featsel import CIFE
    >>> X = [[0, 0, 0], [0, 0, 1], [1, 1, 0], [1, 1, 1]]  # The second column repeats the first.
    >>> CIFE(k=2).fit(X, [*"abcd"]).order_
    array([0, 2])
    """

    criterion = "CIFE"


@estimator
class ICAP(Greedy):
    """Interaction capping (Jakulin, 2005).

    As `CIFE`, but only the earlier picks that make f redundant count.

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
    bins : {"quantile", "uniform", "mdl"}, int, ("uniform", int) or None, default="quantile"
        How numeric columns are cut: into bins of equal weight, with a common value in a bin of its
        own; into bins of equal width; or where the classes change (Fayyad & Irani, 1993). The
        number of bins follows from the rows, unless it is given; an int alone means quantile bins.
        Columns with few values stay as they are, and with None all do.

    Examples
    --------
    >>> from featsel import ICAP
    >>> X = [[0, 0, 0], [0, 0, 1], [1, 1, 0], [1, 1, 1]]  # The second column repeats the first.
    >>> ICAP(k=2).fit(X, [*"abcd"]).order_
    array([0, 2])
    """

    criterion = "ICAP"


@estimator
class DISR(Greedy):
    """Double input symmetrical relevance (Meyer & Bontempi, 2006).

    Each pick f maximises the sum of I(f, s; Y) / H(f, s, Y) over the earlier picks s.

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
    bins : {"quantile", "uniform", "mdl"}, int, ("uniform", int) or None, default="quantile"
        How numeric columns are cut: into bins of equal weight, with a common value in a bin of its
        own; into bins of equal width; or where the classes change (Fayyad & Irani, 1993). The
        number of bins follows from the rows, unless it is given; an int alone means quantile bins.
        Columns with few values stay as they are, and with None all do.

    Examples
    --------
    >>> from featsel import DISR
    >>> X = [[0, 0, 0], [0, 0, 1], [1, 1, 0], [1, 1, 1]]  # The second column repeats the first.
    >>> DISR(k=2).fit(X, [*"abcd"]).order_
    array([0, 2])
    """

    criterion = "DISR"
