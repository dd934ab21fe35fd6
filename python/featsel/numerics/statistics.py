"""Test statistics from a summary, and their p-values by the textbook's distributions."""

from collections.abc import Callable
from typing import Literal, TypeAlias

import numpy as np
from scipy import special

from featsel.numerics.summary import Moments, Summary
from featsel.runtime.types import Array

Test: TypeAlias = Literal["anova", "pearson", "student", "welch", "chi2"]


def anova(summary: Summary) -> Array:
    (between, within), (rows, classes) = summary.scatter(), summary.occupancy()
    return np.fmax(0, between / within * ((rows - classes).clip(0) / (classes - 1)))


def anova_pvalues(statistics: Array, summary: Summary) -> Array:
    rows, classes = summary.occupancy()
    return special.fdtrc(classes - 1, rows - classes, statistics)


def regression_statistics(explained: Array, summary: Summary) -> Array:
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.fmax(0, explained / (1 - explained) * (summary.occupancy()[0] - 2))


def squared_t(one: Moments, rest: Moments, pooled: bool) -> Array:
    if pooled:
        freedom = one.count + rest.count - 2
        return one.scatter_against(rest) * freedom / (one.squares + rest.squares)
    return (one.mean - rest.mean) ** 2 / (one.variance / one.count + rest.variance / rest.count)


def _least_welch_pvalues(summary: Summary) -> Array:
    least = np.ones(1)
    for one, rest in summary.contrasts():
        own, other = one.variance / one.count, rest.variance / rest.count
        # With no variance on either side, any degrees of freedom give the same answer.
        share = np.nan_to_num(own / (own + other))
        freedom = 1 / (share**2 / (one.count - 1) + (1 - share) ** 2 / (rest.count - 1))
        # Beside a large class, Welch's estimate is too bold for one of a few rows.
        small, large = np.minimum(one.count, rest.count), np.maximum(one.count, rest.count)
        freedom = np.where((small < 6) & (large > 4 * small), small - 1, freedom)
        least = np.fmin(least, special.fdtrc(1, freedom, squared_t(one, rest, pooled=False)))
    return least


def _contrast_count(summary: Summary) -> int:
    """A score that is the best of several contrasts pays for that choice."""
    return max(1, len(summary.contrasted))


def _student_pvalues(scores: Array, summary: Summary) -> Array:
    return _contrast_count(summary) * special.fdtrc(1, summary.occupancy()[0] - 2, scores**2)


def _pearson_pvalues(scores: Array, summary: Summary) -> Array:
    return _student_pvalues(np.sqrt(regression_statistics(scores**2, summary)), summary)


def _welch_pvalues(scores: Array, summary: Summary) -> Array:
    return _contrast_count(summary) * summary.map(_least_welch_pvalues)


def _chi2_pvalues(scores: Array, summary: Summary) -> Array:
    rows, classes = summary.occupancy()
    pvalues = special.chdtrc(classes - 1, scores)
    dispersion = summary.map(lambda s: s.scatter()[1] / (s.total().mean + s.origin))
    wide = np.flatnonzero(dispersion > special.chdtri(rows - classes, 1e-4))
    part = summary.part(wide)
    pvalues[wide] = np.maximum(pvalues[wide], anova_pvalues(anova(part), part))
    return pvalues


# From the scores, the p-values that hold on well-filled columns. NaN means no evidence.
TEXTBOOK_PVALUES: dict[Test, Callable[[Array, Summary], Array]] = {
    "anova": anova_pvalues,
    "pearson": _pearson_pvalues,
    "student": _student_pvalues,
    "welch": _welch_pvalues,
    "chi2": _chi2_pvalues,
}
