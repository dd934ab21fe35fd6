"""A forward search over stripes of columns: each proposes its best, and the winner goes to all."""

from abc import ABC, abstractmethod

import numpy as np
from dask.delayed import Delayed

from featsel import _featsel
from featsel.dask.grid import Grid
from featsel.dask.tasks import computed, task
from featsel.runtime.types import Array


class StripedSearch(ABC):
    """A searcher for the core's driver. A subclass says how a pick changes the scores."""

    def __init__(self, grid: Grid, scores: list[Delayed]) -> None:
        """`scores` holds each stripe's, with -inf for a column that cannot be picked."""
        self.starts, self.scores = np.array([stripe.start for stripe in grid.stripes]), scores
        # The workers hear of a pick only when the next is wanted, so the last costs nothing.
        self._untold: tuple[int, int] | None = None
        self._proposed: dict[int, float] = {}

    @abstractmethod
    def scores_after(self, stripe: int, column: int) -> list[Delayed]:
        """The scores once a stripe's `column` is picked."""

    def contenders(self) -> list[Delayed]:
        """The scores, with -inf too for the columns that must wait for a later pick."""
        return self.scores

    def propose(self) -> int | None:
        self._catch_up()
        stripes = zip(self.contenders(), self.starts, strict=True)
        finalists = [task(_finalists, *pair) for pair in stripes]
        columns, scores = np.hstack(computed(finalists))
        if not len(columns):
            return None
        winner = np.argmax(scores >= _featsel.tie_floor(scores.max()))
        self._proposed = {int(columns[winner]): scores[winner]}
        return int(columns[winner])

    def accept(self, column: int) -> float:
        self._catch_up()
        stripe = int(self.starts.searchsorted(column, "right")) - 1
        self._untold = _, place = stripe, column - int(self.starts[stripe])
        if (gain := self._proposed.get(column)) is None:
            (gain,) = computed([self.scores[stripe][place]])
        return float(gain) if np.isfinite(gain) else 0.0

    def _catch_up(self) -> None:
        if self._untold:
            self.scores, self._untold = self.scores_after(*self._untold), None


def _finalists(scores: Array, start: int) -> Array:
    """Two rows: the columns that could win a tie, which goes to the lowest, and their scores."""
    near = np.flatnonzero((scores >= _featsel.tie_floor(scores.max())) & (scores > -np.inf))
    near = near[np.diff(np.maximum.accumulate(scores[near]), prepend=-np.inf) > 0]
    return np.array([near + start, scores[near]])
