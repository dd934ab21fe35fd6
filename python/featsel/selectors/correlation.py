"""Correlation with a numeric target, from the same summary that serves classes.

With y scaled to u in [0, 1], each row belongs to a "high" group with weight u and to a "low"
group with weight 1 - u. The gap between the groups' means is the covariance, up to a factor.
"""

from dataclasses import replace

import numpy as np

from featsel.base.data import Data
from featsel.base.summary import Summary, summarize
from featsel.base.target import Numbers, one_row
from featsel.base.types import Array


def correlate(data: Data, target: Numbers) -> tuple[Summary, Array]:
    """The summary of the low and high groups, and each column's squared correlation."""
    u, weights, one_class = target.in_unit_range(), target.weights, np.zeros(data.rows, np.uint32)
    summary = summarize(data, (one_class, 1, np.concatenate([weights * (1 - u), weights * u])))
    summary = replace(summary, one_row=one_row(weights))
    low, high = summary.groups()
    rows = low.count + high.count
    with np.errstate(divide="ignore", invalid="ignore"):
        if summary.has_gaps:
            raw = summarize(data, (one_class, 1, weights * u**2)).total().count
            squares = raw - high.count**2 / rows
            squares[squares < 1e-12 * raw] = np.inf
        else:
            squares = np.sum(weights * (u - high.count / rows) ** 2)
        explained = summary.map(lambda part: covariance(part) ** 2 / part.total().squares) / squares
    # A line through two points fits whatever they are.
    explained = np.fmax(0, explained * (rows > 2.5 * summary.one_row))
    return summary, np.where(explained > 1 - 1e-14, 1, explained)


def covariance(summary: Summary) -> Array:
    """The sum of products of the deviations of x and u."""
    low, high = summary.groups()
    return (high.mean - low.mean) * (low.count * high.count / (low.count + high.count))
