import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.exceptions import NotFittedError

from featsel import S2N, FTest, Pearson
from support import basic, selectors, thin

mergeable = selectors(lambda cls: hasattr(cls, "partial_fit"))


def in_batches(selector, X, y, weights, cuts):
    for rows in np.split(np.arange(len(y)), cuts):
        selector = pickle.loads(pickle.dumps(selector.partial_fit(X[rows], y[rows], weights[rows])))
    return selector


def problem(seed, gaps):
    X, y = thin(90, 12, classes=4, seed=seed)
    X, order = abs(X), np.argsort(-y, kind="stable")
    X[:, 0] += 1e9
    X[:, 5], X[:, 6] = 0.3, np.where(y == 2, 0.1, 0.7)
    X[order[:50], 7] = np.nan if gaps else 0
    return X[order], y[order], np.random.default_rng(seed).integers(1, 4, 90)


cuts = st.sets(st.integers(1, 89), min_size=1, max_size=4).map(sorted)


@mergeable
@given(
    seed=st.integers(0, 999),
    gaps=st.booleans(),
    cuts=cuts,
    convert=st.sampled_from([np.asarray, sparse.csr_array]),
)
def test_batches_sorted_by_class_equal_one_fit(cls, seed, gaps, cuts, convert):
    X, y, weights = problem(seed, gaps)
    labels = np.array(["a", "b", "ccc", "d"])[y]
    found, expected = (
        in_batches(cls(4), convert(X), labels, weights, cuts),
        cls(4).fit(X, labels, weights),
    )
    # Column 6 has no noise, so its score is infinite or rounding.
    assert_allclose(
        found.scores_.clip(max=1e9), expected.scores_.clip(max=1e9), rtol=1e-9, atol=1e-12
    )
    assert_array_equal(found.ranking_, expected.ranking_)
    assert found.report()["reason"][5] == "constant"


@pytest.mark.parametrize("cls", [FTest, Pearson])
@given(seed=st.integers(0, 999), gaps=st.booleans(), cuts=cuts)
def test_a_numeric_target_may_widen_its_range(cls, seed, gaps, cuts):
    X, y, weights = problem(seed, gaps)
    y = 1e6 + y + X[:, 3] / 7 + 0.5
    found, expected = in_batches(cls(), X, y, weights, cuts), cls().fit(X, y, weights)
    assert_allclose(found.scores_, expected.scores_, rtol=1e-8, atol=1e-12)


@selectors(lambda cls: hasattr(cls, "fdr"))
def test_pvalues_equal_those_of_one_fit(cls):
    X, y = thin(300, 30, classes=3, density=0.3)
    X = abs(X) + np.arange(30) % 2
    found = in_batches(cls(), X, y, np.ones(300), [100, 150])
    assert_allclose(found.pvalues_, cls().fit(X, y).pvalues_, rtol=1e-8)


def test_a_fit_can_be_continued_and_a_new_one_forgets():
    X, y = basic()
    selector = S2N().fit(X[:30], y[:30]).partial_fit(X[30:], y[30:])
    assert_allclose(selector.scores_, S2N().fit(X, y).scores_)
    assert_array_equal(selector.fit(X[:9], y[:9]).scores_, S2N().fit(X[:9], y[:9]).scores_)


def test_one_class_has_no_results_yet():
    with pytest.raises(NotFittedError, match="needs more batches: y has only one class"):
        S2N().partial_fit(np.eye(3), [1, 1, 1]).get_support()


def test_a_batch_may_be_one_row_with_a_gap_or_have_no_weight():
    X, y = basic()
    X[0, 0], y, weights = np.nan, y + X[:, 3], np.r_[1, 0, 0, np.ones(len(y) - 3)]
    found = in_batches(Pearson(), X, y, weights, [1, 3])
    assert_allclose(found.scores_, Pearson().fit(X, y, weights).scores_)


def test_labels_must_be_among_the_classes_given():
    with pytest.raises(ValueError, match="label 2, which is not in classes"):
        S2N().partial_fit(np.eye(3), [0, 1, 2], classes=[0, 1])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda X, y: (X[["b", "a"]], y), "feature names"),
        (lambda X, y: (X * np.inf, y), "infinity"),
        (lambda X, y: (X, y.astype(str)), "earlier rows had 0"),
        (lambda X, y: (X, y + 0.5), "task"),
    ],
)
def test_a_bad_batch_loses_nothing(change, message):
    X, y = pd.DataFrame(basic()[0][:, :2], columns=["a", "b"]), basic()[1]
    selector = FTest().partial_fit(X[:30], y[:30])
    with pytest.raises(ValueError, match=message):
        selector.partial_fit(*change(X, y))
    assert_allclose(selector.partial_fit(X[30:], y[30:]).scores_, FTest().fit(X, y).scores_)


def test_small_batches_of_a_quantity_are_not_taken_for_classes():
    X, selector = basic()[0], FTest()
    prices = (9000 * np.exp(X[:, 2] / 3)).astype(int)
    selector.partial_fit(X[:6], prices[:6])
    with pytest.raises(ValueError, match=r"y is a quantity.*task"):
        selector.partial_fit(X[6:], prices[6:])
    assert FTest().partial_fit(X, prices).partial_fit(X[:5], prices[:5]).task_ == "regression"


def test_label_codes_may_come_one_row_at_a_time():
    X, y, selector = basic(rows=120)[0], np.random.default_rng(0).permutation(120) % 20, FTest()
    for row in range(120):
        selector.partial_fit(X[[row]], y[[row]])
    assert_allclose(selector.scores_, FTest().fit(X, y).scores_)


def test_a_first_batch_of_many_classes_is_not_taken_for_a_quantity():
    X, y = basic(rows=256)[0], np.random.default_rng(0).integers(1000, size=256)
    with pytest.raises(ValueError, match="task='classification'"):
        FTest().partial_fit(X, y)
    FTest().partial_fit(X, y, classes=range(1000))
