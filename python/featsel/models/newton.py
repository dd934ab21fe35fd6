"""The finite Newton method for the squared-slack SVM (Keerthi & DeCoste, 2005).

Pairwise steps crawl where the classes overlap and the shrinkage is small. Newton steps do not
mind that, but each solves a linear system: in the columns, or in the rows inside the margin.
"""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np
from scipy import linalg, optimize

from featsel.numerics.ridge import kernel_ridge, solve_ridged
from featsel.problem.containers import as_dense
from featsel.runtime.types import Array, Table

MOST_STEPS = 100


class Point(NamedTuple):
    # A weight for each column or for each row.
    weights: Array
    # Whatever makes `weights @ metric` the squared norm of the normal vector.
    metric: Array
    intercept: float
    outputs: Array

    def plus(self, size: float, other: "Point") -> "Point":
        pairs: Iterable[tuple[Any, Any]] = zip(self, other, strict=True)
        return Point._make(a + size * b for a, b in pairs)


# The least-squares fit of the signs on the masked rows, under the penalty.
Ridge = Callable[[Array, Array, float], Point]


def ridge_in_columns(X: Table) -> Ridge:
    def fit(active: Array, signs: Array, shrinkage: float) -> Point:
        rows, targets = X[active], signs[active]
        gram, centre = as_dense(rows.T @ rows), np.asarray(rows.mean(axis=0)).ravel()
        gram -= len(targets) * np.outer(centre, centre)
        weights = solve_ridged(gram, shrinkage, rows.T @ (targets - targets.mean()))
        intercept = targets.mean() - centre @ weights
        return Point(weights, weights, intercept, X @ weights + intercept)

    return fit


def ridge_in_rows(kernel: Array) -> Ridge:
    def fit(active: Array, signs: Array, shrinkage: float) -> Point:
        duals, (intercept,) = kernel_ridge(kernel[np.ix_(active, active)], shrinkage, signs[active])
        weights = np.zeros(len(signs))
        weights[active] = duals[:, 0]
        metric = kernel @ weights
        return Point(weights, metric, intercept, metric + intercept)

    return fit


def newton(ridge: Ridge, signs: Array, shrinkage: float, tol: float) -> tuple[Point, int] | None:
    """The optimum and the steps that it took, or None if rounding keeps it out of reach."""
    point, active = None, np.ones(len(signs), bool)
    for steps in range(1, MOST_STEPS + 1):
        try:
            goal = ridge(active, signs, shrinkage)
        except linalg.LinAlgError:
            return None
        slack = 1 - signs * goal.outputs
        # A row's coefficient is its slack over the shrinkage, so both must be near zero.
        if np.where(active, -slack / min(shrinkage, 1), slack).max() <= tol:
            return goal, steps
        point = goal if point is None else _line_search(point, goal, signs, shrinkage)
        inside = signs * point.outputs < 1
        active = inside if inside.any() else active
    return None


def _line_search(start: Point, goal: Point, signs: Array, shrinkage: float) -> Point:
    step = goal.plus(-1, start)
    slack, change = 1 - signs * start.outputs, signs * step.outputs
    level, curvature = step.weights @ start.metric, step.weights @ step.metric

    def slope(size: float) -> float:
        return shrinkage * (level + size * curvature) - change @ np.maximum(
            slack - size * change, 0
        )

    return start.plus(optimize.brentq(slope, 0, 1), step) if slope(0) < 0 < slope(1) else goal
