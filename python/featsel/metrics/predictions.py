"""Measures of a classifier's predictions."""

from typing import Any

import numpy as np

from featsel.problem.levels import number_levels
from featsel.problem.read_target import read_labels
from featsel.problem.target import Labels
from featsel.problem.vectors import as_vector
from featsel.runtime.types import Array


def ber(y_true: Any, y_pred: Any) -> float:
    """The balanced error rate: the mean of the classes' error rates.

    `y_pred` holds labels. For two classes it may hold a decision function's outputs, where a
    value above zero predicts the later label.

    Examples
    --------
    >>> from featsel.metrics import ber
    >>> ber([1, -1, -1, -1, -1], [1, 1, -1, -1, -1])
    0.125
    """
    return float(_class_errors(y_true, y_pred)[0].mean())


def ber_error(y_true: Any, y_pred: Any) -> float:
    """The standard error of `ber`, from the binomial variance of each class's error rate.

    Examples
    --------
    >>> from featsel.metrics import ber_error
    >>> ber_error([1, 1, -1, -1, -1, -1], [1, 1, 1, 1, -1, -1])
    0.125
    """
    errors, sizes = _class_errors(y_true, y_pred)
    return float(np.sqrt(np.sum(errors * (1 - errors) / sizes)) / len(sizes))


def auc(y_true: Any, y_score: Any) -> float:
    """The area under the ROC curve. A larger score speaks for the later of two labels.

    With a column of scores for each class, it is the mean over each class against the rest.

    Examples
    --------
    >>> from featsel.metrics import auc
    >>> auc([-1, -1, 1, 1], [0.1, 0.4, 0.4, 0.8])
    0.875
    """
    scores = np.asarray(y_score, dtype=np.float64)
    labels = _truth(y_true, scores)
    scores = scores.reshape(len(scores), -1)
    classes = [1] if scores.shape[1] == 1 else list(range(scores.shape[1]))
    if max(2, scores.shape[1]) != len(labels.classes):
        raise ValueError(
            f"y_true has {len(labels.classes)} classes, but y_score has {scores.shape[1]} column(s)"
        )
    if np.isnan(scores).any():
        raise ValueError(f"y_score has NaN in row {np.isnan(scores).any(axis=1).argmax()}")
    pairs = zip(classes, scores.T, strict=True)
    return float(np.mean([area_under_roc(own, labels.class_of == place) for place, own in pairs]))


def area_under_roc(scores: Array, members: Array) -> float:
    inside, rest = np.sort(scores[members]), np.sort(scores[~members])
    beaten = rest.searchsorted(inside, "left") + rest.searchsorted(inside, "right")
    return float(beaten.mean() / (2 * len(rest)))


def z_ber(ber: float, reference: float, n: Any) -> float:
    """How many standard errors a balanced error rate lies above a `reference`, such as that
    with all columns. Beyond 2 either way the difference is significant.

    `n` is the number of test rows, or their labels. Labels count as twice the smallest class.

    Examples
    --------
    >>> from featsel.metrics import z_ber
    >>> round(z_ber(0.0622, 0.4872, 1800), 1)
    -32.5
    """
    rows = 2 * read_labels(n, len(n), "z_ber").sizes.min() if np.ndim(n) else n
    if not (0 <= ber <= 1 and 0 <= reference <= 1 and rows > 0):
        raise ValueError(
            f"expected two rates from 0 to 1 and a count, not {ber}, {reference} and {rows}"
        )
    variance = (ber * (1 - ber) + reference * (1 - reference)) / rows
    return float((ber - reference) / np.sqrt(max(variance, 1e-300)))


def _truth(y_true: Any, predictions: Array) -> Labels:
    y_true = as_vector(y_true, "y_true")
    if predictions.shape[:1] != y_true.shape:
        raise ValueError(
            f"y_true has {len(y_true)} rows, but the predictions have the shape {predictions.shape}"
        )
    return read_labels(y_true, len(y_true), "this measure")


def _class_errors(y_true: Any, y_pred: Any) -> tuple[Array, Array]:
    y_pred = as_vector(y_pred, "y_pred")
    labels, (levels, codes) = _truth(y_true, y_pred), number_levels(y_pred)
    if (codes < 0).any():
        raise ValueError(f"y_pred has a missing value (NaN) in row {codes.argmin()}")
    place_of = {label: place for place, label in enumerate(labels.classes.tolist())}
    places = np.array([place_of.get(level, -1) for level in levels.tolist()])
    if (places < 0).any():
        places = _places_of_outputs(levels, places, labels)
    wrong = places[codes] != labels.class_of
    return np.bincount(labels.class_of, wrong) / labels.sizes, labels.sizes


def _places_of_outputs(levels: Array, places: Array, labels: Labels) -> Array:
    """Predictions that are no class are outputs, a class that `y_true` lacks, or a mistake."""
    fractions = levels.dtype.kind == "f" and (np.rint(levels) != levels).any()
    if len(labels.classes) == 2 and levels.dtype.kind in "if":
        unlike = levels.dtype.kind == "f" and labels.classes.dtype.kind != "f"
        signed = levels[places < 0][0] < 0 or labels.classes.tolist() == [-1, 1]
        if fractions and levels[0] >= 0 and levels[-1] <= 1:
            raise ValueError("y_pred looks like probabilities; give labels or signed outputs")
        if fractions or unlike or signed:
            return (levels > 0).astype(np.intp)
    if fractions or (places < 0).all():
        raise ValueError(
            f"y_pred has {levels.tolist()[places.argmin()]!r}, but the classes of y_true are "
            f"{labels.classes.tolist()}"
        )
    return places
