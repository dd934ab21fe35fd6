"""Which input columns a fitted estimator keeps, however it is nested."""

from typing import Any

import numpy as np
from sklearn.base import OneToOneFeatureMixin
from sklearn.pipeline import Pipeline

from featsel.runtime.types import Array


def steps_of(model: Any) -> list[Any]:
    if isinstance(model, Pipeline):
        return [inner for _, part in model.steps for inner in steps_of(part)]
    return [] if model is None or model == "passthrough" else [model]


def selects(model: Any) -> bool:
    return any(hasattr(step, "get_support") for step in steps_of(model))


def support_of(model: Any) -> Array:
    """The mask of the input columns that pass every selector of the model."""
    steps = steps_of(model)
    if not hasattr(steps[0], "n_features_in_"):
        raise ValueError(
            f"the input of {type(steps[0]).__name__} has no columns; get_feature_names_out of the "
            "later steps names what they keep"
        )
    mask = np.ones(steps[0].n_features_in_, bool)
    for at, step in enumerate(steps):
        kept = step.get_support() if selects(step) else _passed_on(step)
        if kept is not None:
            mask[mask.nonzero()] = kept
        elif selector := next(filter(selects, steps[at:]), None):
            raise ValueError(
                f"{type(selector).__name__} selects among the outputs of {type(step).__name__}, "
                "which are not columns of the input"
            )
        else:
            break
    return mask


def _passed_on(step: Any) -> Array | None:
    """The columns that a step hands on in order, or None if it makes others of them."""
    if isinstance(step, OneToOneFeatureMixin):
        return np.array(True)
    if not (hasattr(step, "get_feature_names_out") and hasattr(step, "n_features_in_")):
        return None
    names = getattr(step, "feature_names_in_", [f"x{i}" for i in range(step.n_features_in_)])
    outputs = step.get_feature_names_out().tolist()
    kept = np.fromiter(map(set(outputs).__contains__, names), bool)
    return kept if np.asarray(names)[kept].tolist() == outputs else None
