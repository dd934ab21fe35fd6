"""Significance by random probes."""

import math
import warnings
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, Self

import numpy as np
from sklearn.utils import check_random_state

from featsel.base.ranker import Ranker, Tested, benjamini_hochberg
from featsel.base.search import Search
from featsel.choose.wrapping import Wrapping
from featsel.numerics.ties import RUN, tie_floor
from featsel.problem.columns import column_mask
from featsel.problem.containers import join_columns
from featsel.problem.data import Data
from featsel.problem.target import Labels
from featsel.runtime.parameters import Count, Seed, estimator
from featsel.runtime.threads import Job
from featsel.runtime.types import Array, Table

DEFAULT_FDR = 0.05
MOST_ROUNDS = 2000


@estimator
class Probe(Wrapping, Tested):
    """Keeps the columns that a selector prefers to probes (Stoppiglia et al., 2003).

    A probe is a real column with its rows shuffled, so it is as sparse, and unrelated to y. A
    column's p-value is (1 + the probes at or above it) / (1 + the probes). With neither `pvalue`
    nor `fdr`, `fdr` is 0.05. `pvalue=0` keeps the columns that beat every probe.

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
    verbose : bool or int, default=False
        Show a progress bar.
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
        How many probes to score. None takes enough for a lone column to pass the limit: at least 20
        for each column, or 40 with a univariate selector.
    random_state : int, RandomState or None, default=0
        The seed. With None, every fit draws anew.

    Attributes
    ----------
    scores_ : array
        The selector's. Where columns affect each other's scores, the mean over the rounds.
    pvalues_, qvalues_ : array
        The probes of all columns are pooled. So the rates hold over the columns together, while
        a single column of a kind that the score favours gets too small a p-value.
    n_probes_ : int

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

    def fit(self, X: Table, y: Any) -> Self:
        """Scores the columns of X, and the probes."""
        self._fit(X, y, None, X=X)
        unbeaten = np.delete(self._above, self._untested()) == 0
        if unbeaten.any() and np.any(list(Tested._reasons(self).values()), axis=0).all():
            message = f"{self.n_probes_:,} probes are too few for this limit; raise n_probes"
            warnings.warn(message, stacklevel=2)
        return self

    def _learn(self, data: Data, target: Any, X: Table = None) -> tuple[Array, Array]:
        inner = self._inner(target)
        _require_rule(inner)
        scores = inner.fit(X, target.y).scores_.copy()
        allowed = inner.get_support() if inner._has_limit() else None
        constant = np.isin(np.arange(data.columns), inner._constant)
        varied = np.delete(np.arange(data.columns), np.r_[inner._constant, data.identifiers])
        count = int(self.n_probes or self._rounds(inner, len(varied)) * len(varied)) * bool(
            len(varied)
        )
        rounds = self._shuffles(data, len(varied), count)
        data = replace(data, job=Job(inner.n_jobs), owner=type(inner).__name__)
        above, merits = np.full(data.columns, count), scores
        if count and isinstance(inner, Search):
            above, merits = self._race(inner, data, target, varied, rounds)
        elif count and inner._is_marginal:
            # Shuffling y scores a probe of every column, without making any.
            probes = (
                inner._learn(data, _shuffled(target, rows))[0][varied][part]
                for rows, part in rounds
            )
            above = _count_above(scores, probes)
        elif count:
            scores, above = _score_beside_probes(inner, data, target, varied, rounds)
            merits = scores
        self.n_probes_, self._merits, self._allowed = count, merits, allowed
        self._above = np.full(data.columns, count)
        self._above[varied] = above[varied]
        return scores, constant

    def _fdr(self) -> float | None:
        return DEFAULT_FDR if self.fdr is None and self.pvalue is None else self.fdr

    def _rounds(self, inner: Any, columns: int) -> int:
        least_p = min((self._fdr() or 1) / max(columns, 1), self.pvalue or 1)
        rounds = max(20, math.ceil(1 / (least_p * max(columns, 1)) - 1e-9))
        if inner._is_marginal:
            rounds = max(2 * rounds, min(200, 20 * (500 // max(columns, 1))))
        return min(rounds, MOST_ROUNDS)

    def _shuffles(self, data: Data, columns: int, count: int) -> Iterator[tuple[Array, Any]]:
        """Each round's order of the rows, and which of its probes count.

        One order serves all the columns, so the probes are correlated as the columns are.
        """
        rng = check_random_state(self.random_state)
        for done in range(0, count, columns):
            data.job.report("scoring probes", done, count)
            part = (
                slice(None) if count - done >= columns else rng.permutation(columns)[: count - done]
            )
            yield rng.permutation(data.rows), part

    def _race(
        self, inner: Search, data: Data, target: Any, varied: Array, rounds: Iterator[Any]
    ) -> tuple[Array, Array]:
        """For a search: the probes that are picked before each column, and its mean place, negated.

        A search goes on until so many probes have entered that no later pick could pass.
        """
        source, width, size = data.take_columns(varied), len(varied), 16
        kept = column_mask(self._setting("keep"), "keep", data.columns, data.names)
        inner.set_params(keep=np.flatnonzero(kept) + width)
        above, places = np.zeros(data.columns, int), np.zeros(data.columns)
        for rows, part in rounds:
            both = _beside(source, rows, data)
            while True:
                inner.set_params(k=min(size + int(kept.sum()), both.columns))._learn(both, target)
                picks = inner._order[int(kept.sum()) :]
                entered = np.count_nonzero(picks < width)
                needed = max(2 + 2 * (self._fdr() or 0) * len(picks), (self.pvalue or 0) * width)
                if entered >= needed or len(picks) != size:
                    break
                size *= 2
            place = np.full(both.columns, len(picks))
            place[picks] = np.arange(len(picks))
            above += np.sort(place[:width][part]).searchsorted(place[width:], "right")
            places += place[width:]
        return above, -(above + places / (places.max() + 1))

    def _pvalues(self) -> Array:
        return (1 + self._above) / (1 + self.n_probes_)

    def _untested(self) -> Array:
        return np.r_[self._constant, self._identifiers]

    def _qvalues(self) -> Array:
        qvalues = np.ones(self.n_features_in_)
        tested = np.delete(np.arange(len(qvalues)), self._untested())
        qvalues[tested] = benjamini_hochberg(self.pvalues_[tested])
        return qvalues

    def _limits(self) -> tuple[float | None, float | None]:
        return 1 / (1 + self.n_probes_) if self.pvalue == 0 else self.pvalue, self._fdr()

    def _reasons(self) -> dict[str, Array]:
        reasons = super()._reasons()
        return (
            reasons
            if self._allowed is None
            else {"dropped by the selector": ~self._allowed, **reasons}
        )


def _require_rule(inner: Any) -> None:
    name = type(inner).__name__
    if isinstance(inner, Wrapping) or not isinstance(inner, Ranker | Search):
        raise ValueError(
            f"Probe cannot tell how {name} would treat a probe; give it one of featsel's plain "
            "selectors, such as FTest, or use Stability"
        )
    if inner._finds_own_size:
        raise ValueError(
            f"{name} finds its own size and ranks no other column, so probes give it no "
            "p-values; use it alone, or in Stability"
        )


def _shuffled(target: Any, rows: Array) -> Any:
    if isinstance(target, Labels):
        return replace(target, class_of=target.class_of[rows])
    return replace(target, values=target.values[rows])


def _beside(source: Data, rows: Array, data: Data) -> Data:
    """The probes come first, so that they win ties."""
    values = join_columns([source.by_rows().values[rows], data.values], data.is_sparse, data.job)
    return data.with_columns(values, np.r_[source.nominal, data.nominal])


def _score_beside_probes(
    inner: Ranker, data: Data, target: Any, varied: Array, rounds: Iterator[Any]
) -> tuple[Array, Array]:
    """Each column's mean score, and the probes of all rounds at or above it."""
    source, total, probes = data.take_columns(varied), np.zeros(data.columns), []
    for rows, part in rounds:
        scores = inner._learn(_beside(source, rows, data), target)[0]
        total += scores[len(varied) :]
        probes.append(scores[: len(varied)][part].copy())
    return total / len(probes), _count_above(total / len(probes), iter(probes))


def _count_above(scores: Array, probes: Iterator[Array]) -> Array:
    order, counts = np.argsort(scores), np.zeros(len(scores), int)
    # A probe that differs by rounding alone is a tie.
    bars = tie_floor(scores[order], RUN)
    for batch in probes:
        counts += len(batch) - np.sort(batch).searchsorted(bars)
    above = np.empty_like(counts)
    above[order] = counts
    return above
