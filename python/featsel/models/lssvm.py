"""The least-squares SVM with Bayesian inference."""

from typing import Any, Self

import numpy as np
from scipy import optimize

from featsel.base.learner import Learner, LogOdds
from featsel.models.evidence import Spectrum
from featsel.numerics.kernels import Kernelized, kernel_values, require_kernel_memory
from featsel.numerics.scaled import Scaled, standardized
from featsel.runtime.blas import ONE_BLAS_THREAD
from featsel.runtime.memory import batches
from featsel.runtime.parameters import Positive, estimator
from featsel.runtime.records import Kernel
from featsel.runtime.types import Array, Table


@estimator
class LSSVM(LogOdds, Kernelized, Learner):
    """The least-squares SVM (Suykens & Vandewalle, 1999), tuned by Bayesian evidence.

    The inference is that of Van Gestel et al. (2002).
    `latent_function` is the machine's own output. `decision_function`, `predict` and
    `predict_proba` give the posterior, which also weighs how uncertain that output is. With more
    than two classes, each is set against the rest. Time grows with the cube of the rows.

    Parameters
    ----------
    n_jobs : int or None, default=None
        The number of threads. None uses all available cores.
    verbose : bool, int or None, default=None
        Show a progress bar. None shows it after three seconds, in a terminal or a notebook.
    kernel : {"linear", "poly", "rbf"}, default="linear"
        The kernel: x.z; (x.z + coef0)**degree; or exp(-gamma |x - z|**2).
    degree : int, default=3
        The polynomial kernel's degree.
    coef0 : float or None, default=None
        The polynomial kernel's constant. None is the rows' mean squared distance from their centre,
        so that the highest power does not drown the others on wide data.
    gamma : float or None, default=None
        The Gaussian kernel's factor. None sets it from the data.
    C : float or None, default=None
        The weight of the squared errors, which the papers call gamma. None takes the value of
        greatest evidence.
    scale : bool, default=True
        Give each column unit variance. Columns are always centred.
    equal_priors : bool, default=False
        Take a class and its rest as equally likely, as the paper does.

    Attributes
    ----------
    C_, gamma_ : float
        As given, or as the evidence chose them. `gamma_` is 0 unless the kernel is Gaussian.
    log_evidence_ : float
        Differences between models of the same rows are log Bayes factors.
    dual_coef_, intercept_ : array
        A row and a value for each machine.

    Examples
    --------
    >>> from featsel.models import LSSVM
    >>> X, y = [[1], [2], [3], [7], [8], [9]], [0, 0, 0, 1, 1, 1]
    >>> LSSVM().fit(X, y).predict_proba([[2], [5], [8]])[:, 1].round(2)
    array([0. , 0.5, 1. ])
    """

    C: Positive | None = None
    scale: bool = True
    equal_priors: bool = False

    @ONE_BLAS_THREAD
    def fit(self, X: Table, y: Any) -> Self:
        with self._job() as job:
            data, labels = self._training_set(X, y, job)
            require_kernel_memory(data.rows, data.owner)
            Z, spread, factors = standardized(data, self.scale)
        products, signs, fixed = Z.row_products(), labels.signs(), self.C and 1 / self.C
        kernel = self._best_kernel(products, signs, fixed)
        matrix = kernel_values(kernel, products)
        spectrum = Spectrum(matrix, signs)
        ridge = fixed or spectrum.best_ridge
        duals, self.intercept_ = spectrum.solve(ridge)
        self.classes_, self.dual_coef_ = labels.classes, duals.T
        self.C_, self.gamma_, self.log_evidence_ = 1 / ridge, kernel.gamma, spectrum.evidence(ridge)

        self._kernel, self._scaling, self._basis = tuple(kernel), (spread.mean, factors), vars(Z)
        # The rest and the class of each machine, as weights that average over their rows.
        sides = np.stack([signs < 0, signs > 0], axis=-1).reshape(data.rows, -1)
        self._priors = np.zeros(sides.shape[1]) if self.equal_priors else np.log(sides.mean(axis=0))
        self._sides = sides / sides.sum(axis=0)
        self._side_kernels = matrix @ self._sides
        self._whitening = spectrum.vectors / np.sqrt(spectrum.values + ridge)
        self._whitening -= self._whitening.mean(axis=0)
        self._prior_variances = (duals * signs).sum(axis=0) / (data.rows - 1)
        self._remember(data.schema)
        return self

    def _best_kernel(self, products: Array, signs: Array, ridge: float | None) -> Kernel:
        """Chooses the kernel width with the highest evidence."""
        kernels = self._kernels(products, tuple(np.geomspace(1e-3, 100, 6)))
        if len(kernels) == 1:
            return kernels[0]

        def cost(log: float) -> float:
            return -Spectrum(kernel_values(Kernel(gamma=np.exp(log)), products), signs).evidence(
                ridge
            )

        best = min(np.log([kernel.gamma for kernel in kernels]), key=cost)
        found = optimize.minimize_scalar(
            cost, bounds=(best - 2.3, best + 2.3), options={"xatol": 0.05}
        )
        return Kernel(gamma=float(np.exp(found.x)))

    def latent_function(self, X: Table) -> Array:
        """Rows x machines: the fit to the labels as -1 and 1."""
        return self._by_batch(X, lambda kernels, _: kernels @ self.dual_coef_.T + self.intercept_)

    def _log_odds(self, X: Table) -> Array:
        return self._by_batch(X, self._posterior)

    def _by_batch(self, X: Table, outputs: Any) -> Array:
        data = self._new_data(X, self._job()).by_rows()
        data.require_finite()
        basis, parts = Scaled(**self._basis), []
        basis_norms, kernel = basis.row_squares(), Kernel._make(self._kernel)
        for rows in batches(data.rows, len(basis_norms), 1 << 22):
            Z = Scaled.of(data.take_rows(rows), *self._scaling)
            norms = Z.row_squares()
            kernels = kernel_values(kernel, Z.row_products(basis), (norms, basis_norms))
            parts.append(outputs(kernels, (kernel.coef0 + norms) ** kernel.degree))
        return np.concatenate(parts)

    def _posterior(self, kernels: Array, own: Array) -> Array:
        sides, side_kernels = self._sides, self._side_kernels
        duals, prior_variances = self.dual_coef_.repeat(2, axis=0), self._prior_variances.repeat(2)
        # In the kernel's space: each row's squared distance from each side's mean, and the part
        # of it that the training rows pin down.
        distances = own[:, None] - 2 * kernels @ sides + (sides * side_kernels).sum(axis=0)
        rows, centres = kernels @ self._whitening, side_kernels.T @ self._whitening
        known = np.column_stack([((rows - centre) ** 2).sum(axis=1) for centre in centres])
        variances = prior_variances * (1 / self.C_ + (distances - known).clip(0))
        errors = kernels @ duals.T - (duals.T * side_kernels).sum(axis=0)
        logs = self._priors - (np.log(variances) + errors**2 / variances) / 2
        return logs[:, 1::2] - logs[:, ::2]
