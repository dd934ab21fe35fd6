"""What the classifiers that are made of other classifiers share."""

from abc import abstractmethod
from collections.abc import Callable, Sized
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, MetaEstimatorMixin, clone, is_classifier
from sklearn.utils import get_tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted, validate_data

from featsel.base.fitted import KnowsColumns
from featsel.base.learner import Decider, model_outputs
from featsel.base.support import selects, steps_of, support_of
from featsel.problem.folds import Split, splits_of, take_rows
from featsel.problem.frames import is_frame
from featsel.problem.read_target import read_labels
from featsel.problem.schema import Schema
from featsel.problem.target import Labels
from featsel.problem.vectors import require_same_order
from featsel.runtime.parameters import check_parameters
from featsel.runtime.types import Array, Table


class Wrapper(KnowsColumns, Decider, MetaEstimatorMixin, BaseEstimator):
    """X goes to the members as it came."""

    @abstractmethod
    def _members(self) -> list[Any]: ...

    @abstractmethod
    def _fitted_members(self) -> list[Any]: ...

    def _labels(self, X: Table, y: Any) -> Labels:
        check_parameters(self)
        # X may be anything that the members take, such as a list of texts.
        rows = (
            X.shape[0] if hasattr(X, "shape") else len(X if isinstance(X, Sized) else np.asarray(X))
        )
        owner = type(self).__name__
        require_same_order(X, y=y)
        labels = read_labels(y, rows, owner)
        for last in (steps_of(member)[-1] for member in self._members()):
            if not is_classifier(last):
                raise ValueError(f"{owner} needs classifiers, and {type(last).__name__} is none")
            if len(labels.classes) > 2 and getattr(last, "decision_function_shape", "") == "ovo":
                raise ValueError(f"{owner} needs an output a class: decision_function_shape='ovr'")
        return labels

    def _record(self, X: Table, labels: Labels) -> None:
        self.classes_ = labels.classes
        if is_frame(X):
            self._remember(Schema.of(X))
        else:
            self.__dict__.pop("_schema", None)
            validate_data(self, X, skip_check_array=True)

    @available_if(lambda self: any(map(selects, self._members())))
    def get_support(self, indices: bool = False) -> Array:
        """The input columns that some member uses, as a mask or as indices."""
        check_is_fitted(self)
        mask = np.any([support_of(member) for member in self._fitted_members()], axis=0)
        return mask.nonzero()[0] if indices else mask

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        inputs = [get_tags(member).input_tags for member in self._members()]
        tags.input_tags.sparse = all(member.sparse for member in inputs)
        tags.input_tags.allow_nan = all(member.allow_nan for member in inputs)
        return tags


def usable_splits(cv: Any, X: Table, labels: Labels, groups: Any = None) -> list[Split] | None:
    """None where no row can be held out without its class vanishing from the model."""
    if np.count_nonzero(labels.sizes > 1) < 2:
        return None
    require_same_order(X, groups=groups)
    splits = splits_of(cv, X, labels, groups, None, pooled=True)
    if any(len(np.unique(labels.class_of[train])) < len(labels.classes) for train, _ in splits):
        raise ValueError("a training split of cv lacks a class; use stratified folds")
    return splits


def held_out_outputs(
    fitted: Any,
    X: Table,
    labels: Labels,
    splits: list[Split] | None,
    read: Callable[[Any, Table], Array] = model_outputs,
) -> tuple[Array, Array]:
    """Outputs to learn from, and their classes. Without splits, those of the training rows."""
    if splits is None:
        return read(fitted, X), labels.class_of
    outputs = [
        read(clone(fitted).fit(take_rows(X, train), labels.y[train]), take_rows(X, test))
        for train, test in splits
    ]
    return np.concatenate(outputs), labels.class_of[np.concatenate([test for _, test in splits])]
