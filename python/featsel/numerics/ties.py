"""The rule for ties: scores that agree to 12 digits are equal, and the lower column wins."""

from collections.abc import Iterable

import numpy as np

from featsel._featsel import TIE
from featsel.runtime.types import Array

# How many ties in a row still count as one, where each is set against the first.
RUN = 1000


def tie_floor(scores: Array | float, run: int = 1) -> Array:
    """The least value that ties with each score."""
    return scores * (1 - run * TIE * np.sign(scores))


def exceeds(values: Array | float, bar: float) -> Array:
    """Whether each value is above the bar by more than rounding."""
    return values > -tie_floor(-bar)


def order_by(scores: Array) -> Array:
    """Indices, best first."""
    order = np.argsort(-scores)
    ranked = scores[order]
    tied = ranked[1:] >= tie_floor(ranked[:-1])
    if not tied.any():
        return order
    tier = np.concatenate([[0], np.cumsum(~tied)]) * len(scores)
    return np.sort(tier + order) - tier


def best_of(scores: Array, count: int) -> Array:
    """The first `count` of `order_by`, without sorting the rest."""
    if count == 0:
        return np.empty(0, np.intp)
    if count >= len(scores):
        return order_by(scores)
    last = np.partition(scores, -count)[-count]
    near = np.flatnonzero(scores >= tie_floor(last, RUN))
    return near[order_by(scores[near])[:count]]


def count_above(scores: Array, others: Iterable[Array]) -> Array:
    """For each score, how many values of all the `others` are above it or tie with it."""
    order, counts = np.argsort(scores), np.zeros(len(scores), int)
    bars = tie_floor(scores[order], RUN)
    for batch in others:
        counts += len(batch) - np.sort(batch).searchsorted(bars)
    above = np.empty_like(counts)
    above[order] = counts
    return above
