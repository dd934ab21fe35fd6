"""Scores of each column by itself that come with p-values."""

from abc import abstractmethod
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from featsel.base.capabilities import ONE_OUTPUT
from featsel.base.cut import Cut
from featsel.base.mergeable import Mergeable
from featsel.base.ranker import Ranking, Tested, TestedRanking
from featsel.numerics.correlation import squared_correlations
from featsel.numerics.statistics import (
    TEXTBOOK_PVALUES,
    Test,
    anova,
    regression_statistics,
    squared_t,
)
from featsel.numerics.summary import Moments, Summary
from featsel.numerics.tails import (
    NumericGuard,
    class_guard,
    find_backgrounds,
    recount_events,
)
from featsel.numerics.tally import Tally
from featsel.problem.problem import Problem
from featsel.runtime.parameters import estimator
from featsel.runtime.threads import Job
from featsel.runtime.types import Array
from featsel.selectors.univariate import OneAgainstRest, Univariate


@dataclass(frozen=True, kw_only=True, eq=False)
class UnivariateRanking(TestedRanking):
    test: Test
    tally: Tally
    n_jobs: int | None

    def insignificant(self, cut: Cut) -> dict[str, Array]:
        _require_repeats(cut, self.tally)
        return super().insignificant(cut)

    def _pvalues(self) -> Array:
        tally, summary = self.tally, self.tally.summary
        if not tally.is_whole:
            return np.full(self.count, np.nan)
        with np.errstate(divide="ignore", invalid="ignore"):
            textbook = np.fmin(TEXTBOOK_PVALUES[self.test](self.scores, summary), 1)
        columns, backgrounds = tally.backgrounds
        summary = replace(summary, origin=summary.origin.copy())
        summary.origin[columns] -= backgrounds
        if tally.histogram is None:
            guard = summary.map(partial(class_guard, Job(self.n_jobs)))
        else:
            guard = summary.map(NumericGuard(tally.histogram, summary.total().count.max()))
        # A noiseless separator has p = 0, unless chance could well have made it.
        guard[(textbook == 0) & (guard < 1e-12)] = 0
        return np.where(summary.constant, 1, np.maximum(textbook, guard))


def _require_repeats(limits: "Cut | Tested", tally: Tally) -> None:
    if (limits.pvalue, limits.fdr) != (None, None) and not tally.is_whole:
        raise ValueError(
            "pvalue and fdr need a sample_weight of whole numbers, which count as repeated "
            "rows; with other weights, choose by k or min_score"
        )


@estimator
class UnivariateTest(Univariate, Tested):
    capabilities = Mergeable.capabilities.but(pvalues=True)
    _counts_rows = True

    @abstractmethod
    def _test(self) -> Test: ...

    def _count(self, problem: Problem, backgrounds: Any) -> Tally:
        tally, data, target = super()._count(problem, backgrounds), problem.data, problem.target
        tally.backgrounds = backgrounds or find_backgrounds(data, target.weights, tally.summary)
        recount_events(data, target, tally)
        return tally

    def _rank(self, problem: Problem, tally: Tally) -> Ranking:
        _require_repeats(self, tally)
        if tally.classes is None:
            self._require_rows(tally)
            scores = self._from_explained(squared_correlations(tally), tally.summary)
        else:
            scores = self._scores(tally)
        return UnivariateRanking.of(
            problem,
            scores,
            tally.summary.constant,
            test=self._test(),
            tally=tally,
            n_jobs=self.n_jobs,
        )

    def _from_explained(self, explained: Array, summary: Summary) -> Array:
        """The scores for a numeric target, from the squared correlations."""
        raise NotImplementedError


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

    capabilities = UnivariateTest.capabilities.but(tasks=ONE_OUTPUT)

    def _formula(self, summary: Summary) -> Array:
        return anova(summary)

    def _from_explained(self, explained: Array, summary: Summary) -> Array:
        return regression_statistics(explained, summary)

    def _test(self) -> Test:
        return "anova"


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

    capabilities = UnivariateTest.capabilities.but(tasks=ONE_OUTPUT)

    def _contrast(self, one: Moments, rest: Moments) -> Array:
        within = one.squares + rest.squares
        between = one.scatter_against(rest)
        return np.sqrt(between / (between + within))

    def _from_explained(self, explained: Array, summary: Summary) -> Array:
        return np.sqrt(explained)

    def _test(self) -> Test:
        return "pearson"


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

    def _contrast(self, one: Moments, rest: Moments) -> Array:
        return np.sqrt(squared_t(one, rest, self.equal_var))

    def _test(self) -> Test:
        return "student" if self.equal_var else "welch"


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

    capabilities = UnivariateTest.capabilities.but(negatives=False)

    def _count(self, problem: Problem, backgrounds: Any) -> Tally:
        tally, data = super()._count(problem, backgrounds), problem.data
        if data.values.dtype.kind in "if" and data.bounds()["least"] < 0:
            place = data.first_place(data.stored < 0)
            raise ValueError(
                f"Negative values in data passed to Chi2, first in {place}. It tests counts; "
                "FTest takes any numbers"
            )
        return tally

    def _formula(self, summary: Summary) -> Array:
        return np.fmax(0, summary.scatter()[0] / (summary.total().mean + summary.origin))

    def _test(self) -> Test:
        return "chi2"
