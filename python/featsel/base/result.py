"""What a selector has learned, and the selection and the report that a cut makes of it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from featsel.base.cut import Cut
from featsel.base.report import Report
from featsel.numerics.copies import Copies
from featsel.problem.problem import Problem
from featsel.runtime.types import Array
from featsel.stored import Stored

LAST = -np.finfo(np.float64).max


@dataclass(frozen=True, kw_only=True, eq=False)
class Result(Stored, ABC):
    # The selector's name, and how y was read.
    owner: str
    task: str | None
    scores: Array
    # The indices of the constant columns, and of the nominal ones in which no value repeats.
    constant: Array
    identifiers: Array
    # The columns that were left out as copies, and the column that each repeats.
    copies: Array = field(default_factory=lambda: np.empty(0, np.intp))
    originals: Array = field(default_factory=lambda: np.empty(0, np.intp))
    # What the fitted selector shows beside `scores_`, such as `coef_`.
    attributes: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, problem: Problem, scores: Array, constant: Array, **fields: Any) -> Self:
        """`constant` is a mask. It takes over `scores`, and sets those of useless columns to 0."""
        data, constant = problem.data, constant.nonzero()[0]
        scores[constant] = scores[data.identifiers] = 0
        fields |= {"owner": data.owner, "task": problem.target.task}
        return cls(scores=scores, constant=constant, identifiers=data.identifiers, **fields)

    @abstractmethod
    def _select(self, cut: Cut) -> Array: ...

    @abstractmethod
    def _order(self, cut: Cut) -> Array: ...

    @abstractmethod
    def ruled_out(self, cut: Cut) -> dict[str, Array]:
        """By reason, the columns that something other than `k` sets aside. Later reasons win."""

    def widened(self, sources: Array, copies: Copies, cut: Cut) -> Self:
        """Turns a result without the copies into one on all columns.

        `sources` holds each column's place in this result, or for a copy its original's.
        """
        return replace(
            self,
            scores=self.scores[sources],
            constant=np.flatnonzero(self.mask_of(self.constant)[sources]),
            identifiers=np.flatnonzero(self.mask_of(self.identifiers)[sources]),
            copies=copies.columns,
            originals=copies.originals,
        )

    def evidence(self) -> dict[str, Array]:
        """Further columns of the report."""
        return {}

    @property
    def count(self) -> int:
        return len(self.scores)

    @property
    def useless(self) -> Array:
        return np.r_[self.constant, self.identifiers]

    def mask_of(self, columns: Array | Sequence[int]) -> Array:
        mask = np.zeros(self.count, bool)
        mask[np.asarray(columns, np.intp)] = True
        return mask

    def selected(self, cut: Cut) -> Array:
        """The mask of the selected columns."""
        return self._memo("selected", self._select, cut).copy()

    def order(self, cut: Cut) -> Array:
        """Every column, best first."""
        return self._memo("order", self._order, cut)

    def ranks(self, cut: Cut) -> Array:
        """Each column's rank, from 1."""
        return self._memo("ranks", self._ranks, cut)

    def report(self, cut: Cut, names: Array | None) -> Report:
        selected = self.selected(cut)
        reasons = np.full(self.count, "not among the best k", dtype=object)
        for reason, columns in self.ruled_out(cut).items():
            reasons[columns] = reason
        if names is None:
            names = np.array([f"x{i}" for i in range(self.count)], object)
        reasons[self.copies] = [f"copy of {name}" for name in names[self.originals]]
        reasons[self.constant] = "constant"
        reasons[self.identifiers] = "identifier: every value is distinct"
        reasons[selected] = ""
        table = {
            "name": names,
            "selected": selected,
            "rank": self.ranks(cut),
            "score": self.scores,
            **self.evidence(),
            "reason": reasons,
        }
        title = f"{self.owner} keeps {selected.sum():,} of {self.count:,} columns"
        title += f" for {self.task}" if self.task else ""
        return Report(title, {name: values.copy() for name, values in table.items()})

    def _ranks(self, cut: Cut) -> Array:
        ranks = np.empty(self.count, np.intp)
        ranks[self.order(cut)] = np.arange(1, self.count + 1)
        return ranks

    def _keys(self, merit: Array) -> Array:
        """What to sort by, so that copies, then identifiers and then constants come last."""
        keys = merit.copy()
        keys[self.copies] = LAST / 8
        keys[self.constant], keys[self.identifiers] = LAST / 2, LAST / 4
        return keys

    @cached_property
    def _memos(self) -> dict[str, tuple[Cut, Array]]:
        return {}

    def _memo(self, name: str, compute: Callable[[Cut], Array], cut: Cut) -> Array:
        """Computes on demand, and again when the cut changes."""
        memo = self._memos.get(name)
        if memo is None or memo[0] != cut:
            memo = self._memos[name] = cut, compute(cut)
        return memo[1]
