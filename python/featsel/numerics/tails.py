"""P-values that hold on columns which rarely leave their background value, such as zero.

The normal approximation behind t, F and chi-squared fails far out in the tail on such a
column. A guard gives it a p-value that holds under permutation of y, and gives 0 to the other
columns. Two tests share the error rate: one of where the events fall, and, unless they are all
equal, a sub-Gaussian bound that also sees their values. In the summaries that guards read,
`nonzeros` counts the events and the origin is measured from the background.
"""

from dataclasses import replace

import numpy as np
from scipy import special

from featsel import _featsel
from featsel.numerics.correlation import covariance
from featsel.numerics.summary import Moments, Summary, summarize
from featsel.numerics.tally import Tally
from featsel.problem.containers import as_dense
from featsel.problem.data import Data
from featsel.problem.target import Target
from featsel.runtime.memory import batches
from featsel.runtime.threads import Job
from featsel.runtime.types import Array

# The approximation is trusted once this many events are expected in the rarest class.
ENOUGH = 200
# Places in the table, as shares of its weight. A golden-ratio stride falls in with no period.
SAMPLE = np.arange(1, 32) * 0.618_033_988_749_895 % 1


def find_backgrounds(data: Data, weights: Array, summary: Summary) -> tuple[Array, Array]:
    """The columns whose background is not zero, as after standardising, and its values."""
    X, columns = data.values, np.arange(data.columns)
    if data.is_sparse:
        columns = np.flatnonzero(summary.map(lambda s: s.cells[:, :, 3].sum(0)) > weights.sum() / 3)
        if not len(columns):
            return columns, np.empty(0)
    ends = weights.cumsum()
    rows = ends.searchsorted(SAMPLE * ends[-1])
    sample = as_dense(X[rows][:, columns]) if data.is_sparse else X[rows[:12]]
    repeats = ((sample[:11] == sample[1:12]) & (sample[:11] != 0)).sum(axis=0) >= 2
    if not repeats.any():
        return columns[:0], np.empty(0)
    columns = columns[repeats]
    sample = sample[:, repeats] if data.is_sparse else X[np.ix_(rows, columns)]
    values = np.sort(sample, axis=0)[len(sample) // 2].astype(np.float64)
    common = (values != 0) & ((sample == values).mean(axis=0) > 0.4)
    return columns[common], values[common]


def recount_events(data: Data, target: Target, tally: Tally) -> None:
    """Those columns' `nonzeros` become the weight of the rows that differ from the background."""
    columns, values = tally.backgrounds
    for part in batches(len(columns), data.rows, 1 << 22):
        block = as_dense(data.values[:, columns[part]]) - values[part]
        events = summarize(replace(data, values=block), target.grouping).cells[:, :, 3]
        tally.summary.cells[:, columns[part], 3] = events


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
        tables = total.count, total.nonzeros * thin, group.count, group.nonzeros
        pattern = _featsel.exact_pvalues(job, np.stack(np.broadcast_arrays(*tables), 1).ravel())
        # The least variance that makes a coin sub-Gaussian (Kearns & Saul, 1998).
        share = group.count / total.count
        proxy = np.where(abs(share - 0.5) < 1e-6, 0.25, (share - 0.5) / special.logit(share))
        excess = group.count * (group.mean - total.mean)
        least = np.fmin(least, _combine(pattern, two_valued, excess, proxy, total))
    if len(groups) > 1:
        least = 2 * np.fmin(len(groups) * least, _all_classes(summary, total))
    return np.minimum(least, 1) * thin


def _all_classes(summary: Summary, total: Moments) -> Array:
    """The G-test of the events, which sees small shifts in many classes."""
    counts, events, share = summary.counts(), summary.cells[:, :, 3], total.nonzeros / total.count
    cells = special.rel_entr(events, counts * share)
    cells += special.rel_entr((counts - events).clip(0), counts * (1 - share))
    freedom = (counts > 0).sum(axis=0) - 1
    # Twice the correction of Williams (1976), as his falls short where few events are expected.
    margins = np.where(counts > 0, total.count / counts, 0).sum(axis=0) - 1
    correction = 1 + margins * (1 / (share * (1 - share)) - 1) / (3 * total.count * freedom)
    return special.chdtrc(freedom, 2 * cells.sum(axis=0) / correction)


class NumericGuard:
    """Tail probabilities from the cumulants of the target's own distribution."""

    def __init__(self, histogram: Array, rows: float) -> None:
        values, masses = histogram[0], histogram[1] / histogram[1].sum()
        values = values - values @ masses
        spread = np.sqrt(values**2 @ masses)
        skew, kurtosis = ((values / spread) ** power @ masses for power in (3, 4))
        heaviness = max(kurtosis - 3, 0)
        # The textbook test is exact for a normal y, so only a y that fails Jarque and Bera's
        # test needs a guard. The squared skew is what one over its share is to a rare class.
        normal = rows * (skew**2 / 6 + heaviness**2 / 24) < 6
        self.enough = 0 if normal else ENOUGH * (skew**2 + heaviness)
        steps = np.geomspace(1e-4, 1e3, 300) / spread
        self.tilts = np.concatenate([-steps[::-1], steps])
        self.cumulants = special.logsumexp(np.outer(self.tilts, values), b=masses, axis=1)
        self.proxy = (2 * self.cumulants / self.tilts**2).max()

    def __call__(self, summary: Summary) -> Array:
        total, high = summary.total(), summary.groups()[1]
        two_valued, events = _events(total, summary.origin)
        excess = high.nonzeros - total.nonzeros * high.count / total.count
        pattern = self._tail(
            np.where(events < total.nonzeros, -excess, excess), events, total.count
        )
        pvalues = _combine(pattern, two_valued, covariance(summary), self.proxy, total)
        return np.fmin(pvalues, 1) * (events < self.enough)

    def _tail(self, excess: Array, events: Array, rows: Array) -> Array:
        """The chance that the targets of random rows sum to this far from their expectation."""
        # So many independent draws have the skew of `events` draws without replacement.
        left = 1 - events / rows
        draws = events * left / np.maximum(2 * left - 1, 0.05) ** 2
        shift = excess / np.sqrt(events * left * draws)
        best = (np.diff(self.cumulants) / np.diff(self.tilts)).searchsorted(shift)
        rate = np.maximum(draws * (self.tilts[best] * shift - self.cumulants[best]), 0)
        # Chernoff's bound is tight for one draw. With many, the normal tail of the same rate is.
        bound, smooth = np.exp(-rate), special.ndtr(-np.sqrt(2 * rate))
        return 2 * (smooth + (bound - smooth) / (1 + events / 4))


def _events(total: Moments, origin: Array) -> tuple[Array, Array]:
    """Whether a column holds its background and one other value, and its number of rare entries.

    A column that is neither two-valued nor mostly background has infinitely many.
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
