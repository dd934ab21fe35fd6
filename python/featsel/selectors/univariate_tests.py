"""Scores of each column by itself that come with p-values."""

from abc import abstractmethod
from functools import partial
from typing import Any

import numpy as np
from scipy import special

from featsel.base.ranker import Tested
from featsel.numerics.correlation import squared_correlations
from featsel.numerics.summary import Moments, Summary
from featsel.numerics.tails import (
    NumericGuard,
    class_guard,
    find_backgrounds,
    recount_events,
)
from featsel.numerics.tally import Tally
from featsel.problem.data import Data
from featsel.runtime.parameters import estimator
from featsel.runtime.threads import Job
from featsel.runtime.types import Array
from featsel.selectors.univariate import OneAgainstRest, Univariate


@estimator
class UnivariateTest(Univariate, Tested):
    """P-values cost more than the scores, so they are computed on demand, from the tally."""

    _counts_rows = True

    @abstractmethod
    def _textbook(self, summary: Summary) -> Array:
        """The p-values that hold on well-filled columns. NaN means no evidence."""

    def _count(self, data: Data, target: Any, backgrounds: Any = None) -> Tally:
        tally = super()._count(data, target)
        tally.backgrounds = backgrounds or find_backgrounds(data, target.weights, tally.summary)
        recount_events(data, target, tally)
        return tally

    def _scores(self, tally: Tally) -> Array:
        self._require_repeats(tally.is_whole)
        if tally.classes is not None:
            return super()._scores(tally)
        self._require_rows(tally)
        return self._from_explained(squared_correlations(tally), tally.summary)

    def _require_repeats(self, is_whole: bool) -> None:
        if (self.pvalue, self.fdr) != (None, None) and not is_whole:
            raise ValueError(
                "pvalue and fdr need a sample_weight of whole numbers, which count as repeated "
                "rows; with other weights, choose by k or min_score"
            )

    def _reasons(self) -> dict[str, Array]:
        self._require_repeats(self._tally["is_whole"])
        return super()._reasons()

    def _from_explained(self, explained: Array, summary: Summary) -> Array:
        """The scores for a numeric target, from the squared correlations."""
        raise NotImplementedError

    def _pvalues(self) -> Array:
        summary = (tally := Tally.from_plain(self._tally)).summary
        if not tally.is_whole:
            return np.full(len(self.scores_), np.nan)
        with np.errstate(divide="ignore", invalid="ignore"):
            textbook = np.fmin(self._textbook(summary), 1)
        (columns, backgrounds), summary.origin = tally.backgrounds, summary.origin.copy()
        summary.origin[columns] -= backgrounds
        if tally.histogram is None:
            guard = summary.map(partial(class_guard, Job(self.n_jobs)))
        else:
            guard = summary.map(NumericGuard(tally.histogram, summary.total().count.max()))
        # A noiseless separator has p = 0, unless chance could well have made it.
        guard[(textbook == 0) & (guard < 1e-12)] = 0
        return np.where(summary.constant, 1, np.maximum(textbook, guard))


def anova(summary: Summary) -> Array:
    (between, within), (rows, classes) = summary.scatter(), summary.occupancy()
    return np.fmax(0, between / within * ((rows - classes).clip(0) / (classes - 1)))


def anova_pvalues(statistics: Array, summary: Summary) -> Array:
    rows, classes = summary.occupancy()
    return special.fdtrc(classes - 1, rows - classes, statistics)


def regression_statistics(explained: Array, summary: Summary) -> Array:
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.fmax(0, explained / (1 - explained) * (summary.occupancy()[0] - 2))


def contrast_count(summary: Summary) -> int:
    return max(1, len(summary.contrasted))


@estimator
class FTest(UnivariateTest):
    """The F statistic of one-way analysis of variance, or of simple regression on a numeric y.

    Parameters
    ----------
    k : int, float, {"log2", "all"} or None, default=None
        How many columns to keep, as a count or a fraction. None is 10, unless another limit or the
        method itself sets the size. It can be changed after `fit`.
    n_jobs : int or None, default=None
        The number of threads. None uses all available cores.
    verbose : bool or int, default=False
        Show a progress bar.
    keep : names, positions, mask or None, default=None
        Columns that are always kept. They count towards `k`.
    categorical : names, positions, mask or None, default=None
        More columns to read as unordered categories, beside those that hold text.
    task : {"classification", "regression"} or None, default=None
        Whether y holds classes or a quantity. None tells from its values.
    min_score : float or None, default=None
        Keep only columns that score strictly above this.
    pvalue : float or None, default=None
        Keep only columns whose p-value is at most this.
    fdr : float or None, default=None
        The false discovery rate to hold, by Benjamini and Hochberg's (1995) rule.

    Attributes
    ----------
    pvalues_, qvalues_ : array
        On columns with few non-zeros, where the F distribution fails, these rest on an exact
        test or a bound.

    Examples
    --------
    >>> from featsel import FTest
    >>> test = FTest(pvalue=0.05).fit([[1], [2], [3], [4], [5], [6]], [0, 0, 0, 1, 1, 1])
    >>> test.scores_, test.pvalues_.round(4)
    (array([13.5]), array([0.0213]))
    """

    _takes_numeric_target = True

    def _formula(self, summary: Summary) -> Array:
        return anova(summary)

    def _from_explained(self, explained: Array, summary: Summary) -> Array:
        return regression_statistics(explained, summary)

    def _textbook(self, summary: Summary) -> Array:
        return anova_pvalues(self.scores_, summary)


