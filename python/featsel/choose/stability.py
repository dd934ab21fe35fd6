"""Selection by how often a column is chosen."""

import math
from dataclasses import replace
from typing import Annotated, Any, ClassVar, Self

import numpy as np
from sklearn.utils import check_random_state

from featsel.base.cut import LIMITS, Cut, has_limit
from featsel.base.ranker import Ranking
from featsel.base.result import Result
from featsel.base.selector import Selector, learn
from featsel.choose.curve import can_rank, ranking_of
from featsel.choose.wrapping import Wrapping, constant_columns, fit_on, for_workers, run_each
from featsel.metrics.selections import stability_of
from featsel.numerics.ties import count_above
from featsel.problem.folds import places_in_class
from featsel.problem.levels import number_levels
from featsel.problem.problem import Problem
from featsel.runtime.parameters import (
    Fraction,
    Positive,
    Seed,
    Share,
    estimator,
    whole,
)
from featsel.runtime.types import Array, Table

DEFAULT_THRESHOLD = 0.6


@estimator
class Stability(Wrapping):
    """Keeps the columns that a selector chooses in most subsamples (Meinshausen & Bühlmann, 2010).

    The selector may be any with `get_support`, and keeps its own `k` and limits. A selector that
    must fill its `k` places would take the same noise every time in a narrow table. So shuffled
    copies of the columns compete with them, as many as the bound on `false_picks` asks for.

    Parameters
    ----------
    selector : selector
        The selector to run. Its `keep`, `categorical`, `task` and `n_jobs` hold unless they are set
        here.
    n_jobs : int or None, default=None
        The number of threads. None uses all available cores.
    verbose : bool, int or None, default=None
        Show a progress bar. None shows it after three seconds, in a terminal or a notebook.
    k : int, float, {"log2", "all"} or None, default=None
        A cap on the columns to keep. It can be changed after `fit`.
    keep : names, positions, mask or None, default=None
        Columns that are always kept. They count towards `k`.
    categorical : names, positions, mask or None, default=None
        More columns to read as unordered categories, beside those that hold text.
    task : {"classification", "regression"} or None, default=None
        Whether y holds classes or a quantity. None tells from its values.
    min_score : float or None, default=None
        Keep only columns that score strictly above this.
    threshold : float or None, default=None
        Keep columns chosen at least this often. None means 0.6, unless `k` or `min_score` is set.
        It can be changed after `fit`.
    n_subsamples : int, default=100
        How many times the selector is fitted.
    fraction : float, default=0.5
        The share of each class, or of the groups, in a subsample. It is rounded up.
    false_picks : float or None, default=1.0
        A bound on the expected number of noise columns that pass the default threshold, for one
        of featsel's selectors that is cut by `k`. None adds no shuffled copies.
    random_state : int, RandomState or None, default=0
        The seed. With None, every fit draws anew.

    Attributes
    ----------
    scores_ : array
        The share of the subsamples in which each column was chosen.
    stability_ : float
        `featsel.metrics.stability` of the choices: 1 if they all agree, and about 0 by chance.

    Examples
    --------
    >>> import numpy as np
    >>> from featsel import FTest, Stability
    >>> X = np.random.default_rng(0).normal(size=(200, 1000))
    >>> Stability(FTest(k=3)).fit(X, X[:, 3] + X[:, 5] > 0).get_support(indices=True)
    array([3, 5])
    """

    threshold: Share | None = None
    n_subsamples: Annotated[int, whole(2)] = 100
    fraction: Fraction = 0.5
    false_picks: Positive | None = 1.0
    random_state: Seed = 0

    # Under metadata routing, weights that are meant for another step do not come here unasked.
    __metadata_request__fit: ClassVar[dict[str, bool]] = {"sample_weight": False}

    def fit(self, X: Table, y: Any, groups: Any = None, *, sample_weight: Any = None) -> Self:
        """A subsample takes whole `groups`, and each of its rows with its whole weight."""
        return self._fit(X, y, sample_weight, groups)

    def _learn(self, problem: Problem) -> Result:
        inner, constant = self._inner(problem), constant_columns(problem)
        # First, so that an error names a row as the user counts them.
        fitted, controls = fit_on(inner, problem), 0
        if self.false_picks and _fills_its_places(inner):
            places = int(fitted.get_support().sum())
            inner.set_params(k=places)
            controls = _controls_for(places - len(problem.keep), len(constant), self.false_picks)
        rng, drawn = (
            check_random_state(self.random_state),
            for_workers(problem.without_weightless()),
        )
        masks = [self._draw(drawn, rng) for _ in range(self.n_subsamples)]
        tasks = [(inner, drawn, rows, controls, rng.randint(2**31 - 1)) for rows in masks]
        choices = run_each(problem.data.job, "subsample", _choice, tasks)
        shares = np.bincount(np.concatenate(choices), minlength=len(constant)) / len(tasks)
        attributes = {"stability_": stability_of(shares, len(tasks))}
        # Among columns that are chosen equally often, the selector's rank on all rows decides.
        ranks = ranking_of(fitted) if can_rank(fitted) else np.ones(len(shares))
        merit = shares - ranks / (ranks.max() + 1) / len(tasks)
        return Ranking.of(problem, shares, constant, merit=merit, attributes=attributes)

    def _draw(self, problem: Problem, rng: np.random.RandomState) -> Array:
        """A mask of rows."""
        strata = problem.target.strata
        if problem.groups is None:
            # Two rows of a class are the fewest that have a spread.
            sizes = np.maximum(np.ceil(self.fraction * np.bincount(strata)), 2)
            return places_in_class(strata, rng) < sizes[strata]
        (groups, group_of), y = number_levels(problem.groups), problem.target.y
        for _ in range(100):
            rows = (rng.permutation(len(groups)) < self.fraction * len(groups))[group_of]
            if (y[rows] != y[rows.argmax()]).any():
                return rows
        raise ValueError("subsamples of the groups hold one value of y; raise fraction")

    def _cut(self) -> Cut:
        cut = super()._cut()
        return cut if has_limit(self) else replace(cut, threshold=DEFAULT_THRESHOLD)


