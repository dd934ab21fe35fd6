"""Regression with a penalty on the norm of each column's weights."""

from typing import Annotated, Any, Literal, NamedTuple

import numpy as np
from scipy import special

from featsel import _featsel
from featsel.base.capabilities import ANY_OUTPUTS, Capabilities
from featsel.base.ranker import Ranker, Ranking
from featsel.base.result import Result
from featsel.base.textbook import Joint
from featsel.models.dual import warn_unconverged
from featsel.numerics.kernels import require_kernel_memory
from featsel.numerics.ridge import solve_ridged
from featsel.numerics.scaled import Scaled, standardized
from featsel.problem.problem import Problem
from featsel.problem.target import Labels
from featsel.runtime.blas import blas_threads_for
from featsel.runtime.memory import require_memory
from featsel.runtime.parameters import (
    Count,
    Positive,
    Rule,
    estimator,
    real,
)
from featsel.runtime.records import Stopping
from featsel.runtime.types import Array


def _norms(rows: Array) -> Array:
    return np.sqrt(np.einsum("ij,ij->i", rows, rows))


class Fit(NamedTuple):
    # Columns x outputs.
    weights: Array
    # The norm of each column's gradient over the penalty, which is at most 1 without weight.
    pulls: Array
    rounds: int
    converged: bool


@estimator
class RowSparse(Joint, Ranker):
    """`scores_` holds the norms of the weights. Columns without weight follow by how near they
    are to getting some.

    Parameters
    ----------
    scale
        Give each column unit variance. Columns are always centred.
    """

    scale: bool = True

    def _ranking(self, problem: Problem, fit: Fit, constant: Array) -> Ranking:
        if not fit.converged:
            warn_unconverged(type(self).__name__, "raise max_iter or tol")
        scores, attributes = _norms(fit.weights), {"coef_": fit.weights.T, "n_iter_": fit.rounds}
        merit = np.where(scores > 0, scores, -1 / (1 + fit.pulls))
        return Ranking.of(problem, scores, constant, merit=merit, attributes=attributes)


@estimator
class L21(RowSparse):
    """Squared or logistic loss with an L2,1 penalty (Liu et al., 2009).

    All classes, each as -1 and 1 against the rest, or all outputs of a numeric y share their
    columns. There are intercepts. `min_score=0` keeps just the columns with weight; the others
    are ranked by how near they are to getting some.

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
    scale : bool, default=True
        Give each column unit variance. Columns are always centred.
    loss : {"squared", "logistic"}, default="squared"
        The loss to minimise. 'logistic' needs classes.
    alpha : float, default=0.1
        The penalty, as a fraction of the least one that leaves no column.
    tol : float, default=0.0001
        The error that may remain in a gradient, over the penalty.
    max_iter : int, default=1000
        A cap on the rounds.

    Attributes
    ----------
    coef_ : array
        Outputs x columns, for standardised columns and numeric outputs.
        `scores_` holds each column's norm.

    Examples
    --------
    >>> import numpy as np
    >>> from featsel import L21
    >>> X = np.random.default_rng(0).normal(size=(100, 50))
    >>> L21(min_score=0, alpha=0.5).fit(X, X[:, :3].argmax(axis=1)).get_support(indices=True)
    array([0, 1, 2])
    """

    loss: Literal["squared", "logistic"] = "squared"
    alpha: Annotated[
        float,
        Rule("a float above 0, up to 1", lambda value: real(0, 1).accepts(value) and value > 0),
    ] = 0.1
    tol: Positive = 1e-4
    max_iter: Count = 1000

    capabilities = Capabilities(tasks=ANY_OUTPUTS)

    def _learn(self, problem: Problem) -> Result:
        data, target = problem.data, problem.target
        logistic, is_classes = self.loss == "logistic", isinstance(target, Labels)
        if logistic and not is_classes:
            raise ValueError("y is numeric (continuous), but loss='logistic' needs classes")
        Z, spread, _ = standardized(data, self.scale)
        Y = problem.labels.signs() if is_classes else np.c_[target.y]
        Y = Y / Y.std(axis=0) if self.scale and not is_classes else Y
        loss = LogisticLoss(Y) if logistic else SquaredLoss(Y)
        weights, penalty = np.zeros((data.columns, Y.shape[1])), 0.0
        for rounds in range(1, self.max_iter + 1):  # noqa: B007
            slopes = Z.transposed_times(loss.residuals())
            penalty = penalty or self.alpha * _norms(slopes).max() or 1.0
            pulls, active = _norms(slopes) / penalty, np.flatnonzero(weights.any(axis=1))
            errors = pulls - 1
            errors[active] = _norms(
                slopes[active] / penalty - weights[active] / _norms(weights[active])[:, None]
            )
            if converged := errors.max() <= self.tol:
                break
            # The working set: the columns with weight, and the worst of those that want some.
            wanting = np.setdiff1d(
                np.flatnonzero(errors > self.tol / 2), active, assume_unique=True
            )
            newcomers = wanting[
                np.argsort(-errors[wanting].round(9), stable=True)[: 30 + len(active)]
            ]
            working = np.union1d(active, newcomers)
            require_memory(2 * len(working) ** 2, data.owner, "raise alpha")
            tolerance = penalty * max(0.3 * self.tol, 0.03 * min(errors.max(), 1))
            weights[working] = loss.step(
                data.job, Z.take(working), weights[working], penalty, tolerance
            )
        return self._ranking(problem, Fit(weights, pulls, rounds, converged), spread.constant)


