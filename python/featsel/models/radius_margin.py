"""A Gaussian kernel with a width for each column, set by the radius-margin bound."""

from typing import Any, NamedTuple, Self

import numpy as np
from scipy import optimize

from featsel.base.learner import Decider, Learner
from featsel.models.dual import Duals, warn_unconverged
from featsel.models.expansion import expansion
from featsel.numerics.kernels import kernel_values, require_kernel_memory, typical_gamma
from featsel.numerics.scaled import Scaled, standardized
from featsel.problem.data import Data
from featsel.problem.target import Labels
from featsel.runtime.blas import blas_threads_for
from featsel.runtime.parameters import Count, estimator
from featsel.runtime.records import Kernel
from featsel.runtime.types import Array, Table

GAUSSIAN = Kernel(gamma=1.0)


class Bound:
    """The logarithm of R^2 |w|^2 and its gradient, in log C and the logarithms of the gammas.

    With several machines, their |w|^2 add.
    """

    def __init__(self, Z: Scaled, duals: Duals) -> None:
        self.Z, self.duals = Z, duals
        self.shares = np.full(Z.shape[0], 1 / Z.shape[0])

    def __call__(self, logs: Array) -> tuple[float, Array]:
        ridge, gammas, Z = np.exp(-logs[0]), np.exp(logs[1:]), self.Z
        self.kernel = kernel_values(GAUSSIAN, Z.stretched(np.sqrt(gammas)).row_products())
        ridged = self.kernel + ridge * np.eye(Z.shape[0])
        duals, shares = self.duals.solve(ridged), self.shares
        radius = self.duals.enclose(ridged, shares)
        margin = 2 * np.abs(duals).sum() - np.sum(duals @ ridged * duals)
        pairs = (duals.T @ duals / margin + np.outer(shares, shares) / radius) * self.kernel
        # The sum of pairs[i, l] (x_i - x_l)^2 is twice x'Lx, for the Laplacian L of the pairs.
        laplacian = np.diag(pairs.sum(axis=1)) - pairs
        parts = (Z.values[:, block] for block in Z.blocks())
        spreads = np.concatenate([((laplacian @ part) * part).sum(axis=0) for part in parts])
        for_c = ridge * (np.sum(duals**2) / margin - (1 - shares @ shares) / radius)
        return np.log(radius * margin), np.r_[for_c, 2 * gammas * spreads]


class Widths(NamedTuple):
    # For the standardised columns, and for the columns as they came.
    gammas: Array
    raw_gammas: Array
    C: float
    bound: float
    duals: Array
    intercepts: Array
    iterations: int


@estimator
class LearnsWidths:
    """Learns a Gaussian kernel's width for each column.

    Parameters
    ----------
    scale
        Give each column unit variance. Columns are always centred.
    max_iter
        Quasi-Newton steps. Many steps overfit if the columns are many.
    """

    scale: bool = True
    max_iter: Count = 30

    def _learn_widths(self, data: Data, labels: Labels) -> Widths:
        require_kernel_memory(data.rows, data.owner)
        Z, spread, factors = standardized(data, self.scale)
        varied, signs = np.flatnonzero(~spread.constant), labels.signs()
        bound = Bound(Z.take(varied) if len(varied) else Z, Duals(data.job, signs, 1e-7))
        start = np.r_[0, np.full(bound.Z.shape[1], np.log(typical_gamma(Z.row_products())))]
        # The bound is not convex, and a width that has gone too far does not come back.
        limits, options = (
            optimize.Bounds(start - 10, start + 10),
            {"maxiter": self.max_iter, "gtol": 1e-8},
        )
        with blas_threads_for(2 * data.rows**2 * data.columns):
            found = optimize.minimize(bound, start, jac=True, bounds=limits, options=options)
        # Only the last solution is kept.
        bound.duals.converged = True
        value, C, duals = np.exp(bound(found.x)[0]), np.exp(found.x[0]), bound.duals.values
        if not bound.duals.converged:
            warn_unconverged(data.owner, "lower max_iter, or leave scale=True")
        told = signs.T - duals / C - duals @ bound.kernel
        gammas = np.zeros(data.columns)
        gammas[varied] = np.exp(found.x[1 : 1 + len(varied)])
        intercepts = np.average(told, axis=1, weights=duals != 0)
        return Widths(gammas, gammas * factors**2, C, value, duals, intercepts, max(found.nit, 1))


@estimator
class RadiusMarginSVC(Decider, LearnsWidths, Learner):
    """A Gaussian SVM whose C and per-column widths minimise the radius-margin bound.

    The method is that of Chapelle et al. (2002). A step costs rows squared times columns, so
    filter wide data first. With more than two classes, each is set against the rest.

    Parameters
    ----------
    n_jobs : int or None, default=None
        The number of threads. None uses all available cores.
    verbose : bool, int or None, default=None
        Show a progress bar. None shows it after three seconds, in a terminal or a notebook.
    scale : bool, default=True
        Give each column unit variance. Columns are always centred.
    max_iter : int, default=30
        Quasi-Newton steps. Many steps overfit if the columns are many.

    Attributes
    ----------
    gammas_ : array
        The kernel is ``exp(-sum(gammas_ * (x - z)**2))``, on X as it is given.
    C_, bound_ : float
        The bound is R^2 |w|^2, a quarter of a limit on the leave-one-out errors.

    Examples
    --------
    >>> import numpy as np
    >>> from featsel.models import RadiusMarginSVC
    >>> X = np.random.default_rng(0).uniform(-1, 1, (200, 8))
    >>> y = X[:, 3] * X[:, 5] > 0
    >>> RadiusMarginSVC().fit(X[:100], y[:100]).score(X[100:], y[100:]) > 0.9
    True
    """

    def fit(self, X: Table, y: Any) -> Self:
        with self._job() as job:
            data, labels = self._training_set(X, y, job)
            data = data.by_rows()
            widths = self._learn_widths(data, labels)
            self._shift = data.extent().mean
        self.classes_, self.n_iter_ = labels.classes, widths.iterations
        self.gammas_, self.C_, self.bound_ = widths.raw_gammas, widths.C, widths.bound
        self.support_ = np.flatnonzero(widths.duals.any(axis=0))
        self.support_vectors_ = data.values[self.support_]
        self.dual_coef_, self.intercept_ = widths.duals[:, self.support_], widths.intercepts
        self._remember(data.schema)
        return self

    def decision_function(self, X: Table) -> Array:
        with self._job() as job:
            data = self._new_data(X, job)
            machine = self.support_vectors_, self.dual_coef_, self.intercept_
            return expansion(data, GAUSSIAN, self._shift, *machine, np.sqrt(self.gammas_))
