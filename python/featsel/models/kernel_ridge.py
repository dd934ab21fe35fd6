"""CLOP's kernel ridge classifier."""

from dataclasses import field
from typing import Annotated, Any, Self

import numpy as np

from featsel import _featsel
from featsel.base.learner import Decider, Learner
from featsel.models.expansion import clop_kernel, expansion, kernel_space
from featsel.numerics.kernels import require_kernel_memory
from featsel.numerics.ridge import RidgePath
from featsel.runtime.parameters import (
    POSITIVE,
    NonNegative,
    Positive,
    estimator,
    list_of,
    whole,
)
from featsel.runtime.records import Kernel
from featsel.runtime.types import Array, Table


@estimator
class KernelRidgeClassifier(Decider, Learner):
    """Kernel ridge regression on the labels as -1 and 1 (Guyon, 2005).

    The kernel is `KernelSVC`'s, on X as it is given, so put `Standardize` or `Normalize` first.
    There is no intercept but what `coef0` supplies. With more than two classes, each is set
    against the rest.

    Parameters
    ----------
    coef0 : float, default=1.0
        The polynomial's constant.
    degree : int, default=1
        The polynomial's degree.
    gamma : float, default=0.0
        The Gaussian's factor.
    shrinkage : float, list of floats above 0 or None, default=None
        The ridge on the kernel's diagonal, or candidates for it. None tries the kernel's largest
        eigenvalue times 1, 0.1, ... 1e-10.
    n_jobs : int or None, default=None
        The number of threads. None uses all available cores.
    verbose : bool, int or None, default=None
        Show a progress bar. None shows it after three seconds, in a terminal or a notebook.
    balance : bool, default=False
        Give each class the other's size as its target, so that they sum to 0.

    Attributes
    ----------
    shrinkage_ : float
        The candidate of least leave-one-out error.
    loo_errors_ : array
        The mean squared leave-one-out residual of each candidate.
    dual_coef_ : array
        A row for each machine.

    Examples
    --------
    >>> from featsel.models import KernelRidgeClassifier
    >>> KernelRidgeClassifier().fit([[-2], [-1], [1], [2]], [0, 0, 1, 1]).predict([[3]])
    array([1])
    """

    coef0: NonNegative = field(default=1.0, kw_only=False)
    degree: Annotated[int, whole(0)] = field(default=1, kw_only=False)
    gamma: NonNegative = field(default=0.0, kw_only=False)
    shrinkage: Positive | Annotated[Any, list_of("floats above 0", POSITIVE.accepts)] | None = (
        field(default=None, kw_only=False)
    )
    balance: bool = False

    def fit(self, X: Table, y: Any) -> Self:
        with self._job() as job:
            data, labels = self._training_set(X, y, job)
            data, kernel = data.by_rows(), clop_kernel(self)
            require_kernel_memory(data.rows, data.owner)
            shift = data.extent().mean * (self.degree == 0)
            matrix = _featsel.kernel_matrix(job, data.matrix, kernel_space(shift), kernel)
        targets = labels.signs()
        path = RidgePath(
            matrix.reshape(data.rows, -1), targets - self.balance * targets.mean(axis=0)
        )
        usual = (path.values[-1] or 1) * np.logspace(0, -10, 11)
        candidates = usual if self.shrinkage is None else np.ravel(self.shrinkage)
        self.loo_errors_ = path.left_out_errors(candidates)
        self.classes_, self.shrinkage_ = (
            labels.classes,
            float(candidates[self.loo_errors_.argmin()]),
        )
        self.dual_coef_ = path.duals(self.shrinkage_).T.copy()
        self._kernel, self._shift, self._basis = tuple(kernel), shift, data.values.copy()
        self._remember(data.schema)
        return self

    def decision_function(self, X: Table) -> Array:
        with self._job() as job:
            data = self._new_data(X, job)
            return expansion(
                data, Kernel._make(self._kernel), self._shift, self._basis, self.dual_coef_, 0
            )