@estimator
class Pearson(UnivariateTest, OneAgainstRest):
    """The absolute correlation with a numeric y, or with membership of a class.

    With more than two classes, a column gets its best score for one class against the rest,
    and its p-value allows for that choice.

    Parameters
    ----------
    k : int, float, {"log2", "all"} or None, default=None
        How many columns to keep, as a count or a fraction. None is 10, unless another limit or the
        method itself sets the size. It can be changed after `fit`.
    n_jobs : int or None, default=None
        The number of threads. None uses all available cores.
    verbose : bool or int, default=False
        Show a progress bar.
    keep : names, positions, mask or None, default=None
        Columns that are always kept. They count towards `k`.
    categorical : names, positions, mask or None, default=None
        More columns to read as unordered categories, beside those that hold text.
    task : {"classification", "regression"} or None, default=None
        Whether y holds classes or a quantity. None tells from its values.
    min_score : float or None, default=None
        Keep only columns that score strictly above this.
    pvalue : float or None, default=None
        Keep only columns whose p-value is at most this.
    fdr : float or None, default=None
        The false discovery rate to hold, by Benjamini and Hochberg's (1995) rule.

    Attributes
    ----------
    pvalues_, qvalues_ : array
        Two-sided. On columns with few non-zeros they rest on an exact test or a bound.

    Examples
    --------
    >>> from featsel import Pearson
    >>> X, y = [[1, 7], [3, 5], [5, 6], [7, 8]], [3.5, 2.5, 1.5, 0.5]
    >>> Pearson(k=1).fit(X, y).scores_.round(3)
    array([1. , 0.4])
    """

    _takes_numeric_target = True

    def _contrast(self, one: Moments, rest: Moments) -> Array:
        within = one.squares + rest.squares
        between = one.scatter_against(rest)
        return np.sqrt(between / (between + within))

    def _from_explained(self, explained: Array, summary: Summary) -> Array:
        return np.sqrt(explained)

    def _textbook(self, summary: Summary) -> Array:
        statistics = regression_statistics(self.scores_**2, summary)
        return contrast_count(summary) * special.fdtrc(1, summary.occupancy()[0] - 2, statistics)


@estimator
class TTest(UnivariateTest, OneAgainstRest):
    """The absolute two-sample t statistic.

    With more than two classes, a column gets its best score for one class against the rest,
    and its p-value allows for that choice.

    Parameters
    ----------
    k : int, float, {"log2", "all"} or None, default=None
        How many columns to keep, as a count or a fraction. None is 10, unless another limit or the
        method itself sets the size. It can be changed after `fit`.
    n_jobs : int or None, default=None
        The number of threads. None uses all available cores.
    verbose : bool or int, default=False
        Show a progress bar.
    keep : names, positions, mask or None, default=None
        Columns that are always kept. They count towards `k`.
    categorical : names, positions, mask or None, default=None
        More columns to read as unordered categories, beside those that hold text.
    task : {"classification", "regression"} or None, default=None
        Whether y holds classes or a quantity. None tells from its values.
    min_score : float or None, default=None
        Keep only columns that score strictly above this.
    pvalue : float or None, default=None
        Keep only columns whose p-value is at most this.
    fdr : float or None, default=None
        The false discovery rate to hold, by Benjamini and Hochberg's (1995) rule.
    equal_var : bool, default=True
        Pool the variances, as Student's test does. False is Welch's test.

    Attributes
    ----------
    pvalues_, qvalues_ : array
        Two-sided. On columns with few non-zeros they rest on an exact test or a bound.

    Examples
    --------
    >>> from featsel import TTest
    >>> X, y = [[1, 7], [3, 5], [5, 6], [7, 8]], [0, 0, 1, 1]
    >>> TTest(k=1).fit(X, y).scores_.round(3)
    array([2.828, 0.707])
    """

    equal_var: bool = True

    def _scores(self, tally: Tally) -> Array:
        scores = super()._scores(tally)
        self._pooled = bool(self.equal_var)
        return scores

    def _contrast(self, one: Moments, rest: Moments) -> Array:
        return np.sqrt(_squared_t(one, rest, self.equal_var))

    def _textbook(self, summary: Summary) -> Array:
        if self._pooled:
            best = special.fdtrc(1, summary.occupancy()[0] - 2, self.scores_**2)
        else:
            best = summary.map(_least_welch_pvalues)
        return contrast_count(summary) * best


