"""Recursive feature elimination."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Literal

import numpy as np

from featsel import _featsel
from featsel.base.capabilities import Capabilities
from featsel.base.result import Result
from featsel.base.search import Search, path_of
from featsel.base.selector import Weighted
from featsel.models.dual import Duals, warn_unconverged
from featsel.models.evidence import Spectrum
from featsel.numerics.kernels import LINEAR, Kernelized, kernel_values, require_kernel_memory
from featsel.numerics.scaled import Scaled, Spread, spread_of, standardized
from featsel.problem.containers import matrix_parts
from featsel.problem.problem import Problem
from featsel.problem.target import Labels
from featsel.runtime.blas import ONE_BLAS_THREAD
from featsel.runtime.memory import require_memory
from featsel.runtime.parameters import (
    Count,
    Positive,
    estimator,
)
from featsel.runtime.records import Kernel, Schedule, Space, Stopping
from featsel.runtime.threads import Job
from featsel.runtime.types import Array
from featsel.selectors.schedule import Step, schedule

# One swap of near-equal columns changes all later rounds. At this error, swaps are rare.
TOLERANCE = 1e-6


@estimator
class Elimination(Kernelized, Search):
    """Ranks every column, so `k` can be changed freely after `fit`.

    Parameters
    ----------
    step
        What a round drops: a count, or a fraction of what remains. 'halving' is CLOP's schedule: to
        the next power of two, and then by halves.
    """

    step: Step = 0.1

    def _rank(
        self,
        problem: Problem,
        constant: Array,
        eliminate: Callable[[Schedule], "_featsel.ScoredPicks"],
    ) -> Result:
        data, keep = problem.data, problem.keep
        rounds = schedule(self.step, constant, keep)
        found = eliminate(rounds)
        sizes, scores = np.array(rounds.sizes), np.zeros(data.columns)
        scores[rounds.columns] = found["scores"]
        return path_of(self, problem, found["picks"], scores, constant, sizes_=sizes)

    @ONE_BLAS_THREAD
    def _rank_by_kernel(
        self,
        problem: Problem,
        Z: Scaled,
        constant: Array,
        train: Callable[[Array], Array],
        weights: Array | None = None,
    ) -> Result:
        """`train` turns a kernel matrix into the duals, machines x rows."""
        job = problem.data.job

        def weigh(columns: Array) -> Array:
            part = Z.take(columns)
            products = part.row_products()
            (kernel,) = self._kernels(products, weights=weights)
            return _saliency(job, part, products, kernel, train(kernel_values(kernel, products)))

        return self._rank(problem, constant, partial(_featsel.eliminate, job, weigh))


def _saliency(job: Job, Z: Scaled, products: Array, kernel: Kernel, duals: Array) -> Array:
    if kernel == LINEAR:
        return (Z.transposed_times(duals.T) ** 2).sum(axis=1) / 2
    support = np.flatnonzero(duals.any(axis=0))
    duals, products = duals[:, support], products[np.ix_(support, support)]
    pairs = products.ravel(), (duals.T @ duals).ravel()
    return _featsel.saliency(job, matrix_parts(Z.values[support]), Z.means, kernel, *pairs)


@estimator
class SVMRFE(Weighted, Elimination):
    """Recursive feature elimination with a support vector machine (Guyon et al., 2002).

    Each round trains a squared-hinge SVM, from the last round's solution, and drops the columns
    that matter least: by w^2 / 2, or with a kernel by how much its cost falls without them. With
    more than two classes, each is set against the rest and the measures add.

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
    kernel : {"linear", "poly", "rbf"}, default="linear"
        The kernel: x.z; (x.z + coef0)**degree; or exp(-gamma |x - z|**2).
    degree : int, default=3
        The polynomial kernel's degree.
    coef0 : float or None, default=None
        The polynomial kernel's constant. None is the rows' mean squared distance from their centre,
        so that the highest power does not drown the others on wide data.
    gamma : float or None, default=None
        The Gaussian kernel's factor. None sets it from the data.
    step : int, float or {"halving"}, default=0.1
        What a round drops: a count, or a fraction of what remains. 'halving' is CLOP's schedule: to
        the next power of two, and then by halves.
    C : float, default=1.0
        The weight of the squared slacks.
    class_weight : {"balanced"} or None, default=None
        'balanced' gives every class the same total weight.
    scale : bool, default=True
        Centre each column, and divide it by its range.
    tol : float or None, default=None
        The error that may remain in the margins, which are 1. None is 1e-6. A larger one is
        quicker, and can reorder columns of nearly equal weight.
    max_sweeps : int, default=5000
        A cap on the sweeps of a linear round.

    Attributes
    ----------
    scores_, gains_ : array
        Each column's measure in the first round; and along `order_`, in the round that dropped it.
    sizes_ : array
        The number of columns in each round.

    Examples
    --------
    >>> import numpy as np
    >>> from featsel import SVMRFE
    >>> X = np.random.default_rng(0).normal(size=(100, 64))
    >>> selector = SVMRFE(k=2, step=0.5).fit(X, X[:, 3] + X[:, 5] > 0)
    >>> selector.get_support(indices=True), selector.sizes_
    (array([3, 5]), array([64, 32, 16,  8,  4,  2,  1]))
    """

    C: Positive = 1.0
    class_weight: Literal["balanced"] | None = None
    scale: bool = True
    tol: Positive | None = None
    max_sweeps: Count = 5000

    capabilities = Capabilities(weights=True)

    def _learn(self, problem: Problem) -> Result:
        problem = problem.without_weightless()
        data, target = problem.data, problem.labels
        if self.class_weight:
            balance = (target.sizes.mean() / target.sizes)[target.class_of]
            target = Labels.of(target.classes, target.class_of, target.weights * balance)
            problem = replace(problem, target=target)
        spread, extent = spread_of(data, target.weights), data.extent()
        scale = (extent.to_unit_range if self.scale else 1.0) * ~spread.constant
        spread = spread._replace(mean=spread.mean * self.scale, shift=spread.shift * self.scale)
        if self.kernel == "linear":
            return self._rank_linearly(problem, spread, scale)
        require_kernel_memory(data.rows, data.owner)
        duals = Duals(data.job, target.signs(), self.tol or TOLERANCE)
        ridge = np.diag(self._ridges(target))
        Z = Scaled.of(data, spread.mean, scale)
        ranked = self._rank_by_kernel(
            problem, Z, spread.constant, lambda kernel: duals.solve(kernel + ridge), target.weights
        )
        if not duals.converged:
            warn_unconverged(data.owner, "lower C, or leave scale=True")
        return ranked

    def _ridges(self, target: Labels) -> Array:
        return 1 / (2 * self.C * target.weights)

    def _rank_linearly(self, problem: Problem, spread: Spread, scale: Array) -> Result:
        data, target = problem.data, problem.labels
        machines = len(target.contrasts)
        shape = f"{data.owner} with {machines:,} machines"
        require_memory(
            3 * machines * (data.rows + data.columns), shape, "use a filter such as FTest"
        )

        def eliminate(rounds: Schedule) -> "_featsel.ScoredPicks":
            found = _featsel.eliminate_by_linear_svm(
                data.job,
                data.matrix,
                Space(spread.shift, scale),
                means=(spread.mean - spread.shift) * scale,
                machines=target.machines,
                ridges=self._ridges(target),
                stopping=Stopping(self.tol or TOLERANCE, self.max_sweeps),
                schedule=rounds,
            )
            if not found["converged"]:
                warn_unconverged(data.owner, "lower C, leave scale=True, or raise max_sweeps")
            return found["ranking"]

        return self._rank(problem, spread.constant, eliminate)


@estimator
class LSSVMRFE(Elimination):
    """Recursive feature elimination with a least-squares SVM (Lu et al., 2003).

    As `SVMRFE`, but each round solves a linear system in the rows, so they should be few.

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
    kernel : {"linear", "poly", "rbf"}, default="linear"
        The kernel: x.z; (x.z + coef0)**degree; or exp(-gamma |x - z|**2).
    degree : int, default=3
        The polynomial kernel's degree.
    coef0 : float or None, default=None
        The polynomial kernel's constant. None is the rows' mean squared distance from their centre,
        so that the highest power does not drown the others on wide data.
    gamma : float or None, default=None
        The Gaussian kernel's factor. None sets it from the data.
    step : int, float or {"halving"}, default=0.1
        What a round drops: a count, or a fraction of what remains. 'halving' is CLOP's schedule: to
        the next power of two, and then by halves.
    C : float or None, default=None
        The weight of the squared errors, which the papers call gamma. None takes the value of
        greatest evidence.
    scale : bool, default=True
        Give each column unit variance. Columns are always centred.

    Examples
    --------
    >>> import numpy as np
    >>> from featsel import LSSVMRFE
    >>> X = np.random.default_rng(0).normal(size=(100, 10))
    >>> selector = LSSVMRFE(k=2, kernel="poly", degree=2)
    >>> selector.fit(X, X[:, 3] * X[:, 5] > 0).get_support(indices=True)
    array([3, 5])
    """

    C: Positive | None = None
    scale: bool = True

    def _learn(self, problem: Problem) -> Result:
        data, target = problem.data, problem.labels
        require_kernel_memory(data.rows, data.owner)
        (Z, spread, _), signs = standardized(data, self.scale), target.signs()

        def train(kernel: Array) -> Array:
            spectrum = Spectrum(kernel, signs)
            return spectrum.solve(1 / self.C if self.C else spectrum.best_ridge)[0].T

        return self._rank_by_kernel(problem, Z, spread.constant, train)
