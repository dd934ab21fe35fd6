"""Finds the selectors, and makes the inputs that several files use."""

import numpy as np
import pytest
from sklearn.utils import get_tags
from sklearn.utils.validation import has_fit_parameter

import featsel
from featsel.base.selector import Selector

SELECTORS = [
    item
    for item in map(vars(featsel).get, featsel.__all__)
    if isinstance(item, type) and issubclass(item, Selector)
]


def selectors(condition=lambda cls: True):
    """Runs a test on every public selector that meets the condition."""
    return pytest.mark.parametrize("cls", [cls for cls in SELECTORS if condition(cls)])


def takes_nan(cls):
    return cls._takes_nan


def takes_nominal(cls):
    return cls._takes_nominal


def takes_weights(cls):
    return has_fit_parameter(cls(), "sample_weight")


def takes_numeric_target(cls):
    return cls._takes_numeric_target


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


def counts(rows=120, columns=40, classes=3, seed=0):
    """Small whole numbers, exact in every dtype, in columns from nearly empty to full."""
    rng = np.random.default_rng(seed)
    y = rng.permutation(rows) % classes
    rates = rng.uniform(0.5, 1.5, (classes, columns)) * np.geomspace(0.02, 30, columns)
    return rng.poisson(rates[y]).astype(float), y


def chosen(selector, X, y, **fit_parameters):
    return selector.fit(X, y, **fit_parameters).get_support(indices=True).tolist()