def _squared_t(one: Moments, rest: Moments, pooled: bool) -> Array:
    if pooled:
        freedom = one.count + rest.count - 2
        return one.scatter_against(rest) * freedom / (one.squares + rest.squares)
    return (one.mean - rest.mean) ** 2 / (one.variance / one.count + rest.variance / rest.count)


def _least_welch_pvalues(summary: Summary) -> Array:
    least = np.ones(1)
    for one, rest in summary.contrasts():
        own, other = one.variance / one.count, rest.variance / rest.count
        # With no variance on either side, any degrees of freedom give the same answer.
        share = np.nan_to_num(own / (own + other))
        freedom = 1 / (share**2 / (one.count - 1) + (1 - share) ** 2 / (rest.count - 1))
        # Beside a large class, Welch's estimate is too bold for one of a few rows.
        small, large = np.minimum(one.count, rest.count), np.maximum(one.count, rest.count)
        freedom = np.where((small < 6) & (large > 4 * small), small - 1, freedom)
        least = np.fmin(least, special.fdtrc(1, freedom, _squared_t(one, rest, pooled=False)))
    return least


@estimator
class Chi2(UnivariateTest):
    """The chi-squared statistic of scikit-learn's `chi2`, for counts.

    It compares a column's sum in each class with that class's share of the rows. It is not the
    test of independence on a table of levels, and it depends on a column's unit. Values must
    not be negative.

    Parameters
    ----------
    k : int, float, {"log2", "all"} or None, default=None
        How many columns to keep, as a count or a fraction. None is 10, unless another limit or the
        method itself sets the size. It can be changed after `fit`.
    n_jobs : int or None, default=None
        The number of threads. None uses all available cores.
    verbose : bool or int, default=False
        Show a progress bar.
    keep : names, positions, mask or None, default=None
        Columns that are always kept. They count towards `k`.
    categorical : names, positions, mask or None, default=None
        More columns to read as unordered categories, beside those that hold text.
    task : {"classification", "regression"} or None, default=None
        Whether y holds classes or a quantity. None tells from its values.
    min_score : float or None, default=None
        Keep only columns that score strictly above this.
    pvalue : float or None, default=None
        Keep only columns whose p-value is at most this.
    fdr : float or None, default=None
        The false discovery rate to hold, by Benjamini and Hochberg's (1995) rule.

    Attributes
    ----------
    pvalues_, qvalues_ : array
        The chi-squared distribution assumes Poisson counts. Columns that vary clearly more, or
        have few non-zeros, get `FTest`'s p-value if it is larger.

    Examples
    --------
    >>> from featsel import Chi2
    >>> X, y = [[0, 2], [1, 1], [4, 1], [3, 2]], [0, 0, 1, 1]
    >>> Chi2(k=1).fit(X, y).scores_
    array([4.5, 0. ])
    """

    def _count(self, data: Data, target: Any, backgrounds: Any = None) -> Tally:
        tally = super()._count(data, target, backgrounds)
        if data.values.dtype.kind in "if" and data.bounds()["least"] < 0:
            place = data.first_place(data.stored < 0)
            raise ValueError(
                f"Negative values in data passed to Chi2, first in {place}. It tests counts; "
                "FTest takes any numbers"
            )
        return tally

    def _formula(self, summary: Summary) -> Array:
        return np.fmax(0, summary.scatter()[0] / (summary.total().mean + summary.origin))

    def _textbook(self, summary: Summary) -> Array:
        rows, classes = summary.occupancy()
        pvalues = special.chdtrc(classes - 1, self.scores_)
        dispersion = summary.map(lambda s: s.scatter()[1] / (s.total().mean + s.origin))
        wide = np.flatnonzero(dispersion > special.chdtri(rows - classes, 1e-4))
        part = summary.part(wide)
        pvalues[wide] = np.maximum(pvalues[wide], anova_pvalues(anova(part), part))
        return pvalues

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.positive_only = True
        return tags
