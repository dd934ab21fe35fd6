"""Selectors that pick columns one after another."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from featsel import _featsel
from featsel.base.cut import DEFAULT_K, Cut
from featsel.base.result import Result
from featsel.base.selector import Selector, learn, result_of
from featsel.base.textbook import Joint
from featsel.numerics.copies import Copies
from featsel.numerics.ties import order_by
from featsel.problem.problem import Problem
from featsel.runtime.parameters import estimator
from featsel.runtime.records import Plan
from featsel.runtime.threads import Job
from featsel.runtime.types import Array


@dataclass(frozen=True, kw_only=True, eq=False)
class SearchPath(Result):
    # The picks in order, and what the search made of each.
    picks: Array
    gains: Array
    # The columns that it started from, and how many it was asked for.
    keep: list[int]
    searched: int
    finds_own_size: bool
    stops_at_k: bool = True
    # Whether columns that the search had no use for make up a shortfall.
    fills_up: bool = True

    def ruled_out(self, cut: Cut) -> dict[str, Array]:
        return {"not picked by the search": np.delete(np.arange(self.count), self.picks)}

    def evidence(self) -> dict[str, Array]:
        gains = np.full(self.count, np.nan)
        gains[self.picks] = self.gains
        return {"gain": gains}

    def widened(self, sources: Array, copies: Copies, cut: Cut) -> Self:
        wide = super().widened(sources, copies, cut)
        columns = np.flatnonzero(~wide.mask_of(copies.columns))
        # Only constants and identifiers, which fill a shortfall, come after the copies.
        is_real = ~self.mask_of(self.useless)[self.picks] | np.isin(self.picks, self.keep)
        asked = _size(cut, wide.count, self.finds_own_size)
        searched = asked if self.stops_at_k else wide.count
        path = replace(wide, picks=columns[self.picks[is_real]], gains=self.gains[is_real])
        return replace(path, keep=list(cut.keep), searched=searched).filled(cut)

    def filled(self, cut: Cut) -> Self:
        """With as many picks as were asked for, if it `fills_up`."""
        picks, shortfall = self.picks, self.searched - len(self.picks)
        if shortfall > 0 and self.fills_up and not self.finds_own_size:
            is_left = np.ones(self.count, bool)
            is_left[self.identifiers] = cut.size == self.count
            is_left[picks] = False
            lateness = self.mask_of(self.copies) + 2 * self.mask_of(self.constant)
            rest = np.flatnonzero(is_left)
            picks = np.r_[picks, rest[np.argsort(lateness[rest], kind="stable")[:shortfall]]]
        gains = np.pad(self.gains, (0, len(picks) - len(self.gains)))
        return replace(
            self, picks=picks, gains=gains, attributes=self.attributes | {"gains_": gains}
        )

    def _order(self, cut: Cut) -> Array:
        rest = np.setdiff1d(order_by(self._keys(self.scores)), self.picks, assume_unique=True)
        return np.r_[self.picks, rest]

    def _select(self, cut: Cut) -> Array:
        if list(cut.keep) != self.keep:
            raise ValueError(f"{self.owner} searched with another keep; fit it again")
        if (size := _size(cut, self.count, self.finds_own_size)) > self.searched:
            raise ValueError(
                f"{self.owner} picked {self.searched} columns, and k asks for {size}; fit it again"
            )
        mask = np.full(self.count, cut.size == self.count and not self.finds_own_size)
        mask[self.picks[:size]] = True
        return mask


@estimator
class Search(Joint, Selector):
    """Its `_learn` gives `plan_of` to a search, and the picks to `path_of`."""

    @property
    def order_(self) -> Array:
        """The picks, in order. `gains_` holds what the search made of each."""
        return result_of(self).picks


def plan_of(selector: Selector, problem: Problem) -> Plan:
    count, capabilities = problem.data.columns, selector.capabilities
    if not capabilities.stops_at_k:
        return Plan(problem.keep, count)
    cut = Cut.of(selector, count, problem.keep)
    return Plan(problem.keep, _size(cut, count, capabilities.finds_own_size))


def path_of(
    selector: Selector,
    problem: Problem,
    picks: "_featsel.Picks",
    scores: Array,
    constant: Array,
    *,
    fills_up: bool = True,
    **attributes: Any,
) -> SearchPath:
    """`attributes` are shown by the fitted selector."""
    (keep, size), own = plan_of(selector, problem), selector.capabilities
    path = SearchPath.of(
        problem,
        scores,
        constant,
        picks=picks["order"],
        gains=picks["gains"],
        keep=keep,
        searched=size,
        finds_own_size=own.finds_own_size,
        stops_at_k=own.stops_at_k,
        fills_up=fills_up,
        attributes=attributes,
    )
    return path.filled(Cut.of(selector, path.count))


def search_on(search: Search, problem: Problem, job: Job) -> SearchPath:
    path = learn(search, problem, job)
    assert isinstance(path, SearchPath)
    return path


def _size(cut: Cut, columns: int, finds_own_size: bool) -> int:
    usual = columns if finds_own_size else min(DEFAULT_K, columns)
    return max(usual if cut.size is None else cut.size, len(cut.keep))
