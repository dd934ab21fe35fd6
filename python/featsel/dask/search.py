"""The forward search over stripes: each proposes its best, and the winner goes to all."""

from collections.abc import Callable

import numpy as np
from dask.delayed import Delayed

from featsel import _featsel
from featsel.dask.grid import Grid, computed, task
from featsel.runtime.threads import Job
from featsel.runtime.types import Array


def drive(
    grid: Grid,
    job: Job,
    plan: tuple[list[int], int],
    scores: list[Delayed],
    accept: Callable[[int, int], list[Delayed] | None],
) -> tuple[list[int], list[float]]:
    """The picks and their scores.

    `scores` has each stripe's, with -inf for a column that cannot be picked. `accept` takes a
    stripe and a column of it, and gives the next scores, or None to stop.
    """
    (keep, size), starts = plan, np.array([stripe.start for stripe in grid.stripes])
    picks: list[int] = []
    gains: list[float] = []
    while len(picks) < size:
        if len(picks) < len(keep):
            column = keep[len(picks)]
            stripe = int(starts.searchsorted(column, "right")) - 1
            (gain,) = computed([scores[stripe][column - starts[stripe]]])
        else:
            columns, values = np.hstack(
                computed([*map(task, [_finalists] * len(scores), scores, starts)])
            )
            if not len(columns):
                break
            winner = np.argmax(values >= _featsel.tie_floor(values.max()))
            column, gain = int(columns[winner]), values[winner]
            stripe = int(starts.searchsorted(column, "right")) - 1
        picks.append(column)
        gains.append(float(gain) if np.isfinite(gain) else 0.0)
        job.report("selecting", len(picks), size)
        if len(picks) < size:
            if (following := accept(stripe, column - int(starts[stripe]))) is None:
                size = len(keep)
            scores = following or scores
    return picks, gains


def _finalists(scores: Array, start: int) -> Array:
    """The columns that could win a tie, which goes to the lowest, above their scores."""
    near = np.flatnonzero((scores >= _featsel.tie_floor(scores.max())) & (scores > -np.inf))
    near = near[np.diff(np.maximum.accumulate(scores[near]), prepend=-np.inf) > 0]
    return np.array([near + start, scores[near]])
