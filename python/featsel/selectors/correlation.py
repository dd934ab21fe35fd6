"""Correlation with a numeric target, from the same summary that serves classes.

With y scaled to u in [0, 1], each row belongs to a "high" group with weight u and to a "low"
group with weight 1 - u. The gap between the groups' means is the covariance, up to a factor.
"""

from dataclasses import replace

import numpy as np

from featsel import _featsel
from featsel.base.data import Data
from featsel.base.summary import Summary, summarize
from featsel.base.target import Numbers, one_row
from featsel.base.types import Array


def soft_classes(target: Numbers) -> "_featsel.Grouping":
    """The low group and the high one."""
    u = target.in_unit_range()
    return np.zeros(len(u), np.uint32), 1, (target.weights * [1 - u, u]).ravel()


def correlate(data: Data, target: Numbers, grouping: "_featsel.Grouping") -> tuple[Summary, Array]:
    """The summary of the `soft_classes`, and each column's squared correlation."""
    u, weights = target.in_unit_range(), target.weights
    summary = replace(summarize(data, grouping), one_row=one_row(weights))
    low, high = summary.groups()
    rows = low.count + high.count
    with np.errstate(divide="ignore", invalid="ignore"):
        if summary.has_gaps:
            raw = summarize(data, (grouping[0], 1, weights * u**2)).total().count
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
