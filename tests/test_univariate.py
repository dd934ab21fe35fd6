from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse, stats
from sklearn import feature_selection

from featsel import S2N, TP, Chi2, FisherScore, FScore, FTest, Gini, Pearson, TraceRatio, TTest
from reference import univariate as slow
from support import basic, chosen, counts

FORMULAS = [
    (S2N(), slow.s2n),
    (FScore(), slow.f_score),
    (TTest(), slow.student),
    (TTest(equal_var=False), slow.welch),
    (Pearson(), slow.pearson),
    (FTest(), slow.anova),
    (FisherScore(), slow.fisher),
    (TraceRatio(), slow.fisher),
    (Chi2(), slow.chi2),
    (Gini(), slow.gini),
]
T, T_LABELS = np.arange(1, 7)[:, None], [0, 0, 0, 1, 1, 1]


@pytest.mark.parametrize(("selector", "formula"), FORMULAS, ids=[repr(own) for own, _ in FORMULAS])
@given(
    seed=st.integers(0, 10**6),
    classes=st.integers(2, 5),
    gaps=st.sampled_from([0, 0.1]),
    convert=st.sampled_from([np.asarray, np.asfortranarray, sparse.csr_array, sparse.csc_array]),
)
def test_scores_follow_their_definitions(selector, formula, seed, classes, gaps, convert):
    rng = np.random.default_rng(seed)
    y = np.r_[np.arange(12 * classes) % classes, rng.integers(2, size=15)]
    X = rng.normal(y[:, None] / 4, 1, (len(y), 4)).round(1) + np.array([1, 1, 50, 1])
    X[:, 0] *= rng.random(len(y)) < 0.7
    X = abs(X) if isinstance(selector, Chi2) else X
    X[rng.random(X.shape) < gaps] = np.nan
    expected = [formula(x[~np.isnan(x)], y[~np.isnan(x)]) for x in X.T]
    assert_allclose(selector.fit(convert(X), y).scores_, expected, rtol=1e-9, atol=1e-12)


@pytest.mark.parametrize(
    "X", [T, T + 1e9, (T + 1e4).astype(np.float32), (T + 10**4).astype(np.int32), T * 1e-100]
)
def test_offsets_and_units_do_not_move_f(X):
    test = FTest().fit(X, T_LABELS)
    assert_allclose(test.scores_, 13.5, rtol=1e-12)
    assert_allclose(test.pvalues_, 0.0213, atol=5e-5)


def test_duplicate_entries_are_summed_without_wrapping():
    ones = np.ones(2100, np.uint8), np.zeros(2100, int), np.r_[0, 100 * T.cumsum()]
    assert_allclose(FTest().fit(sparse.csr_array(ones), T_LABELS).scores_, 13.5)


def test_values_too_large_to_square_are_named():
    with pytest.raises(ValueError, match="too large to square in column 0"):
        FTest().fit(T * 1e200, T_LABELS)


@pytest.mark.parametrize("selector", [s for s, _ in FORMULAS if not isinstance(s, Chi2)], ids=repr)
def test_a_noiseless_separator_ranks_first(selector):
    X, y = basic()
    selector.fit(np.c_[X, 0.3 + 1e-9 * y], y)
    assert selector.order_[0] == 6
    assert getattr(selector, "pvalues_", np.zeros(7))[6] == 0


@pytest.mark.parametrize("cls", [S2N, FScore, TTest, Pearson])
def test_one_row_against_the_rest_is_refused(cls):
    with pytest.raises(ValueError, match="class 'odd' has one row"):
        cls().fit(T, ["usual"] * 5 + ["odd"])


def test_weights_that_sum_to_one():
    (X, y), weights = basic(), np.full(60, 1 / 60)
    for cls in (S2N, FisherScore, Gini):
        assert_allclose(cls().fit(X, y, weights).scores_, cls().fit(X, y).scores_)
    with pytest.raises(ValueError, match="sums to only 1"):
        FTest().fit(X, y, weights)


