"""Chains and ensembles."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import clone
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.utils.validation import check_is_fitted

from featsel.base.estimator import ESTIMATOR, FLAG, estimator, list_of, optional, parameter, real
from featsel.base.learner import model_outputs
from featsel.base.support import support_of
from featsel.base.types import Array, Table
from featsel.base.wrapper import Wrapper


class Chain(Pipeline):
    """A scikit-learn `Pipeline` that can say which input columns survive. `chain` makes one."""

    __module__ = "featsel"

    def get_support(self, indices: bool = False) -> Array:
        """The input columns that pass every selector, as a mask or as indices."""
        check_is_fitted(self)
        mask = support_of(self)
        return mask.nonzero()[0] if indices else mask


def chain(*steps: Any) -> Chain:
    """Runs the steps one after another. Each is named after its class, in lower case.

    Examples
    --------
    >>> from featsel import S2N, chain
    >>> from featsel.models import KernelSVC
    >>> from featsel.preprocessing import Standardize
    >>> X, y = [[7, 1], [5, 3], [6, 5], [8, 7]], [0, 0, 1, 1]
    >>> model = chain(S2N(k=1), Standardize(), KernelSVC()).fit(X, y)
    >>> model.get_support(indices=True), model.predict([[0, 9]])
    (array([1]), array([1]))
    """
    if not steps:
        raise ValueError("chain needs at least one step")
    return Chain(make_pipeline(*steps).steps)


def _is_named_model(item: Any) -> bool:
    return isinstance(item, tuple) and len(item) == 2 and ESTIMATOR.accepts(item[1])


@estimator("featsel")
class Ensemble(Wrapper):
    """The weighted sum of several classifiers' outputs. `ensemble` makes one.

    Attributes
    ----------
    models_ : list
        The fitted members.
    weights_ : array
        What each member's outputs are multiplied by.

    Examples
    --------
    >>> from featsel import Ensemble
    >>> from featsel.models import KernelSVC, NaiveBayes
    >>> both = Ensemble([("bayes", NaiveBayes()), ("svc", KernelSVC())]).set_params(svc__degree=2)
    >>> both.fit([[1], [2], [8], [9]], [0, 0, 1, 1]).predict([[10]])
    array([1])
    """

    models: Any = parameter(
        list_of("(name, classifier)", _is_named_model), "The members.", kw_only=False
    )
    weights: Any = parameter(
        optional(list_of("floats", real().accepts)), "One for each member.", default=None
    )
    raw: bool = parameter(
        FLAG,
        "Sum the outputs as they are, as CLOP does. Otherwise each member's are divided by "
        "their root mean square on the training rows.",
        default=False,
    )
    signed: bool = parameter(FLAG, "Sum the members' votes in place of outputs.", default=False)

    def fit(self, X: Table, y: Any) -> Self:
        labels = self._labels(X, y)
        weights = (
            np.ones(len(self.models)) if self.weights is None else np.array(self.weights, float)
        )
        if len(weights) != len(self.models):
            raise ValueError(f"there are {len(self.models)} models, but {len(weights)} weights")
        models = [clone(model).fit(X, labels.y) for model in self._members()]
        if not (self.raw or self.signed):
            weights /= [np.sqrt(np.mean(_centred(model, X) ** 2)) or 1 for model in models]
        self.models_, self.weights_ = models, weights
        self._record(X, labels)
        return self

    def decision_function(self, X: Table) -> Array:
        check_is_fitted(self)
        read = _votes if self.signed else model_outputs if self.raw else _centred
        return np.tensordot(self.weights_, [read(model, X) for model in self.models_], 1)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        params = super().get_params(deep=False)
        for name, model in self._named().items() if deep else ():
            params[name] = model
            params.update({f"{name}__{key}": value for key, value in model.get_params().items()})
        return params

    def set_params(self, **params: Any) -> Self:
        self.models = params.pop("models", self.models)
        if params.keys() & self._named():
            self.models = [(name, params.pop(name, model)) for name, model in self.models]
        return super().set_params(**params)

    def _named(self) -> dict[str, Any]:
        """Until `fit`, a parameter may hold anything."""
        return (
            dict(filter(_is_named_model, self.models)) if isinstance(self.models, Sequence) else {}
        )

    def _members(self) -> list[Any]:
        return [model for _, model in self.models]

    def _fitted_members(self) -> list[Any]:
        return self.models_


def _centred(model: Any, X: Table) -> Array:
    """What all of a row's classes share says nothing, and must not count in the scale."""
    outputs = model_outputs(model, X)
    return outputs if outputs.ndim == 1 else outputs - outputs.mean(axis=1, keepdims=True)


def _votes(model: Any, X: Table) -> Array:
    outputs = model_outputs(model, X)
    if outputs.ndim == 1:
        return np.where(outputs > 0, 1.0, -1.0)
    return np.eye(outputs.shape[1])[outputs.argmax(axis=1)]


def ensemble(
    *models: Any, weights: Sequence[float] | None = None, raw: bool = False, signed: bool = False
) -> Ensemble:
    """Sums the outputs of classifiers, each on one scale. `Ensemble` describes the options.

    Examples
    --------
    >>> from featsel import ensemble
    >>> from featsel.models import KernelSVC, NaiveBayes
    >>> ensemble(NaiveBayes(), KernelSVC()).fit([[1], [2], [8], [9]], [0, 0, 1, 1]).predict([[7]])
    array([1])
    """
    return Ensemble(make_pipeline(*models).steps, weights=weights, raw=raw, signed=signed)
