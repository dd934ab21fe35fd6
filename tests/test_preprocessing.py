import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from featsel.preprocessing import Normalize, Standardize
from support import counts

LAYOUTS = [
    np.array,
    np.asfortranarray,
    np.uint8,
    pd.DataFrame,
    sparse.csr_array,
    sparse.csc_matrix,
    sparse.coo_array,
]


def check(step, X, convert, expected):
    given = convert(X)
    out = step.fit_transform(given)
    assert_array_equal(given.toarray() if sparse.issparse(given) else given, X)
    if sparse.issparse(given) and not step.center:
        assert type(out) is type(given)
        out = out.toarray()
    assert type(out) is np.ndarray
    assert_allclose(out, expected, atol=1e-12)


@pytest.mark.parametrize("convert", LAYOUTS)
@pytest.mark.parametrize("center", [True, False])
def test_standardize(center, convert):
    X = counts()[0][:, 5:]
    check(Standardize(center=center), X, convert, (X - center * X.mean(axis=0)) / X.std(axis=0))


@pytest.mark.parametrize("convert", LAYOUTS)
@pytest.mark.parametrize("center", [True, False])
def test_normalize(center, convert):
    X = counts()[0]
    X[3] = 0
    expected = X - center * X.mean(axis=1, keepdims=True)
    expected /= np.linalg.norm(expected, axis=1, keepdims=True).clip(1e-300)
    check(Normalize(center=center), X, convert, expected)


def test_standardize_with_constants_gaps_and_offsets():
    X = np.array(
        [[0.1, 1, 1e9 + 1, np.nan], [0.1, np.nan, 1e9 + 2, np.nan], [0.1, 3, 1e9 + 3, np.nan]]
    )
    expected = np.outer([-1, 0, 1], [0, 1, 1.5**0.5, np.nan])
    expected[1, 1] = np.nan
    assert_allclose(Standardize().fit_transform(X), expected)


@pytest.mark.parametrize("step", [Standardize(), Normalize(center=True)])
def test_centring_a_large_sparse_matrix_is_refused(step):
    with pytest.raises(ValueError, match=r"74\.5 GiB; use \w+\(center=False\)"):
        step.fit_transform(sparse.eye_array(100_000, format="csr"))


def test_normalize_names_the_place_of_nan():
    with pytest.raises(ValueError, match="NaN in column 2, row 0"):
        Normalize().transform([[1, 2, np.nan], [1, 2, 3]])
