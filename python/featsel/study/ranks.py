"""Tests on the ranks of methods over data sets (Demšar, 2006)."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import special, stats

from featsel.runtime.parameters import FRACTION, require, whole
from featsel.runtime.types import Array
from featsel.stored import reopen, stable_name
from featsel.study.comparison import Results


class Friedman(NamedTuple):
    """The outcome of `friedman`.

    `ranks` holds each method's mean rank, where 1 is the best. `statistic` and `pvalue` are
    Friedman's (1937), without a correction for ties; `f_statistic` and `f_pvalue` are Iman and
    Davenport's (1980), which are less conservative.
    """

    names: list[str]
    ranks: Array
    n_datasets: int
    statistic: float
    pvalue: float
    f_statistic: float
    f_pvalue: float

    def critical_difference(self, alpha: float = 0.05) -> float:
        return critical_difference(len(self.names), self.n_datasets, alpha)

    def nemenyi(self) -> Array:
        """Methods x methods: the p-value of each pair's difference, allowing for all pairs."""
        count = len(self.names)
        gaps = np.abs(self.ranks[:, None] - self.ranks) / _unit(count, self.n_datasets)
        return stats.studentized_range.sf(gaps, count, np.inf)

    def __reduce__(self) -> tuple[Any, ...]:
        return reopen, (stable_name(Friedman), *self)


def friedman(
    scores: Any,
    names: Sequence[str] | None = None,
    *,
    by: str = "selector",
    greater_is_better: bool = True,
) -> Friedman:
    """Tests whether methods differ in their ranks over data sets.

    Parameters
    ----------
    scores : Results, frame or array
        Data sets x methods. `Results` are averaged over their other fields.
    names : list of str, optional
        Of the methods, where `scores` has none.
    by : str, default="selector"
        The field of `Results` that holds the methods.
    greater_is_better : bool, default=True
        False for errors.

    Examples
    --------
    >>> from featsel.study import friedman
    >>> test = friedman([[0.9, 0.8, 0.7], [0.8, 0.7, 0.6], [0.9, 0.5, 0.6], [0.7, 0.6, 0.5]])
    >>> test.ranks, round(test.pvalue, 3)
    (array([1.  , 2.25, 2.75]), 0.039)
    """
    own_names = getattr(scores, "columns", None)
    if isinstance(scores, Results):
        _, own_names, scores = scores.means("dataset", by)
    table = np.asarray(scores, np.float64)
    if table.ndim != 2 or min(table.shape) < 2:
        raise ValueError(f"the test needs two data sets and two methods or more, not {table.shape}")
    if np.isnan(table).any():
        row, column = np.argwhere(np.isnan(table))[0]
        raise ValueError(f"method {column} has no score on data set {row}")
    sets, count = table.shape
    labels = next(own for own in (names, own_names, range(count)) if own is not None)
    if len(labels) != count:
        raise ValueError(f"there are {count} methods, but {len(labels)} names")
    # Means of the same scores in another order must tie.
    table = (table / np.abs(table).max(axis=1, keepdims=True).clip(1e-300)).round(12)
    ranks = stats.rankdata(-table if greater_is_better else table, axis=1).mean(axis=0)
    statistic = 12 * sets / (count * (count + 1)) * float(np.sum((ranks - (count + 1) / 2) ** 2))
    rest = sets * (count - 1) - statistic
    f = (sets - 1) * statistic / rest if rest > 1e-9 else np.inf
    pvalue, f_pvalue = (
        special.chdtrc(count - 1, statistic),
        special.fdtrc(count - 1, (count - 1) * (sets - 1), f),
    )
    return Friedman(
        list(map(str, labels)), ranks, sets, statistic, float(pvalue), f, float(f_pvalue)
    )


def critical_difference(n_methods: int, n_datasets: int, alpha: float = 0.05) -> float:
    """How far apart two mean ranks must be to differ, by Nemenyi's test.

    Examples
    --------
    >>> from featsel.study import critical_difference
    >>> round(critical_difference(10, 10, alpha=0.1), 2)
    3.95
    """
    if not (whole(2).accepts(n_methods) and whole(1).accepts(n_datasets)):
        raise ValueError(
            f"expected counts of methods and data sets, not {n_methods!r} and {n_datasets!r}"
        )
    require(FRACTION, alpha=alpha)
    return float(
        stats.studentized_range.isf(alpha, n_methods, np.inf) * _unit(n_methods, n_datasets)
    )


def _unit(methods: int, datasets: int) -> float:
    return float(np.sqrt(methods * (methods + 1) / (12 * datasets)))
