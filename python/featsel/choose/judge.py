"""The model that `SelectCV` scores where the user names none."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin

from featsel.base.learner import Decider, as_decisions, probabilities
from featsel.choose import gaussian
from featsel.choose.encoding import Encoding
from featsel.problem.data import Data
from featsel.problem.folds import even_sample
from featsel.problem.levels import number_levels
from featsel.problem.read_data import read_data
from featsel.problem.target import Numbers, class_targets
from featsel.runtime.blas import blas_threads_for
from featsel.runtime.threads import Job
from featsel.runtime.types import Array, Table

MOST_ROWS = 1500
GAMMA, RIDGE = 2.0, 0.3


class Judge(BaseEstimator):
    def __init__(self, nominal: Array, n_jobs: int | None = None) -> None:
        self.nominal, self.n_jobs = nominal, n_jobs

    def _train(self, X: Table, rows: Array, targets: Array, weights: Array) -> Self:
        job = Job(self.n_jobs)
        data = read_data(X, job, "SelectCV", categorical=self.nominal)
        self.encoding_ = Encoding.learn(data)
        self.basis_: Data = self.encoding_.apply(data).take_rows(rows)
        with blas_threads_for(len(rows) ** 3 / 3):
            self.machine_ = gaussian.train(self.basis_, targets, weights, "standard", GAMMA, RIDGE)
        return self

    def _outputs(self, X: Table) -> Array:
        data = self.encoding_.apply(
            read_data(X, self.basis_.job, "SelectCV", categorical=self.nominal)
        )
        return as_decisions(gaussian.outputs(self.machine_, self.basis_, data))


class ClassJudge(Decider, Judge):
    def fit(self, X: Table, y: Array, sample_weight: Array | None = None) -> Self:
        self.classes_, class_of = number_levels(y)
        rows = even_sample(class_of, MOST_ROWS)
        weights = None if sample_weight is None else sample_weight[rows]
        return self._train(X, rows, *class_targets(class_of[rows], len(self.classes_), weights))

    def decision_function(self, X: Table) -> Array:
        return self._outputs(X)

    def predict_proba(self, X: Table) -> Array:
        """Not calibrated, but in the order of the outputs, for the scorers that need them."""
        return probabilities(3 * self._outputs(X))


class NumberJudge(RegressorMixin, Judge):
    def fit(self, X: Table, y: Array, sample_weight: Array | None = None) -> Self:
        rows = even_sample(np.zeros(len(y), int), MOST_ROWS)
        weights = np.ones(len(y)) if sample_weight is None else sample_weight
        # The solver's single precision needs a y without a large offset.
        self.least_, self.span_ = y.min(), np.ptp(y)
        targets = Numbers(y, weights).in_unit_range()[rows, None]
        return self._train(X, rows, targets, weights[rows] / weights[rows].mean())

    def predict(self, X: Table) -> Array:
        return self.least_ + self.span_ * self._outputs(X)


def balanced_accuracy(model: Any, X: Table, y: Array, sample_weight: Array | None = None) -> float:
    """Over the classes that the fold has. scikit-learn's warns where it lacks one."""
    class_of, weights = (
        number_levels(y)[1],
        np.ones(len(y)) if sample_weight is None else sample_weight,
    )
    hits = np.bincount(class_of, weights * (model.predict(X) == y))
    return float(np.mean(hits / np.bincount(class_of, weights)))


# For each task: the default model, and the default score.
JUDGES = {"classification": ClassJudge, "regression": NumberJudge}
SCORINGS = {"classification": balanced_accuracy, "regression": "r2"}
