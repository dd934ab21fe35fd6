"""Scores of each column by itself. `univariate_tests` has those with p-values."""

from abc import abstractmethod
from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Annotated, Any, ClassVar

import numpy as np

from featsel import _featsel
from featsel.base.capabilities import Capabilities
from featsel.base.cut import Cut
from featsel.base.mergeable import Mergeable
from featsel.base.ranker import Ranker, Ranking
from featsel.base.result import Result
from featsel.base.selector import Weighted
from featsel.numerics.summary import Moments, Summary, summarize
from featsel.numerics.tally import Tally
from featsel.numerics.ties import exceeds
from featsel.problem.problem import Problem
from featsel.problem.target import Labels, TooFewRows
from featsel.runtime.parameters import Rule, estimator
from featsel.runtime.types import Array


class Univariate(Mergeable):
    """A formula over the moments of each class."""

    # Whether the formula has degrees of freedom, and so depends on the scale of the weights.
    _counts_rows: ClassVar[bool] = False

    @abstractmethod
    def _formula(self, summary: Summary) -> Array: ...

    def _rank(self, problem: Problem, tally: Tally) -> Ranking:
        return Ranking.of(problem, self._scores(tally), tally.summary.constant)

    def _scores(self, tally: Tally) -> Array:
        self._require_rows(tally)
        return tally.summary.map(self._formula)

    def _require_rows(self, tally: Tally) -> None:
        owner, rows, fitted_means = type(self).__name__, tally.carriers, len(tally.summary.cells)
        if max(rows, tally.weight) <= fitted_means:
            raise TooFewRows(f"{owner} needs more than {fitted_means} rows here; X has {rows}")
        if self._counts_rows and tally.weight <= fitted_means:
            raise TooFewRows(
                f"{owner} counts sample_weight as repeated rows, and it sums to only "
                f"{tally.weight:g}; scale it to a mean of 1"
            )


class OneAgainstRest(Univariate):
    """A formula for two classes. With more, a column gets its best score."""

    @abstractmethod
    def _contrast(self, one: Moments, rest: Moments) -> Array: ...

    def _scores(self, tally: Tally) -> Array:
        tally.summary.contrasted = tally.labels().contrasts_of_pairs(type(self).__name__)
        return super()._scores(tally)

    def _formula(self, summary: Summary) -> Array:
        best = np.zeros(1)
        for one, rest in summary.contrasts():
            # A lone row has no spread, which would inflate the score.
            sound = np.minimum(one.count, rest.count) > 1.5 * summary.one_row
            best = np.fmax(best, self._contrast(one, rest) * sound)
        return best


@estimator
class S2N(OneAgainstRest):
    """The signal-to-noise ratio of Golub et al. (1999).

    The distance between the class means, over the mean of the classes' population standard
    deviations. This is CLOP's form, twice Golub's value. With more than two classes, a column
    gets its best score for one class against the rest.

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

    Examples
    --------
    >>> from featsel import S2N
    >>> X, y = [[1, 7], [3, 5], [5, 6], [7, 8]], ["a", "a", "b", "b"]
    >>> S2N(k=1).fit(X, y).scores_
    array([4., 1.])
    """

    def _contrast(self, one: Moments, rest: Moments) -> Array:
        return 2 * np.abs(one.mean - rest.mean) / (one.deviation + rest.deviation)


@estimator
class FScore(OneAgainstRest):
    """The F-score of Chen and Lin (2006).

    The squared distances of both class means from the overall mean, over the sum of the
    classes' sample variances. With more than two classes, a column gets its best score for one
    class against the rest.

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

    Examples
    --------
    >>> from featsel import FScore
    >>> X, y = [[1, 7], [3, 5], [5, 6], [7, 8]], [0, 0, 1, 1]
    >>> FScore(min_score=0.5).fit(X, y).get_support()
    array([ True, False])
    """

    _counts_rows = True

    def _contrast(self, one: Moments, rest: Moments) -> Array:
        shares = (one.count**2 + rest.count**2) / (one.count + rest.count) ** 2
        return shares * (one.mean - rest.mean) ** 2 / (one.variance + rest.variance)


@estimator
class FisherScore(Univariate):
    """Fisher's score (Duda et al., 2001): the scatter between the classes over that within them.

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

    Examples
    --------
    >>> from featsel import FisherScore
    >>> X, y = [[1, 7], [3, 5], [5, 6], [7, 8]], [0, 0, 1, 1]
    >>> FisherScore(k=1).fit(X, y).scores_
    array([4.  , 0.25])
    """

    def _formula(self, summary: Summary) -> Array:
        between, within = summary.scatter()
        return np.fmax(0, between / within * summary.has_replicates())


