import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from featsel.preprocessing import Discretize
from reference import information as slow


def column(values, y=None, bins="quantile"):
    return Discretize(bins).fit_transform(np.c_[values], y).ravel()


@given(seed=st.integers(0, 10**6), classes=st.integers(2, 4), digits=st.integers(0, 3))
def test_mdl_follows_its_definition(seed, classes, digits):
    rng = np.random.default_rng(seed)
    y = np.arange(120) % classes
    x = rng.normal(2 * y - 2).round(digits) * (rng.random(120) < 0.8)
    assert_allclose(Discretize("mdl").fit(np.c_[x], y).cuts_[0], slow.mdl_cuts(x, y))


@pytest.mark.parametrize(("rows", "bins"), [(12, 2), (60, 3), (600, 6), (2007, 9), (50_000, 10)])
def test_quantile_bins_are_equal_and_suit_the_rows(rows, bins):
    x = np.random.default_rng(0).lognormal(size=rows)
    assert_array_equal(column(x), x.argsort().argsort() // (rows // bins))


def test_values_that_differ_in_their_last_bit_are_told_apart():
    steps = np.random.default_rng(0).permutation(200)
    assert_array_equal(column(1 + steps * np.finfo(float).eps, bins=4), steps // 50)


@pytest.mark.parametrize("bins", [11, 255])
def test_many_bins(bins):
    assert_array_equal(column(np.arange(4 * bins), bins=bins), np.arange(4 * bins) // 4)


def test_uniform_bins():
    x = np.r_[-2, np.random.default_rng(0).uniform(-2, 6, 100), 6]
    assert_allclose(Discretize(("uniform", 4)).fit(np.c_[x]).cuts_[0], [0, 2, 4])


@pytest.mark.parametrize("bins", ["quantile", "uniform", None])
def test_few_values_stay(bins):
    levels = np.random.default_rng(0).choice(5, 200, p=[0.02, 0.02, 0.06, 0.1, 0.8])
    assert_array_equal(column(np.array([-3, 0.5, 1, 2, 900])[levels], bins=bins), levels)


def test_a_common_zero_has_a_bin_to_itself():
    rng = np.random.default_rng(0)
    x = rng.standard_normal(1000) * (rng.random(1000) < 0.3)
    step = Discretize().fit(np.c_[x])
    assert_array_equal(np.sign(step.transform(np.c_[x]).ravel()), np.sign(x))
    assert step.transform([[-1e-200], [1e-200]]).ravel().tolist() == [-1, 1]


def test_gaps_come_last_and_new_values_go_to_the_end_bins():
    step = Discretize(3).fit(np.c_[np.r_[1:31, np.nan]])
    assert step.transform([[-9], [15], [99], [np.nan]]).ravel().tolist() == [0, 1, 2, 3]


@pytest.mark.parametrize("bins", ["quantile", "uniform", "mdl"])
@pytest.mark.parametrize(
    "convert", [np.asfortranarray, sparse.csr_array, sparse.csc_matrix, sparse.coo_array]
)
def test_dense_and_sparse_are_alike(bins, convert):
    rng, y = np.random.default_rng(0), np.arange(300) % 2
    X = rng.normal(2 * y[:, None] - 1, 1, (300, 20)) * (
        rng.random((300, 20)) < np.linspace(0, 1, 20)
    )
    X[5, 5] = np.nan
    expected, out = (Discretize(bins).fit_transform(given, y) for given in (X, convert(X)))
    assert type(out) is type(convert(X))
    assert out.dtype == np.int16
    assert_array_equal(out.toarray() if sparse.issparse(out) else out, expected)
    assert np.count_nonzero(expected[:, :8]) <= np.count_nonzero(X[:, :8])


@pytest.mark.parametrize(
    ("bins", "values", "message"),
    [
        ("mdl", [1, 2], "requires y"),
        (1, [1, 2], "bins of Discretize must be"),
        (("mdl", 3), [1, 2], "bins of Discretize must be"),
        (None, np.arange(300), "column 0 has 300 distinct values"),
        (5, [1, np.inf], "infinity in column 0, row 1"),
    ],
)
def test_bad_input_is_named(bins, values, message):
    with pytest.raises(ValueError, match=message):
        column(values, bins=bins)


@pytest.mark.parametrize("bins", [2, 3, 5])
def test_a_count_is_not_exceeded_around_a_common_value(bins):
    assert len(np.unique(column(np.r_[np.zeros(60), np.linspace(-1, 1, 40)], bins=bins))) == bins
