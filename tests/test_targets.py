"""How y is read, and how its rows are paired with those of X."""

from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose

from featsel import AutoChain, FTest, GramSchmidt, SelectCV, chain, study
from featsel.models import Bias, NaiveBayes
from featsel.preprocessing import Discretize, Standardize
from featsel.problem.read_target import read_target
from support import basic


def task(y, weights=None):
    try:
        return read_target(y, weights, len(y), "test").task
    except ValueError as error:
        assert "task=" in str(error)  # noqa: PT017
        return "refused"


def drawn(rng, shares, rows):
    return rng.choice(len(shares), rows, p=shares / shares.sum())


CLASSES = {
    "ten odd values": lambda rng, rows: rng.choice(
        [-7, 3, 4, 90, 91, 500, 1e3, 2e3, 1e6, 1e9], rows
    ),
    "codes from 1": lambda rng, rows: 1 + rng.integers(40, size=rows),
    "codes from -1": lambda rng, rows: rng.integers(-1, 14, rows) * 1.0,
    "tens": lambda rng, rows: 10 * rng.integers(1, 16, rows),
    "a fold without some": lambda rng, rows: rng.choice(np.delete(np.arange(20), [0, 7, 8]), rows),
    "uneven": lambda rng, rows: drawn(rng, rng.permutation(1 / np.arange(2, 22)), rows),
    "by size": lambda rng, rows: drawn(rng, 1 / np.arange(5, 20), rows),
    "a long tail": lambda rng, rows: np.arange(50).repeat(
        np.geomspace(rows, rows / 100, 50).astype(int)
    ),
    "digits as text": lambda rng, rows: (100 + 7 * rng.integers(30, size=rows) ** 2).astype(str),
    "a category": lambda rng, rows: pd.Categorical(rng.poisson(8, rows)),
}
QUANTITIES = {
    "prices": lambda rng, rows: rng.lognormal(12, 0.5, rows).astype(int) // 100 * 100,
    "capped prices": lambda rng, rows: rng.lognormal(12, 0.5, rows).clip(0, 3e5).astype(int),
    "claims": lambda rng, rows: rng.lognormal(8, 1, rows).astype(int) * (rng.random(rows) < 0.2),
    "heights": lambda rng, rows: rng.normal(170, 9, rows).round(),
    "changes": lambda rng, rows: rng.normal(0, 10, rows).round(),
    "halves": lambda rng, rows: rng.integers(4, size=rows) / 2,
    "dates": lambda rng, rows: np.datetime64("2020-01-01") + rng.integers(300, size=rows),
    "durations": lambda rng, rows: pd.to_timedelta(rng.integers(300, size=rows), "s"),
}
AMBIGUOUS = {
    "counts": lambda rng, rows: rng.poisson(8, rows),
    "waits": lambda rng, rows: rng.geometric(0.25, rows),
    "top-coded counts": lambda rng, rows: rng.poisson(7, rows).clip(0, 13),
    "years": lambda rng, rows: rng.integers(1990, 2010, rows),
    "distances": lambda rng, rows: rng.choice(rng.integers(80, 4000, 25), rows),
    "mostly distinct": lambda rng, rows: np.r_[0, rng.integers(1.25 * rows, size=rows)],
    "dates as text": lambda rng, rows: (
        np.datetime64("2020-01-01") + rng.integers(30, size=rows)
    ).astype(str),
    "ranks": lambda rng, rows: rng.permutation(rows),
    "numbers as text": lambda rng, rows: rng.normal(size=rows).round(1).astype(str),
    "prices as text": lambda rng, rows: rng.lognormal(12, 0.5, rows).astype(int).astype(str),
    "ids": lambda rng, rows: [f"row {at}" for at in range(rows)],
    "pairs": lambda rng, rows: pd.Series([(at % 2 == 0, at % 5) for at in range(rows)]),
}


