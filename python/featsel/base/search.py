"""Selectors that pick columns one after another."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from featsel import _featsel
from featsel.base.cut import DEFAULT_K, Cut, count_of
from featsel.base.result import Result
from featsel.base.selector import Selector, learn, result_of
from featsel.base.textbook import Corrected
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

    def ruled_out(self, cut: Cut) -> dict[str, Array]:
        return {"not picked by the search": np.delete(np.arange(self.count), self.picks)}

    def evidence(self) -> dict[str, Array]:
        gains = np.full(self.count, np.nan)
        gains[self.picks] = self.gains
        return {"gain": gains}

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
class Search(Corrected, Selector):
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
    """If it `fills_up`, columns that the search had no use for make up a shortfall."""
    (keep, size), data = plan_of(selector, problem), problem.data
    order, finds_own_size = picks["order"], selector.capabilities.finds_own_size
    if len(order) < size and fills_up and not finds_own_size:
        is_left = np.ones(data.columns, bool)
        is_left[data.identifiers] = count_of(selector.k, data.columns) == data.columns
        is_left[order] = False
        rest = np.r_[np.flatnonzero(is_left & ~constant), np.flatnonzero(is_left & constant)]
        order = np.r_[order, rest[: size - len(order)]]
    gains = np.pad(picks["gains"], (0, len(order) - len(picks["gains"])))
    return SearchPath.of(
        problem,
        scores,
        constant,
        picks=order,
        gains=gains,
        keep=keep,
        searched=size,
        finds_own_size=finds_own_size,
        attributes={"gains_": gains, **attributes},
    )


def picks_of(search: Search, problem: Problem, job: Job) -> Array:
    path = learn(search, problem, job)
    assert isinstance(path, SearchPath)
    return path.picks


def _size(cut: Cut, columns: int, finds_own_size: bool) -> int:
    usual = columns if finds_own_size else min(DEFAULT_K, columns)
    return max(usual if cut.size is None else cut.size, len(cut.keep))
