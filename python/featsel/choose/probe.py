"""Significance by random probes."""

import math
import warnings
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.utils import check_random_state

from featsel.base.cut import Cut, has_limit
from featsel.base.ranker import Ranker, Tested, TestedRanking, benjamini_hochberg
from featsel.base.result import Result
from featsel.base.search import Search
from featsel.base.selector import Selector, result_of
from featsel.choose.probing import Probing
from featsel.choose.wrapping import Wrapping, fit_on
from featsel.numerics.ties import exceeds
from featsel.problem.problem import Problem
from featsel.runtime.parameters import Count, Seed, estimator
from featsel.runtime.threads import Job
from featsel.runtime.types import Array, Table

DEFAULT_FDR = 0.05
MOST_ROUNDS = 2000


@estimator
class Probe(Wrapping, Tested):
    """Keeps the columns that a selector prefers to probes (Stoppiglia et al., 2003).

    A probe is a real column with its rows shuffled, so it is as sparse, and unrelated to y. A
    column's p-value is the share of the probes at or above it: of all probes, or of its own if
    that is larger. With neither `pvalue` nor `fdr`, `fdr` is 0.05. `pvalue=0` keeps the columns
    that beat every probe.

    What is tested is whether a column is related to y at all, and not whether it adds to the
    others: all the copies of a relevant column can pass. If the inner selector has a `k` or a
    limit of its own, that holds too.

    Parameters
    ----------
    selector : selector
        The selector to run. Its `keep`, `categorical`, `task` and `n_jobs` hold unless they are set
        here.
    n_jobs : int or None, default=None
        The number of threads. None uses all available cores.
    verbose : bool, int or None, default=None
        Show a progress bar. None shows it after three seconds, in a terminal or a notebook.
    k : int, float, {"log2", "all"} or None, default=None
        A cap on the columns to keep. It can be changed after `fit`.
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
    n_probes : int or None, default=None
        How many probes to score. None takes enough for a lone column to pass the limit: from 20
        to 200 for each column, or more for a strict limit.
    random_state : int, RandomState or None, default=0
        The seed. With None, every fit draws anew.

    Attributes
    ----------
    scores_ : array
        The selector's. Where columns affect each other's scores, the mean over the rounds.
    pvalues_, qvalues_ : array
        Each column's p-value, and the least `fdr` at which it is kept.
    n_probes_ : int
        The number of probes that were scored.

    Examples
    --------
    >>> import numpy as np
    >>> from featsel import S2N, Probe
    >>> X = np.random.default_rng(0).normal(size=(200, 1000))
    >>> Probe(S2N()).fit(X, X[:, 3] + X[:, 5] > 0).get_support(indices=True)
    array([3, 5])
    """

    n_probes: Count | None = None
    random_state: Seed = 0

    # Under metadata routing, what is meant for another step does not come here unasked.
    __metadata_request__fit: ClassVar[dict[str, bool]] = {"groups": False, "sample_weight": False}

    def fit(self, X: Table, y: Any, *, groups: Any = None, sample_weight: Any = None) -> Self:
        """Scores the columns of X, and the probes.

        A shuffle keeps the rows of each of the `groups` together, and each y with its weight.
        """
        return self._fit(X, y, sample_weight, groups)

    def _learn(self, problem: Problem) -> Result:
        inner = self._inner(problem)
        _require_rule(inner)
        fitted = fit_on(inner, problem)
        alone: Result = result_of(fitted)
        varied = np.flatnonzero(~alone.mask_of(alone.useless))
        count = (
            int(self.n_probes or self._rounds(inner, len(varied)) * len(varied))
            if len(varied)
            else 0
        )
        rng = check_random_state(self.random_state)
        trial = Probing(inner, problem.without_weightless(), varied, count, rng, Job(inner.n_jobs))
        scores, merit, pvalues = alone.scores.copy(), None, np.ones(alone.count)
        if count and isinstance(inner, Search):
            pvalues, merit = trial.race(self._fdr() or 0, self.pvalue or 0)
        elif count and inner.capabilities.marginal:
            pvalues = trial.against_nulls(scores)
        elif count:
            scores, pvalues = trial.beside_probes()
        pvalues[alone.useless] = 1
        least = _tests_of(inner) / (1 + count)
        result = ProbeRanking.of(
            problem,
            scores,
            alone.mask_of(alone.constant),
            merit=merit,
            chances=pvalues,
            least=least,
            excluded={"dropped by the selector": ~fitted.get_support()} if has_limit(inner) else {},
            attributes={"n_probes_": count},
        )
        failed = result.insignificant(Cut(pvalue=self.pvalue, fdr=self._fdr())).values()
        if (~exceeds(pvalues[varied], least)).any() and np.any(list(failed), axis=0).all():
            warnings.warn(
                f"{count:,} probes are too few for this limit; raise n_probes", stacklevel=4
            )
        return result

    def _fdr(self) -> float | None:
        return DEFAULT_FDR if self.fdr is None and self.pvalue is None else self.fdr

    def _cut(self) -> Cut:
        return replace(super()._cut(), fdr=self._fdr())

    def _rounds(self, inner: Selector, columns: int) -> int:
        least_p = min((self._fdr() or 1) / columns, self.pvalue or 1)
        rounds = max(20, math.ceil(1 / (least_p * columns) - 1e-9))
        if inner.capabilities.marginal:
            rounds = max(2 * rounds, min(200, 20 * (500 // columns)))
        return min(rounds * _tests_of(inner), MOST_ROUNDS)


def _tests_of(inner: Selector) -> int:
    """A search tests each column twice: by its place, and by its score alone."""
    return 2 if isinstance(inner, Search) else 1


@dataclass(frozen=True, kw_only=True, eq=False)
class ProbeRanking(TestedRanking):
    # The p-values, and that of a column which beats every probe.
    chances: Array
    least: float

    def _pvalues(self) -> Array:
        return self.chances

    @cached_property
    def qvalues(self) -> Array:
        qvalues, tested = np.ones(self.count), ~self.mask_of(self.useless)
        qvalues[tested] = benjamini_hochberg(self.pvalues[tested])
        return qvalues

    def insignificant(self, cut: Cut) -> dict[str, Array]:
        """A `pvalue` of 0 asks for the least that there can be."""
        return super().insignificant(replace(cut, pvalue=self.least) if cut.pvalue == 0 else cut)


def _require_rule(inner: Any) -> None:
    name = type(inner).__name__
    if isinstance(inner, Wrapping) or not isinstance(inner, Ranker | Search):
        raise ValueError(
            f"Probe cannot tell how {name} would treat a probe; give it one of featsel's plain "
            "selectors, such as FTest, or use Stability"
        )
    if inner.capabilities.finds_own_size:
        raise ValueError(
            f"{name} finds its own size and ranks no other column, so probes give it no "
            "p-values; use it alone, or in Stability"
        )
