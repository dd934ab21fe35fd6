"""Selectors that score every column and keep the best."""

from abc import abstractmethod
from collections.abc import Hashable
from typing import Annotated

import numpy as np

from featsel.base.selector import DEFAULT_K, Selector
from featsel.numerics.ties import best_of, exceeds, order_by
from featsel.runtime.parameters import Share, estimator, real
from featsel.runtime.types import Array


@estimator
class Ranker(Selector):
    """A selector that scores every column, and keeps the best.

    Parameters
    ----------
    min_score
        Keep only columns that score strictly above this.
    """

    min_score: Annotated[float, real()] | None = None

    @property
    def order_(self) -> Array:
        """Column indices, best first."""
        return self._memo("order", lambda: order_by(self._keys(self._merit())), self._cut())

    def _full_order(self) -> Array:
        return self.order_

    def _merit(self) -> Array:
        """What the columns are ordered by."""
        return self.scores_

    def _choose(self) -> Array:
        return self._best(self._merit())

    def _best(self, merit: Array) -> Array:
        """The kept columns, and the best of the others that `k` and the limits allow."""
        kept, limits, keys = self._kept(), self._reasons(), self._keys(merit)
        size = self._cap(len(keys))
        if size != len(keys):
            keys[self._identifiers] = -np.inf
        if size is None:
            size = len(keys) if limits else DEFAULT_K
        for columns in [kept, *limits.values()]:
            keys[columns] = -np.inf
        room, eligible = size - np.count_nonzero(kept), keys > -np.inf
        if room >= np.count_nonzero(eligible):
            return kept | eligible
        kept[best_of(keys, max(int(room), 0))] = True
        return kept

    def _reasons(self) -> dict[str, Array]:
        if self.min_score is None:
            return {}
        return {"score not above min_score": ~exceeds(self.scores_, self.min_score)}

    def _cut(self) -> Hashable:
        return super()._cut(), self.min_score


@estimator
class Tested(Ranker):
    """A ranker whose scores come with p-values.

    Parameters
    ----------
    pvalue
        Keep only columns whose p-value is at most this.
    fdr
        The false discovery rate to hold, by Benjamini and Hochberg's (1995) rule.
    """

    pvalue: Share | None = None
    fdr: Share | None = None

    @abstractmethod
    def _pvalues(self) -> Array: ...

    @property
    def pvalues_(self) -> Array:
        """Each column's p-value against being unrelated to y."""
        return self._memo("pvalues", self._pvalues)

    @property
    def qvalues_(self) -> Array:
        """The least `fdr` at which each column is kept."""
        return self._memo("qvalues", self._qvalues)

    def _qvalues(self) -> Array:
        return benjamini_hochberg(self.pvalues_)

    def _evidence(self) -> dict[str, Array]:
        return {"pvalue": self.pvalues_, "qvalue": self.qvalues_}

    def _reasons(self) -> dict[str, Array]:
        reasons, (pvalue, fdr) = super()._reasons(), self._limits()
        if fdr is not None:
            reasons["q-value above fdr"] = exceeds(self.qvalues_, fdr)
        if pvalue is not None:
            reasons["p-value above pvalue"] = exceeds(self.pvalues_, pvalue)
        return reasons

    def _limits(self) -> tuple[float | None, float | None]:
        return self.pvalue, self.fdr

    def _cut(self) -> Hashable:
        return super()._cut(), self.pvalue, self.fdr


def benjamini_hochberg(pvalues: Array) -> Array:
    worst_first, count = np.argsort(-pvalues), len(pvalues)
    qvalues = np.empty(count)
    rates = pvalues[worst_first] * (count / np.arange(count, 0, -1))
    qvalues[worst_first] = np.minimum.accumulate(rates)
    return qvalues
