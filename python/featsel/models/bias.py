"""Moving a classifier's threshold."""

from dataclasses import field
from typing import Any, Literal, Self

import numpy as np
from sklearn.base import clone
from sklearn.utils.validation import check_is_fitted

from featsel import _featsel
from featsel.base.composite import Wrapper, held_out_outputs, usable_splits
from featsel.base.learner import model_outputs
from featsel.problem.folds import Folds
from featsel.runtime.parameters import Estimator, estimator
from featsel.runtime.types import Array, Table


@estimator
class Bias(Wrapper):
    """A classifier with its threshold moved to the least balanced error rate.

    With more than two classes, each class gets a threshold of its own.

    Parameters
    ----------
    model : estimator
        Any scikit-learn classifier.
    rule : {"ber", "equal_error", "average", "prevalence"}, default="ber"
        CLOP's four options: the least balanced error; equal error rates in both classes; the mean
        of those two thresholds, or zero if they lie a tenth of the outputs' range apart; and, in
        each batch that is predicted, the training share of positives. All but the first need two
        classes.
    cv : int, splitter, list of splits or None, default=5
        The folds whose held-out outputs set the threshold. Each class's rows are dealt to them in
        turn. None does as the CLOP toolbox, and uses the training outputs, which an overfit model
        separates.

    Attributes
    ----------
    model_ : estimator
        The model, fitted on all rows.
    threshold_ : float or array
        What `decision_function` subtracts from the model's outputs.

    Examples
    --------
    >>> import numpy as np
    >>> from featsel.metrics import ber
    >>> from featsel.models import Bias, NaiveBayes
    >>> y = np.arange(400) % 20 == 0
    >>> X = np.random.default_rng(0).normal(y, 1)[:, None]
    >>> ber(y, Bias(NaiveBayes()).fit(X, y).predict(X)) < ber(y, NaiveBayes().fit(X, y).predict(X))
    True
    """

    model: Estimator = field(kw_only=False)
    rule: Literal["ber", "equal_error", "average", "prevalence"] = "ber"
    cv: Folds | None = 5

    def fit(self, X: Table, y: Any, groups: Any = None) -> Self:
        """`groups` goes to a `cv` that splits by group."""
        labels = self._labels(X, y)
        if self.rule != "ber" and len(labels.classes) > 2:
            raise ValueError(f"rule={self.rule!r} needs two classes; y has {len(labels.classes)}")
        if groups is not None and not hasattr(self.cv, "split"):
            raise ValueError("groups needs a cv that splits by group, such as GroupKFold()")
        model = clone(self.model).fit(X, labels.y)
        if self.rule == "prevalence":
            self.threshold_, self._prevalence = 0.0, labels.class_of.mean()
        else:
            splits = None if self.cv is None else usable_splits(self.cv, X, labels, groups)
            outputs = held_out_outputs(model, X, labels, splits)
            self.threshold_ = self._threshold(*outputs)
            self._prevalence = None
        self.model_ = model
        self._record(X, labels)
        return self

    def decision_function(self, X: Table) -> Array:
        check_is_fitted(self)
        outputs = model_outputs(self.model_, X)
        if self._prevalence is None:
            return outputs - self.threshold_
        positives = int(self._prevalence * len(outputs) + 1e-9)
        return outputs - np.sort(outputs)[-1 - positives]

    def _threshold(self, outputs: Array, class_of: Array) -> Any:
        if outputs.ndim == 2:
            return _class_thresholds(outputs, class_of)
        weights = 1 / np.bincount(class_of)[class_of]
        best = _best_threshold(outputs, np.where(class_of == 1, weights, -weights))
        if self.rule == "ber":
            return best
        # The error rates are equal where the rates of being called positive sum to 1.
        candidates, called = _sums_above(outputs, weights)
        equal = _middle_best(candidates, -abs(called - 1))
        if self.rule == "equal_error":
            return equal
        return (best + equal) / 2 if abs(best - equal) < 0.1 * np.ptp(outputs) else 0.0

    def _members(self) -> list[Any]:
        return [self.model]

    def _fitted_members(self) -> list[Any]:
        return [self.model_]


def _sums_above(outputs: Array, values: Array) -> tuple[Array, Array]:
    """The thresholds around and between the outputs, and the sum of `values` above each."""
    levels, places = np.unique(outputs, return_inverse=True)
    margin = np.ptp(levels) or 1.0
    candidates = np.r_[levels[0] - margin, (levels[:-1] + levels[1:]) / 2, levels[-1] + margin]
    return candidates, np.r_[np.bincount(places, values)[::-1].cumsum()[::-1], 0]


def _middle_best(candidates: Array, merits: Array) -> float:
    best = np.flatnonzero(merits >= _featsel.tie_floor(merits.max()))
    return float(candidates[best[len(best) // 2]])


def _best_threshold(outputs: Array, gains: Array) -> float:
    return _middle_best(*_sums_above(outputs, gains))


def _class_thresholds(outputs: Array, class_of: Array) -> Array:
    """Coordinate descent on the balanced error, one class against its best rival at a time."""
    weights, rows = 1 / np.bincount(class_of)[class_of], np.arange(len(outputs))
    thresholds = np.zeros(outputs.shape[1])
    for _ in range(10):
        before = thresholds.copy()
        for own in np.unique(class_of):
            others = outputs - thresholds
            others[:, own] = -np.inf
            rivals = others.argmax(axis=1)
            margins = outputs[:, own] - others[rows, rivals]
            gains = weights * (class_of == own) - weights * (class_of == rivals)
            moved = _best_threshold(margins, gains)
            if (
                _featsel.tie_floor(gains[margins > moved].sum())
                > gains[margins > thresholds[own]].sum()
            ):
                thresholds[own] = moved
        if (thresholds == before).all():
            break
    return thresholds