def _fills_its_places(selector: Any) -> bool:
    """Whether it takes a set number of columns, however weak they are."""
    if not isinstance(selector, Selector) or selector.capabilities.finds_own_size:
        return False
    return all(getattr(selector, name, None) is None for name in LIMITS)


def _controls_for(places: int, columns: int, false_picks: float) -> int:
    """How many shuffled columns bring the expected false picks down to the bound.

    With q places among P columns, a noise column passes the threshold t with a chance of at most
    (q / P)^2 / (2 t - 1), by theorem 1 of Meinshausen and Bühlmann (2010).
    """
    width = places * math.sqrt(columns / (false_picks * (2 * DEFAULT_THRESHOLD - 1)))
    return max(0, math.ceil(width) - columns)


def _choice(selector: Any, problem: Problem, rows: Array, controls: int, seed: int) -> Array:
    part, rng = problem.take_rows(np.flatnonzero(rows)), np.random.RandomState(seed)
    if not controls:
        return fit_on(selector, part).get_support(indices=True)
    copies, more = divmod(controls, problem.data.columns)
    some = np.sort(rng.permutation(problem.data.columns)[:more])
    if selector.capabilities.marginal:
        blocks = [slice(None)] * copies + [some] * (more > 0)
        return _chosen_beside_nulls(selector, part, blocks, rng)
    tables = [part.data] * copies + [part.data.take_columns(some)] * (more > 0)
    chosen = fit_on(selector, part.beside_shuffled(tables, rng)).get_support(indices=True)
    return chosen[chosen >= controls] - controls


def _chosen_beside_nulls(
    selector: Any, problem: Problem, controls: list[Any], rng: np.random.RandomState
) -> Array:
    """For a marginal score, shuffling y scores shuffled copies without making any."""
    fitted = fit_on(selector, problem)
    nulls = np.concatenate([learn(selector, problem.null(rng)).scores[own] for own in controls])
    chosen = np.setdiff1d(fitted.get_support(indices=True), problem.keep)
    chosen = chosen[np.argsort(fitted.ranking_[chosen])]
    ahead = np.arange(len(chosen)) + count_above(fitted.scores_[chosen], [nulls])
    return np.r_[problem.keep, chosen[ahead < len(chosen)]].astype(np.intp)
