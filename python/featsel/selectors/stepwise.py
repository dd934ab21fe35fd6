"""Stepwise logistic regression."""

import numpy as np
from scipy import special

from featsel.base.search import Search
from featsel.numerics.scaled import Scaled, standardized
from featsel.numerics.ties import best_of
from featsel.problem.data import Data
from featsel.problem.target import Labels
from featsel.runtime.memory import batches
from featsel.runtime.parameters import estimator, optional, parameter, real
from featsel.runtime.types import Array

# Keeps the weights finite under separation, and moves a statistic by less than rounding shows.
RIDGE = 1e-8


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


@estimator("featsel")
class StepwiseLogistic(Search):
    """Stepwise logistic regression (Hosmer & Lemeshow, 2000).

    The column with the best score test enters. Then the one with the worst Wald test leaves, if a
    likelihood-ratio test agrees. It stops when nothing enters, a set recurs, the classes are
    separated, or `k` is reached. With more than two classes, a column's statistic is its best
    for one class against the rest.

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

    p_enter: float | None = parameter(
        optional(real(0, 1)),
        "A column enters below this p-value. None is `p_remove` over the number of tests in a "
        "step, so that noise seldom enters. The textbook's is 0.05.",
        default=None,
    )
    p_remove: float = parameter(real(0, 1), "A column leaves above this p-value.", default=0.05)

    _finds_own_size = True

    def _stops_at_k(self) -> bool:
        return True

    def _learn(self, data: Data, target: Labels) -> tuple[Array, Array]:
        if (self.p_enter or 0) > self.p_remove:
            raise ValueError("p_enter is above p_remove, so a column would leave as it enters")
        (Z, spread, _), (keep, size) = standardized(data), self._plan(data)
        signs = target.signs(target.contrasts_of_pairs(data.owner))
        models = [Logistic(np.ones((data.rows, 1)), own) for own in signs.T]
        tests = scores = np.max([model.score_tests(Z) for model in models], axis=0)
        gains: dict[int, float] = {}
        tried = max(int(np.count_nonzero(~spread.constant)) * len(models), 1)
        p_enter = self.p_remove / tried if self.p_enter is None else self.p_enter
        seen, (to_enter, to_stay) = set(), special.chdtri(1, [p_enter, self.p_remove])
        while len(gains) < size:
            is_kept = len(gains) < len(keep)
            pick = keep[len(gains)] if is_kept else int(best_of(tests, 1)[0])
            if not is_kept and (tests[pick] <= to_enter or frozenset(gains) in seen):
                break
            seen.add(frozenset(gains))
            gains[pick], column = tests[pick], Z.take([pick]).dense()
            models = [model.including(column) for model in models]
            while len(gains) > len(keep):
                walds = np.max([model.wald_tests() for model in models], axis=0)[1 + len(keep) :]
                place = len(keep) + int(walds.argmin())
                if walds.min() >= to_stay:
                    break
                # Near separation Wald's statistic collapses, and would eject the best column.
                smaller = [model.without(1 + place) for model in models]
                if (
                    max(a.deviance - b.deviance for a, b in zip(smaller, models, strict=True))
                    >= to_stay
                ):
                    break
                models = smaller
                del gains[list(gains)[place]]
            open_models = [model for model in models if not model.separates]
            tests = np.max([0 * scores, *(model.score_tests(Z) for model in open_models)], axis=0)
            tests[list(gains)] = 0
            data.job.report("selecting", len(gains))
        self._record(data, list(gains), list(gains.values()), spread.constant)
        return scores, spread.constant