@pytest.mark.parametrize("rows", [600, 20_000])
@pytest.mark.parametrize(
    ("make", "expected"),
    [
        pytest.param(make, expected, id=name)
        for kinds, expected in [
            (CLASSES, "classification"),
            (QUANTITIES, "regression"),
            (AMBIGUOUS, "refused"),
        ]
        for name, make in kinds.items()
    ],
)
def test_the_kind_of_y(make, expected, rows):
    assert {task(make(np.random.default_rng(seed), rows)) for seed in range(10)} == {expected}


def test_weights_do_not_change_the_kind():
    prices = QUANTITIES["prices"](np.random.default_rng(0), 300)
    assert task(prices, np.full(300, 900)) == "regression"
    assert task(prices, np.arange(300) < 8) == "classification"


@pytest.mark.parametrize("box", [list, pd.Series, pl.Series, pa.array])
def test_money_is_a_quantity(box):
    X = basic()[0]
    found = FTest().fit(X, box([Decimal(f"{value:.2f}") for value in X[:, 2] + X[:, 3]]))
    assert_allclose(found.scores_, FTest().fit(X, (X[:, 2] + X[:, 3]).round(2)).scores_)


def test_text_is_a_quantity_when_the_user_says_so():
    X, y = basic()
    assert_allclose(
        FTest(task="regression").fit(X, y.astype(str)).scores_, FTest().fit(X, y).scores_
    )
    with pytest.raises(ValueError, match="y holds numbers, but row 0 has 'low'"):
        FTest(task="regression").fit(X, ["low", *map(str, X[1:, 0])])


def test_a_null_in_a_dictionary_is_a_missing_label():
    with pytest.raises(ValueError, match="missing label in row 2"):
        FTest().fit(np.eye(4), pa.chunked_array([["a", "b", None, "a"]]).dictionary_encode())


def test_survival_is_not_taken_for_classes():
    with pytest.raises(ValueError, match="survival"):
        FTest().fit(basic()[0], np.ones(60, [("event", "?"), ("time", "f8")]))


@pytest.mark.parametrize("factor", [1e-170, 1e160])
def test_a_y_of_extreme_size_is_refused(factor):
    X = basic()[0]
    with pytest.raises(ValueError, match="rescale"):
        GramSchmidt(task="regression").fit(X, X[:, 0] * factor)


@pytest.mark.parametrize(
    ("name", "fit"),
    [
        ("y", lambda X, y, other: FTest().fit(X, other)),
        ("y", lambda X, y, other: GramSchmidt().fit(X, pd.DataFrame({"a": other, "b": other}))),
        ("y", lambda X, y, other: FTest().partial_fit(X, other)),
        ("y", lambda X, y, other: NaiveBayes().fit(X, other)),
        ("y", lambda X, y, other: Bias(NaiveBayes()).fit(X, other)),
        ("y", lambda X, y, other: NaiveBayes().fit(X, y).score(X, other)),
        (
            "y",
            lambda X, y, other: (
                chain(Discretize(), FTest(), NaiveBayes()).fit(X, y).score(X, other)
            ),
        ),
        ("y", lambda X, y, other: chain(Standardize(), FTest()).fit_transform(X, other)),
        ("y", lambda X, y, other: chain(Standardize(), NaiveBayes()).fit(X, other)),
        ("y", lambda X, y, other: AutoChain(cv=2).fit(X, other)),
        ("y", lambda X, y, other: study.compare([None], [NaiveBayes()], {"d": (X, other)})),
        ("sample_weight", lambda X, y, other: FTest().fit(X, y, other)),
        ("sample_weight", lambda X, y, other: Discretize().fit(X, y, other)),
        ("groups", lambda X, y, other: SelectCV(FTest()).fit(X, y, groups=other)),
    ],
)
@pytest.mark.parametrize("index", [range(60), np.arange(60) // 2, [f"r{at}" for at in range(60)]])
def test_an_index_in_another_order_is_refused(name, fit, index):
    X, y = basic()
    X, other = pd.DataFrame(X, index), pd.Series(1 + np.arange(60) % 3, index)
    with pytest.raises(ValueError, match=rf"index of {name} .*{name}\.loc.*{name}\.to_numpy"):
        fit(X, y, other[::-1])
    fit(X, y, other)
    fit(X, y, other.set_axis(range(100, 160)))