@estimator
class TraceRatio(FisherScore):
    """The `k` columns with the best ratio of summed between-class to summed within-class scatter.

    The iteration of Nie et al. (2008) finds the global optimum. `scores_` holds each column's
    own ratio. The best sets of different sizes need not nest, so `order_` changes with `k`.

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
    scale : bool, default=True
        Give every column unit variance, which leads to FisherScore's columns. False is the paper's
        form, for columns in one unit: it favours columns of small variance.

    Examples
    --------
    >>> from featsel import TraceRatio
    >>> X, y = [[1, 70, 0.1], [3, 50, 0.3], [5, 60, 0.3], [7, 80, 0.1]], [0, 0, 1, 1]
    >>> TraceRatio(k=2).fit(X, y).get_support(indices=True)
    array([0, 1])
    >>> TraceRatio(k=2, scale=False).fit(X, y).get_support(indices=True)
    array([0, 2])
    """

    scale: bool = True

    def _rank(self, problem: Problem, tally: Tally) -> Ranking:
        if self.scale:
            return super()._rank(problem, tally)
        scores, constant = self._scores(tally), tally.summary.constant
        with np.errstate(invalid="ignore"):
            between, within = np.nan_to_num(tally.summary.scatter())
        return RatioRanking.of(problem, scores, constant, between=between, within=within)


@dataclass(frozen=True, kw_only=True, eq=False)
class RatioRanking(Ranking):
    """Orders the columns so that those within the cut have the best ratio of summed scatters."""

    between: Array
    within: Array

    def _merit(self, cut: Cut) -> Array:
        merit, ratio = self.scores, -1.0
        while True:
            chosen = self._best(merit, cut)
            if not self.within[chosen].any():
                return merit
            last, ratio = ratio, self.between[chosen].sum() / self.within[chosen].sum()
            if not exceeds(ratio, last):
                return merit
            merit = self.between - ratio * self.within


@estimator
class TP(Mergeable):
    """The number of positive rows in which a column is above zero (Weston et al., 2003).

    It is meant for sparse binary data with a rare positive class. Other rows play no part.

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
    pos_label : label or None, default=None
        The positive class. None takes the rarer of two classes (the later label, if they are of one
        size), and each column's best of more.

    Examples
    --------
    >>> from featsel import TP
    >>> X, y = [[1, 0], [1, 1], [0, 1], [0, 1], [0, 1]], ["active"] * 2 + ["inactive"] * 3
    >>> TP(k=1).fit(X, y).scores_
    array([2., 1.])
    """

    pos_label: Annotated[
        Any, Rule("a label or None", lambda value: isinstance(value, Hashable))
    ] = None

    def _count(self, problem: Problem, backgrounds: Any) -> Tally:
        tally, data = super()._count(problem, backgrounds), problem.data
        counts = _featsel.count_between(data.job, data.matrix, problem.target.grouping, 0, np.inf)
        return replace(tally, positives=counts.reshape(-1, data.columns))

    def _rank(self, problem: Problem, tally: Tally) -> Ranking:
        scores = tally.positives[self._positive_classes(tally.labels())].max(axis=0)
        return Ranking.of(problem, scores, tally.summary.constant)

    def _positive_classes(self, labels: Labels) -> Array:
        if self.pos_label is not None:
            classes = labels.classes.tolist()
            if self.pos_label not in classes:
                raise TooFewRows(f"pos_label={self.pos_label!r} is not among the classes {classes}")
            return np.arange(len(classes)) == classes.index(self.pos_label)
        if len(labels.sizes) > 2:
            return np.ones(len(labels.sizes), bool)
        first_is_rarer = exceeds(labels.sizes[1], labels.sizes[0])
        return np.array([first_is_rarer, not first_is_rarer])


@estimator
class Gini(Weighted, Ranker):
    """How much the best cut of a column lowers the Gini impurity (Breiman et al., 1984).

    A nominal column splits into all its levels, less what the levels beyond two would gain by
    chance.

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

    Examples
    --------
    >>> from featsel import Gini
    >>> X, y = [[1, 7], [3, 5], [5, 6], [7, 8]], [0, 0, 1, 1]
    >>> Gini(k=1).fit(X, y).scores_.round(3)
    array([0.5  , 0.167])
    """

    capabilities = Capabilities(gaps=True, nominal=True, weights=True, marginal=True)

    def _learn(self, problem: Problem) -> Result:
        data, grouping = problem.data, problem.target.grouping
        summary = summarize(data, grouping)
        gains = _featsel.gini_gains(data.job, data.matrix, grouping, data.nominal)
        return Ranking.of(problem, gains * summary.has_replicates(), summary.constant)
