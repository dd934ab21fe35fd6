"""P-values that hold on columns with few non-zeros.

The normal approximation behind t, F and chi-squared fails far out in the tail on such a
column. A guard gives it a p-value that is valid under permutation of y, and gives 0 to the
other columns. Two tests share the error rate: one of where the non-zeros fall, and, unless they
are all equal, a sub-Gaussian bound that also sees their values.
"""

import numpy as np
from scipy import special

from featsel import _featsel
from featsel.base.summary import Moments, Summary
from featsel.base.target import Numbers
from featsel.base.threads import Job
from featsel.base.types import Array
from featsel.selectors.correlation import covariance

# The approximation is trusted once this many non-zeros are expected in the rarest class.
ENOUGH = 200


def class_guard(job: Job, summary: Summary) -> Array:
    total, counts = summary.total(), summary.counts()
    rarest = np.where(counts > 0, counts, np.inf).min(axis=0) / total.count
    two_valued, events = _events(total, summary.origin)
    thin = events * rarest < ENOUGH
    if not thin.any():
        return np.zeros(1)
    groups = summary.groups()[len(counts) == 2 :]
    least = np.ones(1)
    for group in groups:
        tables = np.broadcast_arrays(
            total.count, total.nonzeros * thin, group.count, group.nonzeros
        )
        pattern = _featsel.exact_pvalues(job, np.stack(tables, axis=1).ravel())
        # The least variance that makes a coin sub-Gaussian (Kearns & Saul, 1998).
        share = group.count / total.count
        proxy = np.where(abs(share - 0.5) < 1e-6, 0.25, (share - 0.5) / special.logit(share))
        excess = group.count * (group.mean - total.mean)
        least = np.fmin(least, _combine(pattern, two_valued, excess, proxy, total))
    return np.minimum(len(groups) * least, 1) * thin


def histogram(target: Numbers) -> Array:
    """The target in the unit range, as up to 256 values and their shares of the rows."""
    u = target.in_unit_range()
    bins = (u * 255.99).astype(np.intp)
    masses, sums = np.bincount(bins, target.weights), np.bincount(bins, target.weights * u)
    masses, sums = masses[masses > 0], sums[masses > 0]
    return np.array([sums / masses, masses / masses.sum()])


class NumericGuard:
    """Chernoff bounds from the target's own distribution."""

    def __init__(self, histogram: Array, rows: float) -> None:
        values, masses = histogram
        values = values - values @ masses
        spread = np.sqrt(values**2 @ masses)
        skew, kurtosis = ((values / spread) ** power @ masses for power in (3, 4))
        heaviness = max(kurtosis - 3, 0)
        # The textbook test is exact for a normal y, so only a y that fails Jarque and Bera's
        # test needs a guard. The squared skew is what one over its share is to a rare class.
        normal = rows * (skew**2 / 6 + heaviness**2 / 24) < 6
        self.enough = 0 if normal else ENOUGH * (skew**2 + heaviness)
        steps = np.geomspace(0.01, 1000, 200) / spread
        self.tilts = np.concatenate([-steps[::-1], steps])
        self.cumulants = special.logsumexp(np.outer(self.tilts, values), b=masses, axis=1)
        self.proxy = (2 * self.cumulants / self.tilts**2).max()

    def __call__(self, summary: Summary) -> Array:
        total, high = summary.total(), summary.groups()[1]
        two_valued, events = _events(total, summary.origin)
        excess = high.nonzeros - total.nonzeros * high.count / total.count
        shift = np.where(events < total.nonzeros, -excess, excess) / events
        best = (np.diff(self.cumulants) / np.diff(self.tilts)).searchsorted(shift)
        pattern = 2 * np.exp(events * (self.cumulants[best] - self.tilts[best] * shift))
        pvalues = _combine(pattern, two_valued, covariance(summary), self.proxy, total)
        return np.fmin(pvalues, 1) * (events < self.enough)


def _events(total: Moments, origin: Array) -> tuple[Array, Array]:
    """Whether a column holds zero and one other value, and how many rare entries it has.

    A column that is neither two-valued nor mostly zero has infinitely many.
    """
    zeros, level = total.count - total.nonzeros, total.mean + origin
    two_valued = total.squares * (1 - 1e-9) <= level**2 * total.count * zeros / total.nonzeros
    rare = two_valued | (total.nonzeros < zeros)
    return two_valued, np.where(rare, np.minimum(total.nonzeros, zeros), np.inf)


def _combine(
    pattern: Array, two_valued: Array, excess: Array, proxy: Array, total: Moments
) -> Array:
    bound = 2 * np.exp(-(excess**2) / (2 * proxy * total.variance * total.count))
    return np.where(two_valued, pattern, 2 * np.fmin(pattern, bound))
