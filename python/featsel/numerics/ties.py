"""Ordering by score, so that rounding cannot decide between equal columns."""

import numpy as np

from featsel.runtime.types import Array

TIE = 1e-12


def order_by(scores: Array) -> Array:
    """Indices, best first. Scores equal to 12 digits are ties, which go to the lower index."""
    order = np.argsort(-scores)
    ranked = scores[order]
    tied = ranked[1:] >= ranked[:-1] * (1 - TIE * np.sign(ranked[:-1]))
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
    # The margin holds any run of ties that crosses the cut.
    near = np.flatnonzero(scores >= last * (1 - 1e3 * TIE * np.sign(last)))
    return near[order_by(scores[near])[:count]]
