"""Selectors that pick columns one after another."""

from typing import ClassVar

import numpy as np
from sklearn.utils.validation import check_is_fitted

from featsel import _featsel
from featsel.base.selector import DEFAULT_K, Selector
from featsel.numerics.ties import order_by
from featsel.problem.columns import column_mask
from featsel.problem.data import Data
from featsel.runtime.records import Plan
from featsel.runtime.types import Array


class Search(Selector):
    """`_learn` passes `_plan` to its search, and the result to `_record`."""

    _ranks_all: ClassVar[bool] = False
    # Whether columns that the search had no use for make up a shortfall.
    _fills_up: ClassVar[bool] = True

    @property
    def order_(self) -> Array:
        """The picks, in order. `gains_` holds what the search made of each."""
        check_is_fitted(self)
        return self._order

    def _size(self, columns: int, kept: int) -> int:
        size = self._cap(columns)
        if size is None:
            size = columns if self._finds_own_size else min(DEFAULT_K, columns)
        return max(size, kept)

    def _plan(self, data: Data) -> Plan:
        """The columns to start from, and how many to end with."""
        keep = column_mask(self.keep, "keep", data.columns, data.names).nonzero()[0].tolist()
        return Plan(
            keep, self._size(data.columns, len(keep)) if self._stops_at_k() else data.columns
        )

    def _stops_at_k(self) -> bool:
        return not (self._finds_own_size or self._ranks_all)

    def _record(self, data: Data, picks: "_featsel.Picks", constant: Array) -> None:
        keep, size = self._plan(data)
        order, gains = picks["order"], picks["gains"]
        if len(order) < size and self._fills_up and not self._finds_own_size:
            is_left = np.ones(data.columns, bool)
            is_left[data.identifiers] = self._cap(data.columns) == data.columns
            is_left[order] = False
            rest = np.r_[np.flatnonzero(is_left & ~constant), np.flatnonzero(is_left & constant)]
            order = np.r_[order, rest[: size - len(order)]]
        self._order, self.gains_ = order, np.pad(np.array(gains), (0, len(order) - len(gains)))
        self._searched = keep, size

    def _choose(self) -> Array:
        (keep, searched), count = self._searched, self.n_features_in_
        if self._kept().nonzero()[0].tolist() != keep:
            raise ValueError(f"{type(self).__name__} searched with another keep; fit it again")
        if (size := self._size(count, len(keep))) > searched:
            raise ValueError(
                f"{type(self).__name__} picked {searched} columns, and k={self.k!r} asks for "
                f"{size}; fit it again"
            )
        mask = np.full(count, self._cap(count) == count and not self._finds_own_size)
        mask[self.order_[:size]] = True
        return mask

    def _full_order(self) -> Array:
        rest = np.setdiff1d(order_by(self._keys(self.scores_)), self.order_, assume_unique=True)
        return np.r_[self.order_, rest]

    def _evidence(self) -> dict[str, Array]:
        gains = np.full(self.n_features_in_, np.nan)
        gains[self.order_] = self.gains_
        return {"gain": gains}

    def _reasons(self) -> dict[str, Array]:
        others = np.delete(np.arange(self.n_features_in_), self.order_)
        return {"not picked by the search": others}
