"""Greedy forward least squares."""

import numpy as np

from featsel import _featsel
from featsel.base.capabilities import ANY_OUTPUTS, Capabilities
from featsel.base.result import Result
from featsel.base.search import Search, path_of, plan_of
from featsel.base.selector import Weighted
from featsel.numerics.scaled import spread_of
from featsel.problem.data import Data
from featsel.problem.problem import Problem
from featsel.problem.target import Labels, Target
from featsel.runtime.parameters import estimator
from featsel.runtime.records import Candidates
from featsel.runtime.types import Array


@estimator
class GramSchmidt(Weighted, Search):
    """Each pick explains most of what the earlier picks leave (Stoppiglia et al., 2003).

    y may be classes, a quantity, or several quantities. `gains_` holds each pick's rise in R^2;
    with several outputs or classes, in the sum of the squared canonical correlations. The search
    stops short of `k` when y is explained, or when every column left is a combination of the picks.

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
    textbook : bool, default=False
        Follow the published formula exactly, without featsel's corrections to it.
    center : bool, default=True
        Fit an intercept, without making sparse data dense. False skips this, as the CLOP toolbox
        does.

    Examples
    --------
    >>> import numpy as np
    >>> from featsel import GramSchmidt
    >>> X = np.random.default_rng(0).normal(size=(50, 200))
    >>> GramSchmidt(k=5).fit(X, X[:, 7] - 2 * X[:, 90]).order_
    array([90,  7])
    """

    center: bool = True

    capabilities = Capabilities(weights=True, tasks=ANY_OUTPUTS, stops_at_k=True)

    def _learn(self, problem: Problem) -> Result:
        data, center = problem.without_weightless().data, bool(self.center)
        weights, outputs = outputs_of(problem.target, center)
        candidates, constant = candidates_of(data, weights, center)
        found = _featsel.gram_schmidt(
            data.job, candidates, outputs.ravel(), plan_of(self, problem), center
        )
        scores = found["scores"].clip(0)
        return path_of(self, problem, found["picks"], scores, constant, fills_up=False)


def candidates_of(data: Data, weights: Array, center: bool) -> tuple[Candidates, Array]:
    """The columns as the core takes them, and the mask of the constant ones."""
    spread = spread_of(data, weights)
    norms = spread.squares if center else spread.squares + weights.sum() * spread.mean**2
    shift = spread.shift if center else np.zeros(data.columns)
    return Candidates(data.matrix, shift, norms * ~spread.constant, weights), spread.constant


def outputs_of(target: Target, center: bool) -> tuple[Array, Array]:
    """The weights above 0, and orthonormal vectors over those rows that span the outputs."""
    carried = target.weights > 0
    values = (target.signs() if isinstance(target, Labels) else np.c_[target.y])[carried]
    weights = target.weights[carried]
    roots = np.sqrt(weights)[:, None]
    # The second pass takes what a large offset leaves of the mean.
    for _ in range(2 * center):
        values = values - np.average(values, axis=0, weights=weights)
    values = values * roots
    vectors, sizes, _ = np.linalg.svd(values / np.linalg.norm(values, axis=0).clip(1e-300), False)
    return weights, (vectors[:, sizes > 1e-9] / roots).T
