"""Finds the selectors, and makes the inputs that several files use."""

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.utils import get_tags

import featsel
from featsel.base.ranker import Ranker
from featsel.base.selector import Selector
from featsel.choose.wrapping import Wrapping
from featsel.selectors.binned import Binned


class Wrapped:
    """Stands where a selector's class does, and makes a quick wrapper around a selector."""

    def __init__(self, wrapper, inner, **options):
        self.wrapper, self.inner, self.options = wrapper, inner, options
        self.__name__ = wrapper.__name__

    def __call__(self, k=None, **parameters):
        return self.wrapper(clone(self.inner), k=k, **self.options | parameters)


PLAIN = [
    item
    for item in (getattr(featsel, name) for name in featsel.__all__)
    if isinstance(item, type) and issubclass(item, Selector) and not issubclass(item, Wrapping)
]
# Between them, the inner selectors have every capability and lack every one.
WRAPPED = [
    Wrapped(featsel.Probe, featsel.FTest()),
    Wrapped(featsel.Probe, featsel.MIM()),
    Wrapped(featsel.SelectCV, featsel.S2N(), cv=3, rule="best"),
    Wrapped(featsel.SelectCV, featsel.Gini(), cv=3, rule="best"),
    Wrapped(featsel.Stability, featsel.MRMR(), n_subsamples=12),
    Wrapped(featsel.Stability, featsel.Relief(), n_subsamples=12),
]


def selectors(condition=lambda cls: True, among=(*PLAIN, *WRAPPED)):
    """Runs a test on every public selector that meets the condition."""
    chosen = [cls for cls in among if condition(cls)]
    return pytest.mark.parametrize("cls", chosen, ids=lambda cls: cls()._method())


def takes_nan(cls):
    return cls().capabilities.gaps


def takes_nominal(cls):
    return cls().capabilities.nominal


def takes_weights(cls):
    return cls().capabilities.weights


def takes_numeric_target(cls):
    return "regression" in cls().capabilities.tasks


def finds_own_size(cls):
    return cls().capabilities.finds_own_size


def is_wrapper(cls):
    return isinstance(cls, Wrapped)


def method_of(cls):
    """What scores the columns."""
    return type(cls.inner) if is_wrapper(cls) else cls


def is_ranker(cls):
    return issubclass(method_of(cls), Ranker)


def is_binned(cls):
    return isinstance(cls(), Binned)


def is_iterative(cls):
    return bool({"tol", "max_iter"} & cls().get_params().keys())


def tolerances(cls):
    """A method that rests on an iterative solver agrees with itself only within its tolerance."""
    return {"rtol": 1e-3, "atol": 1e-6} if is_iterative(cls) else {"rtol": 1e-9, "atol": 1e-12}


def has(parameter):
    return lambda cls: parameter in cls().get_params()


def lacks(condition):
    return lambda cls: not condition(cls)


def basic(cls=None, rows=60):
    """Six normal columns, of which 1 and 4 shift with the class."""
    X, y = np.random.default_rng(0).standard_normal((rows, 6)), np.arange(rows) % 2
    X[:, 1] += 2.5 * y
    X[:, 4] += 1.5 * y
    counts_only = cls is not None and get_tags(cls()).input_tags.positive_only
    return (X.clip(0) if counts_only else X), y


def finds_the_signal(selector, X, y):
    """In `basic` data. A method that finds its own size may be content with the stronger column."""
    allowed = [[1, 4], [1]] if selector.capabilities.finds_own_size else [[1, 4]]
    return chosen(selector, X, y) in allowed


def counts(rows=120, columns=40, classes=3, seed=0):
    """Small whole numbers, exact in every dtype, in columns from nearly empty to full."""
    rng = np.random.default_rng(seed)
    y = rng.permutation(rows) % classes
    rates = rng.uniform(0.5, 1.5, (classes, columns)) * np.geomspace(0.02, 30, columns)
    return rng.poisson(rates[y]).astype(float), y


def chosen(selector, X, y, **fit_parameters):
    return selector.fit(X, y, **fit_parameters).get_support(indices=True).tolist()


def table(seed, rows=90, columns=12):
    """Whole numbers from 0 to 4, from nearly empty columns to full ones, with a repeated one."""
    rng = np.random.default_rng(seed)
    X = rng.integers(1, rng.integers(2, 6, columns), (rows, columns))
    X *= rng.random(X.shape) < rng.choice([0.01, 0.1, 0.5, 0.9], columns)
    X[0], X[1] = 0, 1
    X[:, -1] = X[:, 2]
    y = (X[:, 2] + X[:, 3] * X[:, 4] + X[:, 5] + (rng.random(rows) < 0.2)) % rng.integers(2, 5)
    y[:2] = 0, 1
    return X, y


def thin(rows, columns, classes=2, density=1.0, seed=0):
    """Real values with zeros. The first three columns depend on the class."""
    rng = np.random.default_rng(seed)
    y = rng.choice(classes, rows, p=np.arange(2, classes + 2) / np.arange(2, classes + 2).sum())
    X = rng.normal(1, 1, (rows, columns))
    X[:, :3] += np.cos(np.outer(y, [2, 3, 4]))
    X[:, 3:] *= rng.random((rows, columns - 3)) < np.linspace(0.1, density, columns - 3)
    X[rng.integers(rows, size=columns), np.arange(columns)] += 1
    return X, y
