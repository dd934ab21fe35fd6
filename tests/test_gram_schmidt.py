import numpy as np
import pytest
from fastcan import FastCan
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import linalg, sparse

from featsel import GramSchmidt
from support import basic, chosen


def slow(X, Y, k, center, keep):
    """Tries every column at every step, by the sum of squared canonical correlations."""
    X, Y = (X - X.mean(axis=0), Y - Y.mean(axis=0)) if center else (X, Y)
    targets, picks, sums = linalg.orth(Y, 1e-9), [], [0]
    for step in range(k):
        left = keep[step : step + 1] or sorted(set(range(X.shape[1])) - set(picks))
        fits = [np.sum((linalg.orth(X[:, [*picks, f]], 1e-9).T @ targets) ** 2) for f in left]
        picks.append(left[np.argmax(fits >= np.max(fits) - 1e-12)])
        sums.append(max(fits))
    return picks, np.diff(sums)


@given(
    seed=st.integers(0, 10**6),
    target=st.sampled_from(["one", "many", "classes"]),
    center=st.booleans(),
    keep=st.sampled_from([[], [3, 20]]),
    convert=st.sampled_from([np.asarray, np.asfortranarray, sparse.csr_array, sparse.csc_array]),
)
def test_picks_are_those_of_greedy_least_squares(seed, target, center, keep, convert):
    rng = np.random.default_rng(seed)
    X = rng.normal(1, 1, (60, 30)) + rng.normal(size=(60, 1))
    X *= (rng.random(X.shape) < np.linspace(0.15, 1.1, 30)) * rng.lognormal(size=30)
    Y = X[:, :11] @ rng.normal(size=(11, 11)) + rng.normal(size=(60, 11))
    y = {"one": Y[:, 0], "many": Y, "classes": np.arange(60) % 3}[target]
    Y = 2 * np.eye(3)[y] - 1 if target == "classes" else np.c_[y]
    picks, gains = slow(X, Y, 12, center, keep)
    selector = GramSchmidt(12, center=center, keep=keep).fit(convert(X), y)
    assert selector.order_.tolist() == picks
    assert_allclose(selector.gains_, gains, atol=1e-10)


@pytest.mark.parametrize("outputs", [1, 3])
def test_fastcan_picks_the_same(outputs):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(200, 20)) @ rng.normal(size=(20, 500)) + rng.normal(size=(200, 500))
    y = np.squeeze(X[:, :30] @ rng.normal(size=(30, outputs)))
    assert (
        GramSchmidt(40).fit(X, y).order_.tolist()
        == FastCan(40, verbose=0).fit(X, y).indices_.tolist()
    )


def test_it_stops_when_the_rank_is_used_up():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(50, 7)) @ rng.normal(size=(7, 40))
    selector = GramSchmidt(20).fit(X, rng.normal(size=50))
    assert len(selector.order_) == selector.get_support().sum() == 7
    assert len(GramSchmidt(30).fit(rng.normal(size=(12, 40)), rng.normal(size=12)).order_) <= 11


@pytest.mark.parametrize("factor", [1, 0.3, -7])
def test_a_copy_is_not_picked(factor):
    X, y = basic(rows=600)
    X = np.c_[X, factor * X[:, 1]]
    assert chosen(GramSchmidt(2), X, y) == chosen(GramSchmidt(2, keep=[1]), X, y) == [1, 4]


def test_offsets_change_nothing():
    X, y = basic()
    expected = GramSchmidt(5).fit(X, y).gains_
    assert_allclose(GramSchmidt(5).fit(sparse.csr_array(X + 1e8), y).gains_, expected, atol=1e-6)
