"""The steps that rescale by range, or make new columns."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.preprocessing import MinMaxScaler

from featsel.preprocessing import (
    Convolve,
    PCExtract,
    RangeScale,
    ShiftScale,
    exp_kernel,
    gauss_kernel,
)
from support import counts, thin

containers = pytest.mark.parametrize(
    "convert", [np.asarray, sparse.csr_array, sparse.csc_matrix, sparse.coo_array]
)


def dense(X):
    return X.toarray() if sparse.issparse(X) else X


@containers
def test_ranges_are_those_of_training(convert):
    X = thin(80, 12, density=0.5)[0]
    X[:40, 5], X[:40, 6], X[3, 7] = 0, 7, np.nan
    out = RangeScale().fit(convert(X[:40])).transform(given := convert(X))
    expected = MinMaxScaler().fit(X[:40]).transform(X) * ~np.isin(range(12), [5, 6])
    assert type(out) is type(given)
    assert_allclose(dense(out), expected, atol=1e-12)


def test_counts_stay_sparse_and_a_huge_shift_is_refused():
    X = sparse.eye_array(100_000, format="csr")
    assert RangeScale().fit_transform(X).nnz == ShiftScale(log=True).fit_transform(X).nnz == 100_000
    with pytest.raises(ValueError, match="MaxAbsScaler"):
        RangeScale().fit_transform(-X)


@containers
def test_one_shift_and_scale_for_all(convert):
    X = counts()[0] - 2
    assert_allclose(
        dense(ShiftScale(log=True).fit_transform(convert(X))), np.log1p((X + 2) / np.ptp(X))
    )
    assert_allclose(dense(ShiftScale(offset=1, factor=4).fit_transform(convert(X))), (X - 1) / 4)
    assert not dense(ShiftScale().fit_transform(convert(np.full((3, 2), 5)))).any()
    with pytest.raises(ValueError, match="log=True"):
        ShiftScale(log=True).fit(X).transform(convert(X - 1000))


@containers
@pytest.mark.parametrize(
    ("shape", "k", "count"), [((30, 80), None, 29), ((90, 12), None, 11), ((90, 80), 3, 3)]
)
def test_components_are_whitened_singular_vectors(convert, shape, k, count):
    X = thin(*shape, density=0.5)[0]
    X[:, -1] = X[:, 0] + X[:, 1]
    out, expected = (
        PCExtract(k).fit_transform(convert(X)),
        np.linalg.svd(X - X.mean(axis=0))[0][:, :count],
    )
    assert_allclose(abs(out), abs(expected), atol=1e-8)


@containers
@pytest.mark.parametrize("sides", [(3, 3), (4, 2), (9, 8)])
def test_convolution_follows_its_formula(convert, sides):
    rng = np.random.default_rng(0)
    images, kernel, expected = (
        rng.integers(3, size=(3, 5, 6)),
        rng.normal(size=sides),
        np.zeros((3, 5, 6)),
    )
    for r, c, a, b in np.ndindex(5, 6, *sides):
        row, column = r + sides[0] // 2 - a, c + sides[1] // 2 - b
        if 0 <= row < 5 and 0 <= column < 6:
            expected[:, r, c] += kernel[a, b] * images[:, row, column]
    for order in "FC":
        out = Convolve(kernel, shape=(5, 6), order=order).fit_transform(
            convert(images.reshape(3, 30, order=order))
        )
        assert_allclose(dense(out), expected.reshape(3, 30, order=order), atol=1e-12)
    with pytest.raises(ValueError, match="set shape"):
        Convolve().fit(images.reshape(3, 30))


def test_components_are_neither_rounding_nor_lost_beside_a_large_one():
    rng = np.random.default_rng(0)
    line = np.outer(rng.normal(size=50), [1, 2, 3])
    assert [len(PCExtract().fit(X).components_) for X in (line + 1e6, np.float32(line))] == [1, 1]
    X = rng.normal(size=(200, 41)) * [1e7, *[1] * 40]
    assert [len(PCExtract(k).fit(X).components_) for k in (3, 5)] == [3, 5]


def test_the_least_value_is_found_beside_gaps():
    assert ShiftScale().fit([[0, 5], [np.nan, 7]]).offset_ == 0
    assert ShiftScale().fit([[np.nan, 5], [np.nan, 7]]).offset_ == 5


def test_kernels():
    assert gauss_kernel().shape == (9, 9)
    assert_allclose(gauss_kernel(5, 3)[0, 0], np.exp(-4 / 2 - 1 / (2 * 0.6**2)))
    assert_allclose(exp_kernel(4, 1, sigma1=2)[:, 0], np.exp(-np.array([1.5, 0.5, 0.5, 1.5]) / 2))
