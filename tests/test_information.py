import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer

import featsel
from featsel import CMIM, JMI, MIFS, MIM, MRMR, InfoGain
from featsel.preprocessing import Discretize
from reference import information as slow
from support import basic, chosen, finds_own_size, is_binned, selectors, table

SEEDS = st.integers(0, 10**6)


@pytest.mark.parametrize("name", slow.CRITERIA)
@settings(max_examples=15)
@given(seed=SEEDS, rows=st.sampled_from([40, 90, 400]), keep=st.sampled_from([[], [1, 7]]))
def test_criteria_follow_their_definitions(name, seed, rows, keep):
    X, y = table(seed, rows)
    picks, gains = slow.greedy(name, X, y, 7, keep)
    selector = getattr(featsel, name)(7, keep=keep, textbook=True).fit(X, y)
    assert selector.order_.tolist() == picks
    assert_allclose(selector.gains_, gains, atol=1e-11)
    assert_allclose(selector.scores_, [slow.mi(x, y) for x in X.T], atol=1e-12)


@pytest.mark.parametrize("cls", [MRMR, JMI])
def test_many_classes_and_levels(cls):
    rng = np.random.default_rng(0)
    y = rng.integers(30, size=600)
    X = (y[:, None] // rng.integers(1, 9, 8) + rng.integers(9, size=(600, 8))) * (
        rng.random((600, 8)) < 0.7
    )
    picks, gains = slow.greedy(cls.__name__, X, y, 5)
    selector = cls(5, bins=None, textbook=True).fit(X, y)
    assert selector.order_.tolist() == picks
    assert_allclose(selector.gains_, gains)


def test_beta_of_zero_is_ranking():
    X, y = table(0)
    search, ranker = MIFS(12, beta=0, textbook=True), MIM(12, textbook=True)
    assert_array_equal(search.fit(X, y).order_, ranker.fit(X, y).order_)


@pytest.mark.parametrize("bins", ["quantile", "uniform", "mdl", 4, ("uniform", 7)])
def test_selectors_use_the_bins_of_discretize(bins):
    X, y = basic(rows=300)
    X[X < -0.3], X[::9, 1] = 0, np.nan
    codes = Discretize(bins).fit_transform(X, y)
    assert_allclose(MIM(bins=bins).fit(X, y).scores_, [slow.mi(x, y) for x in codes.T], atol=1e-12)


def test_a_gap_is_a_level():
    y = np.arange(100) % 2
    assert InfoGain().fit(np.where(y, np.nan, 1.0)[:, None], y).scores_ == 1


def test_fractional_weights_count_by_their_ratios():
    (X, y), weights = table(0), np.arange(90) % 3 + 1
    whole, parts = (JMI(5, bins=None, textbook=True).fit(X, y, w) for w in (weights, weights / 7e3))
    assert_allclose(parts.gains_, whole.gains_, rtol=1e-9)


@pytest.mark.parametrize("cls", [MRMR, CMIM, JMI])
@pytest.mark.parametrize("factor", [1, 0.3, -7])
def test_a_copy_is_not_picked(cls, factor):
    X, y = basic(rows=600)
    X = np.c_[X, factor * X[:, 1]]
    assert chosen(cls(2), X, y) == chosen(cls(2, keep=[1]), X, y) == [1, 4]


@selectors(is_binned)
def test_continuous_columns_are_binned(cls):
    rng = np.random.default_rng(0)
    X = rng.standard_normal((400, 12))
    assert chosen(cls(None if finds_own_size(cls) else 2), X, X[:, 7] + X[:, 10] > 0) == [7, 10]


@selectors(lambda cls: is_binned(cls) and not finds_own_size(cls))
def test_planted_words_are_found_in_tfidf(cls):
    rng, y = np.random.default_rng(0), np.arange(600) % 2
    rates = np.tile(rng.uniform(0.005, 0.06, 2000), (600, 1))
    rates[:, :20] = np.where(y[:, None] == np.arange(20) % 2, 0.25, 0.02)
    X = TfidfTransformer().fit_transform(sparse.csr_array(rng.poisson(rates)))
    assert cls(20).fit(X, y).get_support()[:20].sum() >= 18


