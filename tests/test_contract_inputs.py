"""Awkward columns, targets and weights."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.datasets import load_diabetes
from sklearn.utils.validation import has_fit_parameter

from featsel import SURF, TP, ForestImportance, MultiSURF, ReliefF, TuRF
from featsel.base.textbook import Joint
from support import (
    basic,
    chosen,
    counts,
    finds_the_signal,
    is_binned,
    is_iterative,
    is_ranker,
    is_wrapper,
    lacks,
    method_of,
    selectors,
    takes_nan,
    takes_nominal,
    takes_numeric_target,
    takes_weights,
    tolerances,
)


@selectors()
def test_the_two_shifted_columns_win(cls):
    assert finds_the_signal(cls(2), *basic(cls))


@selectors()
def test_constant_columns_rank_last(cls):
    X, y = basic(cls)
    constants = np.tile(np.arange(200) / 10, (60, 1))
    selector = cls(2).fit(np.c_[constants, X], y)
    assert selector.ranking_[:200].min() == 7
    assert not selector.scores_[:200].any()
    assert (getattr(selector, "pvalues_", np.ones(206))[:200] == 1).all()


@selectors()
def test_nothing_but_constants(cls):
    for X in (np.ones((20, 3)), sparse.csr_array((20, 3))):
        assert not cls(1).fit(X, np.arange(20) % 2).scores_.any()


# TP counts values above zero, so an offset is signal to it by definition.
@selectors(lambda cls: cls is not TP)
def test_noise_with_a_large_offset_is_not_selected(cls):
    X, y = basic(cls)
    noise = np.random.default_rng(1).normal(size=60)
    picks = chosen(cls(2), np.c_[X, 1e9 + noise], y)
    assert 6 not in picks
    assert 1 in picks


@selectors()
def test_narrow_integers_do_not_wrap(cls):
    X, y = np.array([[0], [10], [20], [200], [210], [220]], np.uint8), [0, 0, 0, 1, 1, 1]
    assert_allclose(cls().fit(X, y).scores_, cls().fit(X.astype(float), y).scores_, rtol=1e-9)


@selectors(takes_weights)
def test_many_rows_in_one_cell_do_not_overflow(cls):
    y = np.arange(75_000) < 72_000
    X = np.c_[np.arange(75_000) % 7 == 0, y ^ (np.arange(75_000) % 1000 == 0)].astype(np.uint8)
    X[:, 1] = 1 - X[:, 1]
    assert chosen(cls(1), X, y) == [1]


# A joint model may give all the weight to one of the two.
@selectors(lambda cls: is_ranker(cls) and not is_iterative(cls))
def test_a_copy_comes_after_its_original(cls):
    X, y = basic(cls, rows=600)
    ranks = cls(2).fit(np.c_[X, X[:, 1]], y).ranking_
    assert ranks[[1, 6]].tolist() == [1, 7 if isinstance(cls(), Joint) else 2]
    # Rescaling by less than 1 cannot help the one method that depends on units.
    for factor in (0.1, 0.3, 0.7, 1e-7):
        assert chosen(cls(1), np.c_[X, factor * X[:, 1]], y) == [1]


@selectors(lacks(takes_nan))
def test_nan_names_the_column_and_a_way_out(cls):
    X, y = basic(cls)
    X[7, 2] = np.nan
    with pytest.raises(ValueError, match=r"NaN in column 'c', row 7.*such as FTest"):
        cls().fit(pd.DataFrame(X, columns=[*"abcdef"]), y)


# To a binned method a gap is a level, and so can be signal.
@selectors(lambda cls: takes_nan(cls) and not is_binned(method_of(cls)))
def test_columns_that_are_nearly_all_missing_do_not_win(cls):
    X, y = basic(cls)
    empty, two_rows, one_class = np.full((3, 60), np.nan)
    two_rows[:2] = [1, 9]
    # These see gaps too, and gaps that follow the class are signal.
    if cls not in (ReliefF, SURF, MultiSURF, TuRF, ForestImportance):
        one_class[::2] = np.arange(30)
    assert finds_the_signal(cls(2), np.c_[X, empty, two_rows, one_class], y)


@selectors()
@pytest.mark.parametrize(
    "convert", [np.asarray, np.asfortranarray, sparse.csr_array, sparse.csc_array]
)
def test_infinity_names_its_place(cls, convert):
    X, y = basic(cls)
    X[7, 2] = np.inf
    with pytest.raises(ValueError, match="infinity in column 2, row 7"):
        cls().fit(convert(X), y)


@selectors()
@pytest.mark.parametrize(
    ("y", "message"),
    [
        (np.zeros(60), "only one class"),
        (np.r_[np.arange(59) % 2, np.nan], "missing label.* row 59"),
        (["a", "b"] * 29 + ["a", None], "missing label.* row 59"),
        (["a", "b"] * 29 + ["a", np.nan], "missing label.* row 59"),
        (pd.array([0, 1] * 29 + [1, pd.NA]), "missing label.* row 59"),
        (np.arange(59) % 2, "60 rows, but y has 59"),
        (np.ones((60, 2, 2)), "1d array"),
        (None, "requires y"),
    ],
)
def test_a_bad_target_is_named(cls, y, message):
    with pytest.raises(ValueError, match=message):
        cls().fit(basic(cls)[0], y)


@selectors()
def test_a_class_of_one_does_not_inflate_scores(cls):
    X, y = basic(cls, rows=60 if is_ranker(cls) else 600)
    y[0] = 2
    assert finds_the_signal(cls(2), X, y)


@selectors()
def test_labels_may_be_of_any_type(cls):
    X, y = counts(rows=240, classes=12)
    expected = cls(5).fit(X, y)
    names = np.array([f"class {11 - i}" for i in range(12)])[y]
    renumbered = np.random.default_rng(0).permutation(12)[y] * 10**10 - 5
    for labels in (
        renumbered,
        y.astype(float),
        names,
        list(names),
        pd.Categorical(names),
        pl.Series(names),
    ):
        selector = cls(5).fit(X, labels)
        assert_allclose(selector.scores_, expected.scores_, **tolerances(cls))
        assert_array_equal(selector.get_support(), expected.get_support())


@selectors(lacks(takes_numeric_target))
def test_a_numeric_target_is_refused(cls):
    X, y = basic(cls)
    with pytest.raises(ValueError, match="needs classes"):
        cls().fit(X, X[:, 0])
    with pytest.raises(ValueError, match="needs classes"):
        cls(task="regression").fit(X, y)
    assert finds_the_signal(cls(2, task="classification"), X, y + 0.5)


@selectors()
def test_an_ambiguous_target_names_task(cls):
    X = basic(cls, rows=600)[0]
    with pytest.raises(ValueError, match="task='regression'"):
        cls().fit(X, np.random.default_rng(0).poisson(6, 600))


@selectors(takes_numeric_target)
def test_a_plain_quantity_needs_no_task(cls):
    selector = cls().fit(*load_diabetes(return_X_y=True))
    assert set(np.lexsort((selector.ranking_, -selector.scores_))[:2]) == {2, 8}
    assert selector.task_ == "regression"
    assert selector.report().title.endswith("for regression")
    assert selector.fit(*basic(cls)).task_ == "classification"


@selectors(takes_weights)
def test_a_row_without_weight_is_absent(cls):
    X, y = counts(classes=4)
    weights = np.random.default_rng(0).integers(4, size=120) * (y != 2)
    weighted, rows = cls(7).fit(X, y, sample_weight=weights), weights > 0
    without = cls(7).fit(X[rows], y[rows], sample_weight=weights[rows])
    assert_allclose(weighted.scores_, without.scores_, **tolerances(cls))
    assert_array_equal(weighted.get_support(), without.get_support())
    assert_allclose(getattr(weighted, "pvalues_", 1), getattr(without, "pvalues_", 1), rtol=1e-7)


@selectors(lacks(is_wrapper))
def test_the_capabilities_agree_with_the_methods(cls):
    assert takes_weights(cls) == has_fit_parameter(cls(), "sample_weight")
    assert cls().capabilities.pvalues == hasattr(cls, "pvalues_")


# A wrapper draws, holds out or shuffles a row whole, but would part its repeats.
@selectors(lambda cls: takes_weights(cls) and not is_wrapper(cls))
@pytest.mark.parametrize("convert", [np.asarray, sparse.csr_array])
def test_a_weight_is_a_repeat(cls, convert):
    X, y = counts(classes=4)
    weights = np.random.default_rng(0).integers(4, size=120) * (y != 2)
    weighted = cls(7).fit(convert(X), y, sample_weight=weights)
    repeated = cls(7).fit(X.repeat(weights, axis=0), y.repeat(weights))
    assert_allclose(weighted.scores_, repeated.scores_, **tolerances(cls))
    assert_array_equal(weighted.get_support(), repeated.get_support())
    assert_allclose(getattr(weighted, "pvalues_", 1), getattr(repeated, "pvalues_", 1), rtol=1e-7)


@selectors(takes_weights)
@pytest.mark.parametrize("weights", [np.zeros(60), -np.ones(60), np.full(60, np.nan), np.ones(59)])
def test_bad_weights_are_refused(cls, weights):
    with pytest.raises(ValueError, match="sample_weight"):
        cls().fit(*basic(cls), sample_weight=weights)


def nominal_problem():
    rng = np.random.default_rng(0)
    level = rng.integers(5, size=600)
    y = np.array([1, -1, 0, -1, 1])[level] + rng.standard_normal(600) > 0
    return level, rng.standard_normal((600, 3)) + np.outer(y, [0.5, 0, 0]), y


@selectors(takes_nominal)
def test_a_nominal_column_wins_whatever_its_coding(cls):
    level, others, y = nominal_problem()
    words = np.array([*"vwxyz"])[level]
    expected = cls(1, categorical=[3]).fit(np.c_[others, level], y)
    assert expected.get_support(indices=True).tolist() == [3]
    frame = pd.DataFrame(others, columns=[*"abc"])
    for selector, X in (
        (
            cls(1, categorical=[3]),
            sparse.csr_array(np.c_[others, np.array([7, -2, 0, 0.5, 3])[level]]),
        ),
        (cls(1, categorical=[3]), np.c_[others.astype(object), words.astype(object)]),
        (cls(1, categorical=["d"]), frame.assign(d=level)),
        (cls(1), frame.assign(d=words)),
        (cls(1), frame.assign(d=pd.Categorical(level))),
        (cls(1), pl.DataFrame(others).with_columns(d=pl.Series(words).cast(pl.Categorical))),
    ):
        assert_allclose(selector.fit(X, y).scores_, expected.scores_, rtol=1e-9, atol=1e-12)


@selectors(takes_nominal)
def test_identifiers_and_many_levels_do_not_win(cls):
    X, y = basic(cls, rows=600)
    frame = pd.DataFrame(X, columns=[*"abcdef"]).assign(id=[f"row {i}" for i in range(600)])
    frame["zip"] = np.random.default_rng(0).integers(400, size=600).astype(str)
    assert finds_the_signal(cls(2), frame, y)
    report = cls().fit(frame, y).report()
    assert not report["selected"][6]
    assert "identifier" in report["reason"][6]


@selectors(lacks(takes_nominal))
def test_a_nominal_column_is_named_with_a_way_out(cls):
    X, y = basic(cls)
    with pytest.raises(ValueError, match=r"column 'city' is nominal.*such as"):
        cls().fit(pd.DataFrame(X, columns=[*"abcdef"]).assign(city=["x", "y"] * 30), y)
    with pytest.raises(ValueError, match="column 2 is nominal"):
        cls(categorical=[2]).fit(X, y)


@selectors()
def test_a_date_is_a_number(cls):
    X, y = basic(cls)
    X[:, 1] = (1e4 * X[:, 1]).round()
    frame = pd.DataFrame(X, columns=[*"abcdef"])
    dated = frame.assign(b=pd.to_datetime(frame.b, unit="s"))
    assert_allclose(cls(2).fit(dated, y).scores_, cls(2).fit(frame, y).scores_, **tolerances(cls))


@selectors()
@pytest.mark.parametrize("factor", [1e-170, 1e170])
def test_a_column_of_extreme_size_is_used_or_named(cls, factor):
    X, y = basic(cls)
    X[:, 1] *= factor
    try:
        assert finds_the_signal(cls(2), X, y)
    except ValueError as error:
        assert "column 1" in str(error)  # noqa: PT017
