"""Stepwise logistic regression."""

import numpy as np
from scipy import special

from featsel import _featsel
from featsel.base.capabilities import Capabilities
from featsel.base.result import Result
from featsel.base.search import Search, path_of, plan_of
from featsel.numerics.scaled import Scaled, standardized
from featsel.numerics.ties import best_of
from featsel.problem.problem import Problem
from featsel.runtime.blas import ONE_BLAS_THREAD
from featsel.runtime.memory import batches
from featsel.runtime.parameters import Share, estimator
from featsel.runtime.records import Plan
from featsel.runtime.types import Array

# Keeps the weights finite under separation, and moves a statistic by less than rounding shows.
RIDGE = 1e-8
# The size of a search that ends by itself.
ENDLESS = int(np.iinfo(np.uintp).max)


class Logistic:
    """The fit of `signs` on a design whose columns may be collinear."""

    def __init__(self, design: Array, signs: Array, start: Array | None = None) -> None:
        self.design, self.signs = design, signs
        self.weights = np.zeros(design.shape[1]) if start is None else start
        self.deviance = self._deviance(self.weights)
        for _ in range(100):
            margins = signs * (design @ self.weights)
            self.residuals = signs * special.expit(-margins)
            self.variances = special.expit(margins) * special.expit(-margins)
            hessian = design.T @ (design * self.variances[:, None]) + RIDGE * np.eye(
                design.shape[1]
            )
            self.covariance = np.linalg.pinv(hessian, hermitian=True)
            self.separates = bool((margins > 0).all())
            gradient = design.T @ self.residuals - RIDGE * self.weights
            step = self.covariance @ gradient
            if gradient @ step < 1e-11:
                break
            while (deviance := self._deviance(self.weights + step)) > self.deviance + 1e-9:
                step /= 2
            self.weights, self.deviance = self.weights + step, deviance

    def _deviance(self, weights: Array) -> float:
        margins = self.signs * (self.design @ weights)
        return 2 * np.logaddexp(0, -margins).sum() + RIDGE * weights @ weights

    def score_tests(self, Z: Scaled) -> Array:
        """Of adding each column. One that the design already spans gets 0."""
        squares, weighted = Z.column_squares(self.variances), self.design * self.variances[:, None]
        left = squares.copy()
        for block in batches(len(left), self.design.shape[1], 1 << 22):
            shared = Z.take(block).transposed_times(weighted)
            left[block] -= (shared @ self.covariance * shared).sum(axis=1)
        return Z.transposed_times(self.residuals) ** 2 / np.where(
            left > 1e-7 * squares, left, np.inf
        )

    def wald_tests(self) -> Array:
        return self.weights**2 / self.covariance.diagonal()

    def without(self, place: int) -> "Logistic":
        return Logistic(np.delete(self.design, place, axis=1), self.signs)

    def including(self, column: Array) -> "Logistic":
        return Logistic(np.c_[self.design, column], self.signs, np.r_[self.weights, 0])


class Steps:
    """The state of the search: one model for each class that is set against the rest."""

    def __init__(
        self, Z: Scaled, signs: Array, plan: Plan, p_enter: float, p_remove: float
    ) -> None:
        self.Z, self.plan = Z, plan
        self.to_enter, self.to_stay = special.chdtri(1, [p_enter, p_remove])
        self.models = [Logistic(np.ones((len(own), 1)), own) for own in signs.T]
        self.tests = np.max([model.score_tests(Z) for model in self.models], axis=0)
        # The members in order of entry, each with its statistic at that time.
        self.gains: dict[int, float] = {}
        self.seen: set[frozenset[int]] = set()

    def propose(self) -> int | None:
        if len(self.gains) >= self.plan.size or frozenset(self.gains) in self.seen:
            return None
        column = int(best_of(self.tests, 1)[0])
        return column if self.tests[column] > self.to_enter else None

    def accept(self, column: int) -> float:
        self.seen.add(frozenset(self.gains))
        gain = self.gains[column] = self.tests[column]
        values = self.Z.take([column]).dense()
        self.models = [model.including(values) for model in self.models]
        while len(self.gains) > len(self.plan.keep) and self._remove_weakest():
            pass
        tests = [model.score_tests(self.Z) for model in self.models if not model.separates]
        self.tests = np.max([np.zeros_like(self.tests), *tests], axis=0)
        self.tests[list(self.gains)] = 0
        return gain

    def _remove_weakest(self) -> bool:
        """Returns whether a member left."""
        kept = len(self.plan.keep)
        walds = np.max([model.wald_tests() for model in self.models], axis=0)[1 + kept :]
        if walds.min() >= self.to_stay:
            return False
        # Near separation Wald's statistic collapses, and would eject the best column.
        place = kept + int(walds.argmin())
        smaller = [model.without(1 + place) for model in self.models]
        losses = (a.deviance - b.deviance for a, b in zip(smaller, self.models, strict=True))
        if max(losses) >= self.to_stay:
            return False
        self.models = smaller
        del self.gains[list(self.gains)[place]]
        return True


@estimator
class StepwiseLogistic(Search):
    """Stepwise logistic regression (Hosmer & Lemeshow, 2000).

    The column with the best score test enters. Then the one with the worst Wald test leaves, if a
    likelihood-ratio test agrees. It stops when nothing enters, a set recurs, the classes are
    separated, or `k` is reached. With more than two classes, a column's statistic is its best
    for one class against the rest.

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
    p_enter : float or None, default=None
        A column enters below this p-value. None is `p_remove` over the number of tests in a step,
        so that noise seldom enters. The textbook's is 0.05.
    p_remove : float, default=0.05
        A column leaves above this p-value.

    Attributes
    ----------
    scores_, gains_ : array
        Each column's score statistic alone; and each pick's when it entered.

    Examples
    --------
    >>> import numpy as np
    >>> from featsel import StepwiseLogistic
    >>> X = np.random.default_rng(0).normal(size=(100, 10))
    >>> StepwiseLogistic().fit(X, X[:, 3] + X[:, 5] > 0).get_support(indices=True)
    array([3, 5])
    """

    p_enter: Share | None = None
    p_remove: Share = 0.05

    capabilities = Capabilities(finds_own_size=True, stops_at_k=True)

    @ONE_BLAS_THREAD
    def _learn(self, problem: Problem) -> Result:
        if (self.p_enter or 0) > self.p_remove:
            raise ValueError("p_enter is above p_remove, so a column would leave as it enters")
        data, target, plan = problem.data, problem.labels, plan_of(self, problem)
        Z, spread, _ = standardized(data)
        signs = target.signs(target.contrasts_of_pairs(data.owner))
        tried = max(int(np.count_nonzero(~spread.constant)) * signs.shape[1], 1)
        p_enter = self.p_remove / tried if self.p_enter is None else self.p_enter
        steps = Steps(Z, signs, plan, p_enter, self.p_remove)
        scores = steps.tests
        # Columns leave and may come back, so `steps` counts the members, and not the driver.
        _featsel.search(data.job, steps, Plan(plan.keep, ENDLESS))
        order, gains = np.array(list(steps.gains), np.intp), np.array(list(steps.gains.values()))
        return path_of(self, problem, {"order": order, "gains": gains}, scores, spread.constant)
