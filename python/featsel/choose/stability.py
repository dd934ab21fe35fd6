"""Selection by how often a column is chosen."""

from collections.abc import Hashable
from typing import Annotated, Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import clone
from sklearn.utils import check_random_state

from featsel.base.selector import Selector
from featsel.choose.wrapping import Wrapping, constant_columns, run_each
from featsel.metrics.selections import stability_of
from featsel.numerics.ties import tie_floor
from featsel.problem.columns import column_mask
from featsel.problem.containers import as_container, join_columns
from featsel.problem.data import Data
from featsel.problem.folds import places_in_class, take_rows
from featsel.problem.target import Labels
from featsel.problem.vectors import read_groups
from featsel.runtime.parameters import (
    Fraction,
    Seed,
    Share,
    estimator,
    whole,
)
from featsel.runtime.threads import Job
from featsel.runtime.types import Array, Table

DEFAULT_THRESHOLD = 0.6
# The fewest columns, shuffled copies included, among which the default 10 are chosen.
LEAST_COLUMNS = 60


@estimator
class Stability(Wrapping):
    """Keeps the columns that a selector chooses in most subsamples (Meinshausen & Bühlmann, 2010).

    The selector may be any with `get_support`, and keeps its own `k` and limits. One of ours
    that has none chooses 10 columns. In a narrow table that would take the noise every time, so
    shuffled copies of the columns then compete for the places.

    Parameters
    ----------
    selector : selector
        The selector to run. Its `keep`, `categorical`, `task` and `n_jobs` hold unless they are set
        here.
    n_jobs : int or None, default=None
        The number of threads. None uses all available cores.
    verbose : bool or int, default=False
        Show a progress bar.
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
    random_state: Seed = 0

    def fit(self, X: Table, y: Any, groups: Any = None) -> Self:
        """With `groups`, a subsample takes whole groups."""
        return self._fit(X, y, None, X=X, groups=groups)

    def _learn(
        self, data: Data, target: Any, X: Table = None, groups: Any = None
    ) -> tuple[Array, Array]:
        constant, rng = constant_columns(data), check_random_state(self.random_state)
        groups = None if groups is None else read_groups(groups, data.rows)
        inner, values, copies = self._inner(target), as_container(X), 0
        if isinstance(inner, Selector):
            # X is converted once for all subsamples.
            values = data.by_rows().values
            copies = (LEAST_COLUMNS - 1) // data.columns if inner._has_default_size() else 0
            kept = np.flatnonzero(column_mask(inner.keep, "keep", data.columns, data.names))
            nominal = np.flatnonzero(np.tile(data.nominal, 1 + copies))
            inner.set_params(keep=kept + copies * data.columns, categorical=nominal)
        problem = inner, values, target.y, copies
        tasks = [(*problem, self._draw(target, groups, rng), at) for at in range(self.n_subsamples)]
        try:
            choices = run_each(data.job, "subsample", _choice, tasks)
        except ValueError:
            # If all rows fail too, that error names the place as the user knows it.
            self._inner(target).fit(X, target.y)
            raise
        self._merits = np.bincount(np.concatenate(choices), minlength=data.columns) / len(tasks)
        self.stability_ = stability_of(self._merits, len(tasks))
        return self._merits, constant

    def _draw(self, target: Any, groups: Array | None, rng: np.random.RandomState) -> Array:
        """A mask of rows."""
        classes = target.class_of if isinstance(target, Labels) else np.zeros(len(target.y), int)
        if groups is None:
            sizes = np.bincount(classes)
            # Two rows of a class are the fewest that have a spread.
            return (
                places_in_class(classes, rng)
                < np.maximum(np.ceil(self.fraction * sizes), 2)[classes]
            )
        for _ in range(100):
            count = groups.max() + 1
            rows = (rng.permutation(count) < self.fraction * count)[groups]
            if np.ptp(target.class_of[rows] if isinstance(target, Labels) else target.y[rows]):
                return rows
        raise ValueError("subsamples of the groups hold one value of y; raise fraction")

    def _threshold(self) -> float | None:
        has_limit = any(limit is not None for limit in (self.threshold, self.k, self.min_score))
        return self.threshold if has_limit else DEFAULT_THRESHOLD

    def _reasons(self) -> dict[str, Array]:
        threshold = self._threshold()
        rare = (
            {} if threshold is None else {"chosen too rarely": self.scores_ < tie_floor(threshold)}
        )
        return super()._reasons() | rare

    def _cut(self) -> Hashable:
        return super()._cut(), self.threshold


def _choice(selector: Any, X: Table, y: Array, copies: int, rows: Array, seed: int) -> Array:
    rows = np.flatnonzero(rows)
    part = take_rows(X, rows)
    if copies:
        # They come first, so that they win ties.
        rng = np.random.RandomState(seed)
        shuffled = [part[rng.permutation(len(rows))] for _ in range(copies)]
        part = join_columns([*shuffled, part], sparse.issparse(X), Job(1))
    chosen = clone(selector).fit(part, y[rows]).get_support(indices=True) - copies * X.shape[1]
    return chosen[chosen >= 0]
