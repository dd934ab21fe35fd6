"""Correlation with a numeric target, from the same summary that serves classes.

The gap between the means of a `Tally`'s two soft groups is the covariance, up to a factor.
"""

import numpy as np

from featsel.numerics.summary import Summary
from featsel.numerics.tally import Tally
from featsel.runtime.types import Array


def squared_correlations(tally: Tally) -> Array:
    summary, (low, high) = tally.summary, tally.summary.counts()
    rows = low + high
    with np.errstate(divide="ignore", invalid="ignore"):
        # y may be constant where a column is observed.
        squares = np.where(tally.squares > 1e-12 * high**2 / rows, tally.squares, np.inf)
        explained = summary.map(lambda part: covariance(part) ** 2 / part.total().squares) / squares
    # A line through two points fits whatever they are.
    explained = np.fmax(0, explained * (rows > 2.5 * summary.one_row))
    return np.where(explained > 1 - 1e-14, 1, explained)


def covariance(summary: Summary) -> Array:
    """The sum of products of the deviations of x and u."""
    low, high = summary.groups()
    return (high.mean - low.mean) * (low.count * high.count / (low.count + high.count))