class SquaredLoss:
    def __init__(self, targets: Array) -> None:
        self.targets, self.outputs = targets, np.tile(targets.mean(axis=0), (len(targets), 1))

    def residuals(self) -> Array:
        return self.targets - self.outputs

    def curvatures(self) -> Array:
        return np.ones(len(self.targets))

    def value(self, outputs: Array) -> float:
        return np.sum((self.targets - outputs) ** 2) / 2

    def step(self, job: Any, Z: Scaled, weights: Array, penalty: float, tolerance: float) -> Array:
        """Minimises a quadratic model, with the intercepts solved out, and moves towards that."""
        curvatures, residuals = self.curvatures(), self.residuals()
        total, sums = curvatures.sum(), Z.transposed_times(curvatures)
        gram = Z.column_products(curvatures) - np.outer(sums, sums / total)
        slopes = Z.transposed_times(residuals) - np.outer(sums / total, residuals.sum(axis=0))
        goal = weights.T.copy()
        _featsel.group_lasso(
            job, gram.ravel(), goal.ravel(), slopes.T.flatten(), penalty, Stopping(tolerance, 1000)
        )
        change = goal.T - weights
        moves = Z.times(change) + (residuals.sum(axis=0) - sums @ change) / total

        def objective(size: float) -> float:
            return (
                self.value(self.outputs + size * moves)
                + penalty * _norms(weights + size * change).sum()
            )

        before = objective(0) * (1 + 1e-14)
        size = next((size for size in 0.5 ** np.arange(30) if objective(size) <= before), 0)
        self.outputs += size * moves
        return goal.T if size == 1 else weights + size * change


class LogisticLoss(SquaredLoss):
    def __init__(self, targets: Array) -> None:
        super().__init__(targets)
        self.outputs = special.logit((1 + self.outputs) / 2)

    def residuals(self) -> Array:
        return self.targets * special.expit(-self.targets * self.outputs)

    def curvatures(self) -> Array:
        """The outputs share one model, so a row takes its largest."""
        return (special.expit(self.outputs) * special.expit(-self.outputs)).max(axis=1).clip(1e-6)

    def value(self, outputs: Array) -> float:
        return np.logaddexp(0, -self.targets * outputs).sum()


@estimator
class RFS(RowSparse):
    """Robust feature selection (Nie et al., 2010): the L2,1 norm of both errors and weights.

    A row's error counts by its norm and not its square, so outliers weigh less. The targets are
    the centred class indicators. Each round solves a system in the rows or the columns,
    whichever are fewer.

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
    scale : bool, default=True
        Give each column unit variance. Columns are always centred.
    gamma : float, default=1.0
        The weight of the penalty.
    tol : float, default=1e-06
        The relative fall of the objective at which to stop.
    max_iter : int, default=1000
        A cap on the rounds.

    Attributes
    ----------
    coef_ : array
        Classes x columns, for the standardised columns. `scores_` holds each column's norm.

    Examples
    --------
    >>> import numpy as np
    >>> from featsel import RFS
    >>> X = np.random.default_rng(0).normal(size=(200, 20))
    >>> RFS(k=3).fit(X, X[:, :3].argmax(axis=1)).get_support(indices=True)
    array([0, 1, 2])
    """

    gamma: Positive = 1.0
    tol: Positive = 1e-6
    max_iter: Count = 1000

    def _learn(self, problem: Problem) -> Result:
        data, target = problem.data, problem.labels
        require_kernel_memory(min(data.rows, data.columns), data.owner)
        Z, spread, _ = standardized(data, self.scale)
        Y = target.signs(list(range(len(target.classes)))) / 2
        active = np.flatnonzero(~spread.constant | spread.constant.all())
        with blas_threads_for(min(Z.shape) ** 2 * max(Z.shape)):
            fit = self._solve(Z, Y - Y.mean(axis=0), active)
        return self._ranking(problem, fit, spread.constant)

    def _solve(self, Z: Scaled, Y: Array, active: Array) -> Fit:
        part, sizes, errors, last = Z.take(active), np.ones(len(active)), np.ones(len(Y)), np.inf
        power, has_stalled = 1.0, False
        for rounds in range(1, self.max_iter + 1):
            duals = _reweighted(part.stretched(np.sqrt(sizes)), self.gamma * errors, Y)
            fitted, pulls = (
                sizes[:, None] * part.transposed_times(duals),
                _norms(duals) * self.gamma,
            )
            found = _norms(fitted), errors * pulls
            objective = self.gamma * found[0].sum() + found[1].sum()
            if converged := last - objective <= self.tol * objective and power == 1:
                break
            # Overshooting each multiplicative update nearly halves the rounds, until it stalls.
            has_stalled |= last - objective <= self.tol * objective
            power, last = 1 if has_stalled or rounds == 1 else 1.8, objective
            sizes, errors = sizes * (found[0] / sizes) ** power, (errors * pulls**power).clip(1e-9)
            alive = sizes > 1e-7 * sizes.max()
            if not alive.any():
                converged = True
                break
            if rounds < self.max_iter and alive.mean() < 0.9:
                active, part, sizes = active[alive], part.take(alive), sizes[alive]
            sizes = sizes.clip(1e-30)
        weights = np.zeros((Z.shape[1], Y.shape[1]))
        weights[active] = fitted * (found[0] > 1e-7 * found[0].max())[:, None]
        return Fit(weights, _norms(Z.transposed_times(duals)), rounds, converged)


def _reweighted(Z: Scaled, ridges: Array, Y: Array) -> Array:
    """(Z Z' + diag(ridges))^-1 Y, through the smaller side of Z."""
    if Z.shape[0] <= Z.shape[1]:
        return solve_ridged(Z.row_products(), ridges, Y)
    weights = solve_ridged(
        Z.column_products(1 / ridges), 1, Z.transposed_times(Y / ridges[:, None])
    )
    return (Y - Z.times(weights)) / ridges[:, None]
