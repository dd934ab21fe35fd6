"""Training on some of the rows."""

from dataclasses import field
from typing import Annotated, Any, Self

import numpy as np
from sklearn.base import clone
from sklearn.utils import check_random_state
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from featsel.base.composite import Wrapper
from featsel.base.learner import model_outputs
from featsel.problem.folds import even_sample, places_in_class, take_rows
from featsel.problem.target import Labels
from featsel.runtime.parameters import (
    Count,
    Estimator,
    Seed,
    estimator,
    list_of,
    whole,
)
from featsel.runtime.types import Array, Table


@estimator
class Subsample(Wrapper):
    """A classifier that is trained on a sample of the rows, and predicts all.

    `fit` neither reads nor checks the other rows of X.

    Parameters
    ----------
    model : estimator
        Any scikit-learn classifier.
    n_samples : int or None, default=None
        How many rows to draw, without replacement and with at least one of each class. None is all
        or, with `balance`, as many of each class as the smallest has.
    balance : bool, default=False
        Draw equally from the classes. The others make up what one lacks.
    rows : list of row indices or None, default=None
        The rows to train on, in place of a random sample.
    random_state : int, RandomState or None, default=0
        The seed. With None, every fit draws anew.

    Attributes
    ----------
    model_ : estimator
    rows_ : array
        The rows that it was trained on.

    Examples
    --------
    >>> from featsel.models import NaiveBayes, Subsample
    >>> X, y = [[1], [2], [3], [4], [8], [9]], [0, 0, 0, 0, 1, 1]
    >>> len(Subsample(NaiveBayes(), balance=True).fit(X, y).rows_)
    4
    """

    model: Estimator = field(kw_only=False)
    n_samples: Count | None = field(default=None, kw_only=False)
    balance: bool = False
    rows: Annotated[Any, list_of("row indices", whole(0).accepts)] | None = None
    random_state: Seed = 0

    def fit(self, X: Table, y: Any) -> Self:
        labels = self._labels(X, y)
        rows = self._draw(labels) if self.rows is None else np.array(self.rows)
        if rows.max() >= len(labels.y):
            raise ValueError(f"rows has {rows.max()}, but X has {len(labels.y)} rows")
        if len(np.unique(labels.class_of[rows])) < len(labels.classes):
            raise ValueError("rows must hold every class of y")
        self.model_, self.rows_ = clone(self.model).fit(take_rows(X, rows), labels.y[rows]), rows
        self._record(X, labels)
        return self

    def _draw(self, labels: Labels) -> Array:
        rng, classes = check_random_state(self.random_state), len(labels.classes)
        if self.balance:
            count = self.n_samples or classes * int(labels.sizes.min())
            return even_sample(labels.class_of, count, rng.randint(2**31 - 1))
        keys = rng.random_sample(len(labels.y)) * (places_in_class(labels.class_of, rng) > 0)
        return np.sort(keys.argsort()[: max(self.n_samples or len(keys), classes)])

    def decision_function(self, X: Table) -> Array:
        check_is_fitted(self)
        return model_outputs(self.model_, X)

    def predict(self, X: Table) -> Array:
        check_is_fitted(self)
        return self.model_.predict(X)

    @available_if(lambda self: hasattr(self.model, "predict_proba"))
    def predict_proba(self, X: Table) -> Array:
        check_is_fitted(self)
        return self.model_.predict_proba(X)

    def _members(self) -> list[Any]:
        return [self.model]

    def _fitted_members(self) -> list[Any]:
        return [self.model_]
