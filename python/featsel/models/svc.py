"""CLOP's support vector classifier."""

from dataclasses import field
from functools import cache
from typing import Annotated, Any, NamedTuple, Self

import numpy as np

from featsel import _featsel
from featsel.base.learner import Decider, Learner, as_decisions, linear_outputs
from featsel.models.dual import warn_unconverged
from featsel.models.expansion import clop_kernel, expansion, kernel_space
from featsel.models.newton import newton, ridge_in_columns, ridge_in_rows
from featsel.numerics.kernels import LINEAR
from featsel.problem.data import Data
from featsel.problem.target import Labels
from featsel.runtime.blas import blas_threads_for
from featsel.runtime.memory import memory_limit
from featsel.runtime.parameters import (
    Count,
    NonNegative,
    Positive,
    estimator,
    whole,
)
from featsel.runtime.records import Kernel, Stopping
from featsel.runtime.types import Array, Table

CACHE_BYTES = 1 << 30
# The largest linear systems that Newton's method is given.
NEWTON_ROWS, NEWTON_COLUMNS = 8000, 2000


class Machine(NamedTuple):
    """One class against the rest."""

    coefficients: Array
    intercept: float
    steps: int
    converged: bool


@estimator
class KernelSVC(Decider, Learner):
    """The squared-slack support vector classifier of CLOP (Guyon et al., 2006), dense or sparse.

    The kernel is ``(coef0 + x.z)**degree * exp(-gamma * |x - z|**2)``, on X as it is given. It
    minimises ``|w|**2 / 2 + sum(slack**2) / (2 * shrinkage)``. With more than two classes, each
    is trained against the rest.

    Parameters
    ----------
    coef0 : float, default=0.0
        The polynomial's constant.
    degree : int, default=1
        The polynomial's degree; 0 leaves a Gaussian kernel.
    gamma : float, default=0.0
        The Gaussian's factor; 0 leaves a polynomial.
    shrinkage : float, default=0.001
        The ridge on the kernel's diagonal: 1 / (2 C).
    n_jobs : int or None, default=None
        The number of threads. None uses all available cores.
    verbose : bool, int or None, default=None
        Show a progress bar. None shows it after three seconds, in a terminal or a notebook.
    tol : float, default=0.0001
        The error that may remain in the margins, which are 1.
    max_iter : int or None, default=None
        A cap on pairwise steps. None sets one from the rows, and goes on with Newton's method if it
        is reached.

    Attributes
    ----------
    support_ : array
        The rows of the support vectors.
    dual_coef_, intercept_ : array
        A row and a value for each machine: one for two classes, else one a class.
    coef_ : array
        The weights of the columns, with a linear kernel.
    support_vectors_ : array or sparse matrix
        With any other kernel.
    n_iter_ : int
        The solver's steps, for the machine that took most.

    Examples
    --------
    >>> from featsel.models import KernelSVC
    >>> X, y = [[0, 0], [1, 1], [0, 1], [1, 0]], [0, 0, 1, 1]
    >>> KernelSVC(degree=0, gamma=1).fit(X, y).predict(X)
    array([0, 0, 1, 1])
    """

    coef0: NonNegative = field(default=0.0, kw_only=False)
    degree: Annotated[int, whole(0)] = field(default=1, kw_only=False)
    gamma: NonNegative = field(default=0.0, kw_only=False)
    shrinkage: NonNegative = field(default=1e-3, kw_only=False)
    tol: Positive = 1e-4
    max_iter: Count | None = None

    def fit(self, X: Table, y: Any) -> Self:
        with self._job() as job:
            data, labels = self._training_set(X, y, job)
            data = data.by_rows()
            linear = self.degree == 1 and self.gamma == 0
            # These kernels do not see a shift, which keeps large offsets from cancelling.
            shift = data.extent().mean * (linear or self.degree == 0)
            kernel = LINEAR if linear else clop_kernel(self)
            signs = labels.signs().T
            narrow = data.columns <= min(NEWTON_COLUMNS, data.rows / 10)
            found = self._train_in_columns(data, signs, shift) if linear and narrow else None
            machines, weights = found or (self._train(data, labels, signs, shift, kernel), None)
        coefficients, intercepts, steps, converged = map(np.array, zip(*machines, strict=True))
        if not converged.all():
            advice = "scale the data with Standardize or Normalize, or raise shrinkage or max_iter"
            warn_unconverged(data.owner, advice)
        for stale in ("coef_", "support_vectors_"):
            self.__dict__.pop(stale, None)
        self.classes_, self.n_iter_ = labels.classes, int(steps.max())
        self.support_ = np.flatnonzero(coefficients.any(axis=0))
        self.dual_coef_, self.intercept_ = coefficients.take(self.support_, axis=1), intercepts
        if weights is not None:
            self.coef_ = weights
        elif linear:
            self._collapse(data.values[self.support_], signs[:, self.support_], shift)
        else:
            self.support_vectors_ = data.values[self.support_]
        self._kernel, self._shift = tuple(kernel), shift
        self._remember(data.schema)
        return self

    def decision_function(self, X: Table) -> Array:
        with self._job() as job:
            data = self._new_data(X, job)
            if hasattr(self, "coef_"):
                return as_decisions(linear_outputs(data, self.coef_, self.intercept_))
            machine = self.support_vectors_, self.dual_coef_, self.intercept_
            return expansion(data, Kernel._make(self._kernel), self._shift, *machine)

    def _may_use_newton(self) -> bool:
        return self.max_iter is None and self.shrinkage > 0

    def _train_in_columns(
        self, data: Data, signs: Array, shift: Array
    ) -> tuple[list[Machine], Array] | None:
        if not self._may_use_newton():
            return None
        shift = shift * (not data.is_sparse)
        X = data.values.astype(np.float64) if data.is_sparse else data.values - shift
        machines, weights = [], []
        for own in signs:
            with blas_threads_for(data.rows * data.columns**2):
                found = newton(ridge_in_columns(X), own, self.shrinkage, self.tol)
            if not found:
                return None
            point, steps = found
            coefficients = own * np.maximum(1 - own * point.outputs, 0) / self.shrinkage
            intercept = point.intercept - shift @ point.weights
            machines.append(Machine(coefficients, intercept, steps, True))
            weights.append(point.weights)
        return machines, np.array(weights)

    def _train(
        self, data: Data, labels: Labels, signs: Array, shift: Array, kernel: Kernel
    ) -> list[Machine]:
        problem = data.job, data.matrix, kernel_space(shift), kernel
        rescue = self._may_use_newton() and data.rows <= NEWTON_ROWS
        # The first cap takes about as long as Newton's method would.
        cap = 1000 + data.rows**2 // 40 + 30 * data.rows if rescue else 10**6 + 1000 * data.rows
        stopping = Stopping(float(self.tol), int(self.max_iter or cap))
        room = min(CACHE_BYTES, memory_limit() // 4)
        solutions = _featsel.train_svm(*problem, labels.machines, self.shrinkage, stopping, room)
        machines = [Machine(**solution) for solution in solutions]
        matrix = cache(lambda: _featsel.kernel_matrix(*problem).reshape(data.rows, -1))
        for place, machine in enumerate(machines):
            if rescue and not machine.converged:
                found = newton(ridge_in_rows(matrix()), signs[place], self.shrinkage, self.tol)
                if found:
                    point, steps = found
                    machines[place] = Machine(point.weights, point.intercept, cap + steps, True)
        return machines

    def _collapse(self, vectors: Table, signs: Array, shift: Array) -> None:
        """Sums a linear kernel's support vectors into `coef_`."""
        duals = self.dual_coef_
        self.coef_ = np.asarray(
            duals @ (vectors - shift if isinstance(vectors, np.ndarray) else vectors)
        )
        # The solver's intercept is for shifted rows. Each support vector tells the true one.
        told = signs - self.shrinkage * duals - (vectors @ self.coef_.T).T
        self.intercept_ = np.average(told, axis=1, weights=duals != 0)
