"""Chains and ensembles."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import field
from typing import Annotated, Any, Literal, Self

import numpy as np
from scipy import optimize
from sklearn.base import clone
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from featsel.base.composite import Wrapper, held_out_outputs, usable_splits
from featsel.base.learner import model_outputs
from featsel.base.support import steps_of, support_of
from featsel.problem.folds import Folds
from featsel.problem.target import Labels, class_targets
from featsel.problem.vectors import require_same_order
from featsel.runtime.parameters import ESTIMATOR, estimator, list_of, real
from featsel.runtime.types import Array, Table
from featsel.stored import Stored


class Chain(Stored, Pipeline):
    """A scikit-learn `Pipeline` that can say which input columns survive. `chain` makes one."""

    def fit(self, X: Table, y: Any = None, **params: Any) -> Self:
        """Fits one step after another. If one fails, all go back to the fit before."""
        require_same_order(X, y=y)
        with _restored_on_failure(self):
            return super().fit(X, y, **params)

    @available_if(lambda self: hasattr(Pipeline(self.steps), "fit_transform"))
    def fit_transform(self, X: Table, y: Any = None, **params: Any) -> Table:
        """As `fit`, and returns what the last step makes of X."""
        require_same_order(X, y=y)
        with _restored_on_failure(self):
            return super().fit_transform(X, y, **params)

    @available_if(lambda self: hasattr(Pipeline(self.steps), "score"))
    def score(self, X: Table, y: Any = None, sample_weight: Any = None, **params: Any) -> float:
        """The last step's score on what the others make of X."""
        require_same_order(X, y=y, sample_weight=sample_weight)
        return super().score(X, y, sample_weight, **params)

    def get_support(self, indices: bool = False) -> Array:
        """The input columns that pass every selector, as a mask or as indices."""
        check_is_fitted(self)
        mask = support_of(self)
        return mask.nonzero()[0] if indices else mask


@contextmanager
def _restored_on_failure(model: Chain) -> Iterator[None]:
    """A fit replaces a step's attributes, so copies of their dicts are enough to undo it."""
    states = [(own, dict(vars(own))) for own in [model, *steps_of(model)]]
    try:
        yield
    except BaseException:
        for own, state in states:
            own.__dict__ = state
        raise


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


@estimator
class Ensemble(Wrapper):
    """The weighted sum of several classifiers' outputs. `ensemble` makes one.

    Parameters
    ----------
    models : list of (name or classifier)
        The members.
    weights : list of floats, {"learn"} or None, default=None
        A weight for each member. 'learn' fits weights of 0 or more to the members' held-out
        outputs, by least squares with balanced classes.
    cv : int, splitter or list of splits, default=5
        The folds on which weights are learned.
    raw : bool, default=False
        Sum the outputs as they are, as CLOP does. Otherwise each member's are divided by their root
        mean square on the training rows.
    signed : bool, default=False
        Sum the members' votes in place of outputs.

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

    models: Annotated[Any, list_of("(name, classifier)", _is_named_model)] = field(kw_only=False)
    weights: Annotated[Any, list_of("floats", real().accepts)] | Literal["learn"] | None = None
    cv: Folds = 5
    raw: bool = False
    signed: bool = False

    def fit(self, X: Table, y: Any, groups: Any = None) -> Self:
        """`groups` goes to the folds on which weights are learned."""
        labels = self._labels(X, y)
        learns = isinstance(self.weights, str)
        given = np.ones(len(self.models)) if self.weights is None or learns else self.weights
        weights = np.array(given, float)
        if len(weights) != len(self.models):
            raise ValueError(f"there are {len(self.models)} models, but {len(weights)} weights")
        models = [clone(model).fit(X, labels.y) for model in self._members()]
        if learns:
            weights = self._learn_weights(models, X, labels, groups)
        elif not (self.raw or self.signed):
            weights /= [np.sqrt(np.mean(_centred(model, X) ** 2)) or 1 for model in models]
        self.models_, self.weights_ = models, weights
        self._record(X, labels)
        return self

    def decision_function(self, X: Table) -> Array:
        check_is_fitted(self)
        return np.tensordot(self.weights_, [self._read(model, X) for model in self.models_], 1)

    def _read(self, model: Any, X: Table) -> Array:
        return (_votes if self.signed else model_outputs if self.raw else _centred)(model, X)

    def _learn_weights(self, models: list[Any], X: Table, labels: Labels, groups: Any) -> Array:
        splits = usable_splits(self.cv, X, labels, groups)
        parts = [held_out_outputs(model, X, labels, splits, self._read) for model in models]
        targets, shares = class_targets(parts[0][1], len(labels.classes))
        roots = np.sqrt(shares)[:, None]
        outputs = np.column_stack(
            [(own.reshape(targets.shape) * roots).ravel() for own, _ in parts]
        )
        norms = np.linalg.norm(outputs, axis=0).clip(1e-300)
        weights = optimize.nnls(outputs / norms, (targets * roots).ravel())[0]
        # Where no member beats chance, all count alike.
        return (weights if weights.any() else 1.0) / norms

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
    *models: Any,
    weights: Sequence[float] | Literal["learn"] | None = None,
    raw: bool = False,
    signed: bool = False,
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
