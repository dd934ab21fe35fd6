"""Relief in its ratio form."""

import numpy as np

from featsel import _featsel
from featsel.base.ranker import Ranker, Ranking
from featsel.base.result import Result
from featsel.base.textbook import Corrected
from featsel.numerics.summary import summarize
from featsel.problem.extent import range_divisors
from featsel.problem.problem import Problem
from featsel.runtime.parameters import Count, estimator
from featsel.runtime.records import Space
from featsel.runtime.types import Array
from featsel.selectors.neighbours.hidden import hidden_columns, steps_of
from featsel.selectors.neighbours.points import numeric_points

# The hits' differences count as at least this many steps across the column's range, as a cell of a
# chi-squared table needs five counts.
LEAST_STEPS = 5
# Their mean counts as at least this many standard deviations. That is less than near rows of an
# ordinary column differ by. Below it, luck in the misses makes large ratios.
LEAST_MEAN = 0.25
# It also counts as at least this many standard errors, which is more where a class has few rows.
LEAST_ERRORS = 4
# Random rows differ by 1.1 standard deviations in a normal column, and by 0.8 in a lognormal one.
# Under this many, a few rows hold most of a column's spread.
WELL_SPREAD = 0.75


@estimator
class Relief(Corrected, Ranker):
    """Relief (Kira & Rendell, 1992) in the ratio form of Guyon et al. (2006).

    Every row is compared with its nearest rows of the same class (hits) and of the other class
    (misses), by Euclidean distance. A column scores its summed absolute differences from the
    misses over those from the hits: about 1 if it is useless. It sees columns that matter only
    together. With more than two classes, a column gets its best score for one class against
    the rest. By default both sides of such a contrast count alike, and neither a small class nor
    a column that differs in a few rows can win on luck. Time grows with the square of the rows.

    Parameters
    ----------
    k : int, float, {"log2", "all"} or None, default=None
        How many columns to keep, as a count or a fraction. None is 10, unless another limit or the
        method itself sets the size. It can be changed after `fit`.
    n_jobs : int or None, default=None
        The number of threads. None uses all available cores.
    verbose : bool, int or None, default=None
        Show a progress bar. None shows it after three seconds, in a terminal or a notebook.
    keep : names, positions, mask or None, default=None
        Columns that are always kept. They count towards `k`.
    categorical : names, positions, mask or None, default=None
        More columns to read as unordered categories, beside those that hold text.
    task : {"classification", "regression"} or None, default=None
        Whether y holds classes or a quantity. None tells from its values.
    min_score : float or None, default=None
        Keep only columns that score strictly above this.
    textbook : bool, default=False
        Follow the published formula exactly, without featsel's corrections to it.
    n_neighbors : int, default=4
        How many hits, and how many misses, each row is compared with. A small class gives what it
        has.
    scale : bool, default=True
        Divide each column by its range in the distances. False skips this, as the CLOP toolbox
        does.

    Examples
    --------
    >>> import numpy as np
    >>> from featsel import Relief
    >>> X = np.random.default_rng(0).uniform(-1, 1, (200, 8))
    >>> Relief(k=2).fit(X, X[:, 3] * X[:, 5] > 0).get_support(indices=True)
    array([3, 5])
    """

    n_neighbors: Count = 4
    scale: bool = True

    def _learn(self, problem: Problem) -> Result:
        data, target = problem.data.by_rows(), problem.labels
        contrasts, extent = target.contrasts_of_pairs(data.owner), data.extent()
        spans, count = extent.spans, int(min(self.n_neighbors, data.rows))
        constant = spans == 0
        # Without scaling, one unit for all columns keeps the squares within range.
        scale = extent.to_unit_range if self.scale else ~constant / range_divisors(spans.max())

        def compare(scale: Array) -> tuple[Array, Array, Array]:
            """The sums over hits and over misses, by contrast and column; and some neighbours."""
            space = Space(np.ascontiguousarray(extent.mean), scale)
            sums = _featsel.relief_sums(
                data.job, data.matrix, space, target.grouping, contrasts, count, not self.textbook
            )
            hits, misses = sums["columns"].reshape(-1, 2, data.columns).transpose(1, 0, 2)
            return hits, misses, sums["neighbours"]

        hits, misses, neighbours = compare(scale)
        if self.textbook:
            # Among columns whose hits never differ, those whose misses differ more come first.
            floor = data.rows * np.finfo(float).eps * (spans if self.scale else 1) + 1e-300
            ratios = misses / np.where(hits > 0, hits, floor)
            return Ranking.of(problem, ratios.max(axis=0), constant)

        points, deviations = numeric_points(data, extent), summarize(data).total().deviation
        steps = steps_of(data.job, points, np.arange(data.rows), neighbours)
        # A contrast is as exact as one between this many rows in two equal classes.
        sizes = target.sizes[contrasts, None]
        evidence = 4 * sizes * (1 - sizes / data.rows)
        least_mean = deviations * np.maximum(LEAST_MEAN, LEAST_ERRORS / np.sqrt(evidence))
        least = np.maximum(least_mean * evidence, LEAST_STEPS * range_divisors(spans))
        # A ratio that rests on few rows is drawn towards 1, to even out the luck in it.
        spread = steps.usual * spans / range_divisors(WELL_SPREAD * deviations)
        trust = np.sqrt(evidence / evidence.max()) * np.minimum(spread, 1)

        def score(hits: Array, misses: Array) -> Array:
            excess = trust * (misses - hits) / np.maximum(hits, count * least)
            return np.where(constant, 0, 1 + excess.max(axis=0))

        scores = score(hits, misses)
        for hidden in hidden_columns(points, steps):
            hits, misses, _ = compare(scale * ~np.isin(np.arange(data.columns), hidden.columns))
            hidden.lift(scores, score(hits, misses), hidden.chance(evidence.max()) / hidden.usual)
        return Ranking.of(problem, scores, constant)
