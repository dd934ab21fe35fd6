"""Scoring models on the best few columns, for several sizes from one ranking."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone, is_classifier
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.feature_selection import RFE

from featsel.base.selector import Selector
from featsel.choose.judge import Judge
from featsel.choose.wrapping import weight_arguments
from featsel.numerics.ties import order_by
from featsel.problem.containers import take_columns
from featsel.runtime.threads import Job
from featsel.runtime.types import Array, Table


def ranking_up_to(selector: Any, k: int) -> Any:
    """Sets an unfitted selector to tell its best `k` columns apart."""
    if isinstance(selector, Selector):
        return selector.set_params(k=k)
    # scikit-learn's elimination gives all its survivors one rank.
    return selector.set_params(n_features_to_select=1) if type(selector) is RFE else selector


def can_rank(fitted: Any) -> bool:
    return hasattr(fitted, "ranking_") or hasattr(fitted, "scores_")


def ranking_of(fitted: Any) -> Array:
    if hasattr(fitted, "ranking_"):
        return fitted.ranking_
    if not can_rank(fitted):
        name = type(fitted).__name__
        raise ValueError(f"{name} has neither ranking_ nor scores_, so it cannot be cut to a size")
    return order_by(np.nan_to_num(fitted.scores_, nan=-np.inf)).argsort() + 1


def best_columns(fitted: Any, k: int) -> Array:
    if isinstance(fitted, Selector):
        return fitted.set_params(k=k).get_support(indices=True)
    return np.sort(np.argsort(ranking_of(fitted), kind="stable")[:k])


class Rows(NamedTuple):
    """Some rows, as another library's estimator takes them."""

    X: Table
    y: Array
    weights: Array | None = None


def score_choices(
    choices: Sequence[Array], model: Any, scorer: Any, train: Rows, test: Rows
) -> list[float]:
    """With no column, the model is one that always says the same."""
    scores, job = {}, Job()
    weighting = {} if test.weights is None else {"sample_weight": test.weights}
    for columns in choices:
        # A selector that has found its own size gives the same columns again.
        if (key := columns.tobytes()) in scores:
            continue
        if len(columns):
            known, new = (take_columns(rows.X, columns, job) for rows in (train, test))
            own = clone(model)
            if isinstance(own, Judge):
                own.nominal = own.nominal[columns]
        else:
            known, new = (np.zeros((len(rows.y), 1)) for rows in (train, test))
            own = DummyClassifier() if is_classifier(model) else DummyRegressor()
        own.fit(known, train.y, **weight_arguments(own, train.weights))
        scores[key] = scorer(own, new, test.y, **weighting)
    return [scores[columns.tobytes()] for columns in choices]
