"""Selectors that score every column and keep the best."""

from abc import abstractmethod
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Annotated, Self

import numpy as np
from scipy import stats

from featsel.base.cut import DEFAULT_K, Cut
from featsel.base.result import Result
from featsel.base.selector import Selector, result_of
from featsel.numerics.copies import Copies
from featsel.numerics.ties import best_of, exceeds, order_by, tie_floor
from featsel.runtime.parameters import Share, estimator, real
from featsel.runtime.types import Array


@dataclass(frozen=True, kw_only=True, eq=False)
class Ranking(Result):
    # What the columns are ordered by, if not their scores.
    merit: Array | None = None
    # By reason, the columns that the method itself sets aside.
    excluded: dict[str, Array] = field(default_factory=dict)

    def ruled_out(self, cut: Cut) -> dict[str, Array]:
        reasons = dict(self.excluded)
        if cut.min_score is not None:
            reasons["score not above min_score"] = ~exceeds(self.scores, cut.min_score)
        if cut.threshold is not None:
            reasons["chosen too rarely"] = self.scores < tie_floor(cut.threshold)
        return reasons

    def widened(self, sources: Array, copies: Copies, cut: Cut) -> Self:
        """A copy has no part in a model, and so no score and no coefficient."""
        wide, attributes = super().widened(sources, copies, cut), dict(self.attributes)
        wide.scores[copies.columns] = 0
        if "coef_" in attributes:
            attributes["coef_"] = attributes["coef_"][:, sources] * ~wide.mask_of(copies.columns)
        merit = None if self.merit is None else self.merit[sources]
        return replace(wide, merit=merit, attributes=attributes)

    def _merit(self, cut: Cut) -> Array:
        return self.scores if self.merit is None else self.merit

    def _order(self, cut: Cut) -> Array:
        return order_by(self._keys(self._merit(cut)))

    def _select(self, cut: Cut) -> Array:
        return self._best(self._merit(cut), cut)

    def _best(self, merit: Array, cut: Cut) -> Array:
        """The kept columns, and the best of the others that the cut allows."""
        kept, limits, keys = self.mask_of(cut.keep), self.ruled_out(cut), self._keys(merit)
        size = cut.size
        if size != self.count:
            keys[self.identifiers] = -np.inf
        if size is None:
            size = self.count if limits else DEFAULT_K
        for columns in [kept, *limits.values()]:
            keys[columns] = -np.inf
        room, eligible = size - len(cut.keep), keys > -np.inf
        if room >= np.count_nonzero(eligible):
            return kept | eligible
        kept[best_of(keys, max(room, 0))] = True
        return kept


@dataclass(frozen=True, kw_only=True, eq=False)
class TestedRanking(Ranking):
    """P-values can cost more than the scores, so they are computed on demand."""

    @abstractmethod
    def _pvalues(self) -> Array: ...

    @cached_property
    def pvalues(self) -> Array:
        return self._pvalues()

    @cached_property
    def qvalues(self) -> Array:
        return benjamini_hochberg(self.pvalues)

    def evidence(self) -> dict[str, Array]:
        return {"pvalue": self.pvalues, "qvalue": self.qvalues}

    def ruled_out(self, cut: Cut) -> dict[str, Array]:
        return super().ruled_out(cut) | self.insignificant(cut)

    def insignificant(self, cut: Cut) -> dict[str, Array]:
        reasons = {}
        if cut.fdr is not None:
            reasons["q-value above fdr"] = exceeds(self.qvalues, cut.fdr)
        if cut.pvalue is not None:
            reasons["p-value above pvalue"] = exceeds(self.pvalues, cut.pvalue)
        return reasons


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
        return result_of(self).order(self._cut())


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

    @property
    def pvalues_(self) -> Array:
        """Each column's p-value against being unrelated to y."""
        return result_of(self).pvalues

    @property
    def qvalues_(self) -> Array:
        """The least `fdr` at which each column is kept."""
        return result_of(self).qvalues


def benjamini_hochberg(pvalues: Array) -> Array:
    """The q-values. Where the p-values are NaN, as under fractional weights, so are they."""
    return pvalues if np.isnan(pvalues).any() else stats.false_discovery_control(pvalues)
