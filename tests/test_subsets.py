import json
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.io import loadmat

from featsel import CFS, FCBF, INTERACT, Consistency, InfoGain
from featsel.preprocessing import Discretize
from reference import information as slow
from support import chosen, finds_own_size, is_binned, selectors, table


@pytest.mark.parametrize(
    ("cls", "reference"),
    [
        (FCBF, slow.fcbf),
        (CFS, slow.cfs),
        (Consistency, slow.consistency),
        (INTERACT, slow.interact),
    ],
)
@settings(max_examples=25)
@given(seed=st.integers(0, 10**6), rows=st.sampled_from([30, 90, 400]))
def test_subsets_follow_their_definitions(cls, reference, seed, rows):
    X, y = table(seed, rows)
    assert cls(bins=None, textbook=True).fit(X, y).order_.tolist() == reference(X, y)


@pytest.mark.parametrize(("cls", "reference"), [(CFS, slow.cfs), (Consistency, slow.consistency)])
@pytest.mark.parametrize("seed", range(3))
def test_wide_searches_start_from_keep(cls, reference, seed):
    X, y = table(seed, rows=60, columns=100)
    selector = cls(bins=None, keep=[0, 9], textbook=True)
    assert selector.fit(X, y).order_.tolist() == reference(X, y, [0, 9])


@selectors(lambda cls: finds_own_size(cls) and is_binned(cls))
def test_k_is_a_cap(cls):
    X, y = table(1, rows=400)
    selector = cls(bins=None).fit(X, y)
    found = selector.order_.tolist()
    assert 1 < len(found) < 12
    assert selector.set_params(k=1).get_support(indices=True).tolist() == found[:1]
    assert chosen(cls("all", bins=None), X, y) == sorted(found)


def test_parity_survives_discretisation():
    X = np.array(list(product([0, 1], repeat=6)))
    assert chosen(INTERACT(), X * 2.5 - 1, X[:, [1, 3, 4]].sum(axis=1) % 2) == [1, 3, 4]
    assert chosen(Consistency(), X, X[:, 0] ^ X[:, 5]) == [0, 5]


def test_independent_columns_are_not_taken_for_copies():
    X = np.array(list(product([0, 1], repeat=5)))
    assert chosen(CFS(), X, X[:, 0] & X[:, 1] | X[:, 2] & X[:, 3]) == [0, 1, 2, 3]


def test_thresholds():
    X, y = table(1, rows=400)
    selector = FCBF(bins=None, threshold=0.02, textbook=True).fit(X, y)
    assert selector.order_.tolist() == [f for f in slow.fcbf(X, y) if selector.scores_[f] > 0.02]
    assert (INTERACT(bins=None, delta=0.05).fit(X, y).gains_ > 0.05).all()


@pytest.fixture(params=["GLIOMA", "GLIOMA_missing", "colon", "colon_nominal"])
def weka(request, shared):
    expected = json.loads((shared / "reference" / f"weka_{request.param}.json").read_text())
    data = loadmat(shared / expected["dataset"])
    X = data["X"].astype(float)[:, :: expected["column_step"]]
    if "missing" in request.param:
        rows, columns = np.indices(X.shape)
        X[(7 * rows + 3 * columns) % 23 == 0] = np.nan
    options = {"categorical": range(X.shape[1])} if "nominal" in request.param else {}
    return X, data["Y"].ravel(), options, expected


def test_weka_gives_the_same(weka, request):
    X, y, options, expected = weka
    if not options:
        # Weka flattens a two-valued column that has no effect by itself. We leave it.
        X = X.copy()
        for x, cuts in zip(X.T, expected["mdl_cut_points"], strict=True):
            if not cuts and len(np.unique(x[~np.isnan(x)])) == 2:
                x *= 0
        found = Discretize("mdl").fit(X, y).cuts_
        for ours, cuts in zip(found, expected["mdl_cut_points"], strict=True):
            assert_allclose(ours, cuts, rtol=1e-12)
    options |= {"textbook": True}
    assert chosen(Consistency(**options), X, y) == expected["consistency"]["selected"]
    # Weka spread the gaps over the levels for these two, where we make them a level.
    if not np.isnan(X).any():
        assert_allclose(InfoGain(**options).fit(X, y).scores_, expected["info_gain"], atol=1e-12)
        search = CFS(**options).fit(X, y)
        if request.node.callspec.id == "GLIOMA":
            # Here Weka's rule for independent columns changes the result, and nothing else does.
            codes = Discretize("mdl").fit_transform(X, y)
            assert sorted(slow.cfs(codes, y, as_weka=True)) == expected["cfs"]["selected"]
            assert search.order_.tolist() == slow.cfs(codes, y)
        else:
            assert sorted(search.order_) == expected["cfs"]["selected"]
            # Weka rounds each correlation to float32.
            assert_allclose(search.gains_.sum(), expected["cfs"]["merit_after_search"], rtol=1e-6)
            first = chosen(CFS(locally_predictive=False, **options), X, y)
            assert first == expected["cfs"]["after_search"]
