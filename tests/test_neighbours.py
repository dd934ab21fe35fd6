import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import sparse

from featsel import Relief
from reference import neighbours as slow
from support import chosen


@given(
    seed=st.integers(0, 10**6),
    sizes=st.lists(st.integers(2, 40), min_size=2, max_size=4),
    k=st.integers(1, 6),
    scale=st.booleans(),
    coarse=st.booleans(),
    convert=st.sampled_from([np.asarray, np.asfortranarray, sparse.csr_array, sparse.csc_array]),
)
def test_relief_follows_its_definition(seed, sizes, k, scale, coarse, convert):
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    X = rng.standard_normal((len(y), 30)) * rng.lognormal(size=30)
    X = np.sign(X) if coarse else X  # Distances tie.
    X *= rng.random(X.shape) < np.geomspace(0.03, 1, 30)
    with np.errstate(divide="ignore", invalid="ignore"):
        expected = slow.relief(X, y, k, scale)
    scores = Relief(n_neighbors=k, scale=scale, textbook=True).fit(convert(X), y).scores_
    assert_allclose(scores[np.isfinite(expected)], expected[np.isfinite(expected)], rtol=1e-9)
    assert (scores[np.isinf(expected)] > 1e9).all()


def test_an_outlier_or_an_offset_does_not_blur_the_neighbours():
    rng = np.random.default_rng(0)
    X, y = rng.standard_normal((300, 10)), np.arange(300) % 2
    X[:, 0] += 1e9
    X[5, 1] = 1e7
    assert_allclose(
        Relief(scale=False, textbook=True).fit(X, y).scores_, slow.relief(X, y, 4, False), rtol=1e-9
    )


def test_xor_is_found_beside_a_huge_noise_column():
    X = np.random.default_rng(0).uniform(-1, 1, (300, 6)) * [1000, 1, 1, 1, 1, 1]
    assert chosen(Relief(2), X, X[:, 2] * X[:, 4] > 0) == [2, 4]


def test_n_neighbors_is_checked():
    with pytest.raises(ValueError, match="n_neighbors of Relief must be an int from 1, not 0"):
        Relief(n_neighbors=0).fit(np.eye(4), [0, 0, 1, 1])
