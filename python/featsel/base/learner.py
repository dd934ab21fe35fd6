"""What the classifiers and the preprocessing steps share."""

from typing import Any

import numpy as np
from scipy import special
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from featsel.base.fitted import KnowsColumns
from featsel.problem.containers import as_container
from featsel.problem.data import Data
from featsel.problem.read_data import read_data
from featsel.problem.read_target import read_labels
from featsel.problem.target import Labels
from featsel.problem.vectors import require_same_order
from featsel.runtime.memory import batches
from featsel.runtime.parameters import check_parameters
from featsel.runtime.threads import Job, Threaded
from featsel.runtime.types import Array, Table


class Learner(KnowsColumns, Threaded, BaseEstimator):
    """An estimator that reads X as numbers, dense or sparse. Its `fit` ends with `_remember`."""

    def _training_data(self, X: Table, job: Job) -> Data:
        data = read_data(X, job, type(self).__name__)
        data.refuse_nominal(data.owner)
        return data

    def _training_set(self, X: Table, y: Any, job: Job) -> tuple[Data, Labels]:
        data = self._training_data(X, job)
        require_same_order(X, y=y)
        return data, read_labels(y, data.rows, data.owner)

    def _new_data(self, X: Table, job: Job) -> Data:
        check_is_fitted(self)
        if not hasattr(self, "_schema"):  # A step that needs no fit.
            return self._training_data(X, job)
        self._require_columns(X := as_container(X))
        return read_data(X, job, type(self).__name__, known=self._schema)

    def _job(self) -> Job:
        check_parameters(self)
        return super()._job()

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


class Decider(ClassifierMixin):
    """A classifier whose `decision_function` has a column for each class, or one for two."""

    def predict(self, X: Table) -> Array:
        """The class with the largest output. Of two, the later wins if the output is above zero."""
        outputs = self.decision_function(X)
        return self.classes_[
            (outputs > 0).astype(np.intp) if outputs.ndim == 1 else outputs.argmax(1)
        ]

    def score(self, X: Table, y: Any, sample_weight: Any = None) -> float:
        """The share of the rows whose class is predicted rightly."""
        require_same_order(X, y=y, sample_weight=sample_weight)
        return super().score(X, y, sample_weight)


class LogOdds(Decider):
    """A classifier whose `_log_odds` gives, by rows, each machine's class against its rest."""

    def decision_function(self, X: Table) -> Array:
        """The log-odds of two classes. With more, the log-probability of each against the rest."""
        odds = self._log_odds(X)
        return odds[:, 0] if odds.shape[1] == 1 else special.log_expit(odds)

    def predict_proba(self, X: Table) -> Array:
        return probabilities(self.decision_function(X))


def probabilities(decisions: Array) -> Array:
    if decisions.ndim == 1:
        decisions = np.column_stack([np.zeros_like(decisions), decisions])
    return special.softmax(decisions, axis=1)


def linear_outputs(data: Data, coefficients: Array, intercepts: Array) -> Array:
    """Rows x outputs. Refuses NaN and infinity."""
    X = data.values
    with np.errstate(invalid="ignore", over="ignore"):
        if data.is_sparse or X.dtype == np.float64:
            outputs = X @ coefficients.T
        else:
            # numpy would convert the whole of X at once.
            parts = batches(data.rows, data.columns, 1 << 16)
            outputs = np.vstack([X[rows].astype(np.float64) @ coefficients.T for rows in parts])
    if not np.isfinite(outputs).all():
        data.refuse_values(allow_nan=False)
    return outputs + intercepts


def as_decisions(outputs: Array) -> Array:
    return outputs[:, 0] if outputs.shape[1] == 1 else outputs


def model_outputs(model: Any, X: Table) -> Array:
    """Any classifier's outputs, in the shape of a `Decider`'s and with zero as undecided."""
    if hasattr(model, "decision_function"):
        return np.asarray(model.decision_function(X), dtype=np.float64)
    if hasattr(model, "predict_proba"):
        votes = np.asarray(model.predict_proba(X))
    else:
        votes = (np.asarray(model.predict(X))[:, None] == model.classes_).astype(np.float64)
    return votes[:, 1] - votes[:, 0] if votes.shape[1] == 2 else votes - 1 / votes.shape[1]