@pytest.mark.parametrize("convert", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("gaps", [0, 0.2])
def test_numeric_targets_match_scipy(convert, gaps):
    rng = np.random.default_rng(0)
    X = rng.standard_normal((80, 5)) + np.array([0, 0, 0, 1e6, 0])
    y = 1e3 + X[:, 1] - X[:, 3] / 2 + rng.standard_normal(80)
    X[rng.random(X.shape) < gaps] = np.nan
    r, p = np.transpose([stats.pearsonr(x[~np.isnan(x)], y[~np.isnan(x)]) for x in X.T])
    pearson, f = Pearson().fit(convert(X), y), FTest().fit(convert(X), y)
    assert_allclose(pearson.scores_, abs(r), rtol=1e-8)
    assert_allclose(f.scores_, r**2 / (1 - r**2) * (np.isfinite(X).sum(axis=0) - 2), rtol=1e-8)
    assert_allclose([pearson.pvalues_, f.pvalues_], [p, p], rtol=1e-6)


def test_weights_repeat_rows_of_a_numeric_target():
    X, _ = basic()
    y, weights = X[:, 0] + X[:, 1], np.arange(60) % 3
    expected = FTest().fit(X.repeat(weights, axis=0), y.repeat(weights)).scores_
    assert_allclose(FTest().fit(X, y, weights).scores_, expected)


def test_chi2_is_scikit_learns_on_counts():
    X, y = counts(seed=1)
    statistics, pvalues = feature_selection.chi2(X[:, 25:], y)
    test = Chi2().fit(X[:, 25:], y)
    assert_allclose([test.scores_, test.pvalues_], [statistics, pvalues], rtol=1e-8)
    X[3, 2] = -1
    with pytest.raises(ValueError, match=r"Negative values.*column 2, row 3"):
        Chi2().fit(X, y)


def test_tp_counts_the_positive_class():
    X, y = basic()
    y = np.where(np.arange(60) < 20, "ill", "well")
    assert_array_equal(TP().fit(X, y).scores_, (X[:20] > 0).sum(axis=0))
    assert_array_equal(TP(pos_label="well").fit(X, y).scores_, (X[20:] > 0).sum(axis=0))
    assert_array_equal(
        TP().fit(X, np.arange(60) // 20).scores_, (X > 0).reshape(3, 20, 6).sum(1).max(0)
    )
    with pytest.raises(ValueError, match="pos_label=1 is not among"):
        TP(pos_label=1).fit(X, y)


@given(seed=st.integers(0, 10**6))
def test_the_unscaled_trace_ratio_is_the_best_of_all_subsets(seed):
    rng = np.random.default_rng(seed)
    y = np.arange(30) % 3
    X = (rng.standard_normal((30, 8)) + rng.standard_normal((3, 8))[y]) * rng.lognormal(size=8)
    scatters = np.array([slow.scatter(x, y) for x in X.T])
    selector = TraceRatio(1, scale=False).fit(X, y)
    for k in (2, 5):
        best = max(combinations(range(8), k), key=lambda s: np.divide(*scatters[list(s)].sum(0)))
        assert selector.set_params(k=k).get_support(indices=True).tolist() == list(best)
        assert sorted(selector.order_[:k]) == list(best)
    assert chosen(TraceRatio(3), X, y) == chosen(TraceRatio(3, scale=False), X / X.std(axis=0), y)


def test_fractional_weights_do_not_make_a_lone_row_two():
    (X, y), rng = basic(rows=600), np.random.default_rng(1)
    X, y[0] = np.c_[X, rng.normal(size=(600, 200))], 2
    assert chosen(S2N(2), X, y, sample_weight=np.linspace(1.5, 0.5, 600)) == [1, 4]


def test_the_type_of_y_is_heeded():
    X, y = basic()
    assert chosen(S2N(2), X, pd.Series(y + 0.5, dtype="category")) == [1, 4]
    with pytest.raises(ValueError, match="needs classes"):
        S2N().fit(X, np.arange(60).astype("m8[D]"))
    with pytest.raises(ValueError, match="text that looks like a quantity"):
        S2N().fit(X, X[:, 0].astype(str))