def test_a_regression_frame():
    rng, n = np.random.default_rng(0), 2000
    area, age, city, garage = (
        rng.normal(100, 25, n),
        rng.uniform(0, 100, n),
        rng.integers(5, size=n),
        rng.random(n) < 0.5,
    )
    price = 2 * area + (age - 50) ** 2 / 25 + np.array([40, -40, 0, -30, 30])[city] + 30 * garage
    frame = pd.DataFrame(
        {
            "area": area,
            "feet": 10.76 * area,
            "age": age,
            "city": np.array([*"abcde"])[city],
            "garage": garage,
        }
    )
    frame = frame.assign(id=[f"h{i}" for i in range(n)], noise=rng.normal(size=n))
    names = MRMR(k=4).fit(frame, price + rng.normal(0, 10, n)).get_feature_names_out()
    assert names.tolist() == ["area", "age", "city", "garage"]


@pytest.mark.parametrize("cls", [MIM, InfoGain, JMI, CMIM])
@pytest.mark.parametrize("target", ["two", "five", "numeric"])
def test_many_levels_win_by_signal_alone(cls, target):
    rng, n = np.random.default_rng(0), 2000
    frame = pd.DataFrame(
        {f"noise{v}": rng.integers(v, size=n).astype(str) for v in (15, 60, 300, 1500)}
    )
    shop, weak = rng.integers(80, size=n), rng.standard_normal(n)
    y = rng.standard_normal(80)[shop] + 0.35 * weak + rng.standard_normal(n)
    y = {"two": y > 0, "five": np.digitize(y, [-1, -0.3, 0.3, 1]), "numeric": y}[target]
    selector = cls(2).fit(frame.assign(shop=shop.astype(str), weak=weak), y)
    assert selector.get_feature_names_out().tolist() == ["shop", "weak"]
    assert not selector.scores_[:4].any()


def test_a_search_cannot_grow_or_change_its_start_after_fit():
    selector = MRMR(3).fit(*basic())
    with pytest.raises(ValueError, match="picked 3 columns, and k asks for 4; fit it again"):
        selector.set_params(k=4).get_support()
    with pytest.raises(ValueError, match="another keep"):
        selector.set_params(k=3, keep=[0]).get_support()


def test_the_report_has_the_gains():
    selector = MRMR(2).fit(*basic())
    assert_array_equal(selector.report()["gain"][selector.order_], selector.gains_)
    assert selector.report()["reason"][0] == "not picked by the search"


@selectors(is_binned)
def test_an_identifier_does_not_win_through_repeated_rows(cls):
    X, y = basic(rows=600)
    rows = np.random.default_rng(0).integers(600, size=600)
    frame = pd.DataFrame({"x": X[rows, 4], "id": rows.astype(str)})
    selector = cls(1).fit(frame, y[rows])
    assert selector.get_feature_names_out().tolist() == ["x"]
    assert selector.scores_[1] < 0.02


def test_balanced_weights_do_not_make_noise_significant():
    y = np.arange(1000) < 20
    X = np.random.default_rng(0).standard_normal((1000, 200)) + np.outer(y, np.arange(200) == 7) * 3
    scores = InfoGain().fit(X, y, np.where(y, 25, 0.51)).scores_
    assert scores.argmax() == 7
    assert np.count_nonzero(scores) < 20


def test_grouped_levels_do_not_depend_on_the_labels():
    rng = np.random.default_rng(0)
    level, shares = rng.integers(40, size=1000), rng.dirichlet([0.5] * 4, 40)
    y = np.array([rng.choice(4, p=shares[i]) for i in level])
    first, second = (
        MIM(categorical=[0]).fit(np.c_[level], t).scores_ for t in (y, (3 * y + 1) % 4)
    )
    assert first == second > 0.3


def test_any_common_value_gets_its_own_bin():
    rng = np.random.default_rng(0)
    X = rng.standard_normal((2000, 5))
    y = (rng.random(2000) < 0.1) * np.exp(X[:, 3])
    assert_array_equal(MIM().fit(X, y + 1).scores_, MIM().fit(X, y).scores_)
    assert chosen(MIM(1), X, y + 1) == [3]
