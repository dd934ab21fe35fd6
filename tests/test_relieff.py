import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.io import loadmat

from featsel import SURF, MultiSURF, ReliefF, TuRF
from reference import neighbours as slow
from support import chosen

problems = given(
    seed=st.integers(0, 10**6),
    kind=st.sampled_from(["real", "coarse", "mixed", "nominal"]),
    gaps=st.booleans(),
    numeric=st.booleans(),
    n_samples=st.sampled_from([None, 17]),
    convert=st.sampled_from([np.asarray, np.asfortranarray, sparse.csr_array, sparse.csc_array]),
)


def problem(seed, kind, gaps, numeric, n_samples):
    rng = np.random.default_rng(seed)
    rows = rng.integers(20, 90)
    X = rng.standard_normal((rows, 21)) * rng.lognormal(size=21)
    nominal = {"mixed": range(0, 21, 3), "nominal": range(21)}.get(kind, [])
    coarse = range(21) if kind == "coarse" else nominal
    X[:, coarse] = X[:, coarse].round().clip(-1, 2)
    X *= rng.random(X.shape) < np.geomspace(0.03, 2, 21)
    X[rng.random(X.shape) < 0.1 * gaps] = np.nan
    y = rng.normal(size=rows) if numeric else np.r_[0, 1, rng.choice([1, 2, 2, 3], rows - 2)]
    scored = np.sort(np.random.RandomState(0).permutation(rows)[:n_samples])
    options = {"categorical": list(nominal) or None, "n_samples": n_samples, "rescore": False}
    return X, y, slow.differences(X, nominal), scored, options


@problems
def test_relieff_follows_its_definition(seed, kind, gaps, numeric, n_samples, convert):
    X, y, deltas, scored, options = problem(seed, kind, gaps, numeric, n_samples)
    k = 1 + seed % 12
    expected = (slow.rrelieff if numeric else slow.relieff)(deltas, y, k, scored)
    scores = ReliefF(n_neighbors=k, **options).fit(convert(X), y).scores_
    assert_allclose(scores, expected, atol=1e-12)


@pytest.mark.parametrize("cls", [SURF, MultiSURF])
@pytest.mark.parametrize("star", [False, True])
@problems
def test_surf_follows_its_definition(cls, star, seed, kind, gaps, numeric, n_samples, convert):
    X, y, deltas, scored, options = problem(seed, kind, gaps, numeric, n_samples)
    hits = abs(y - y[:, None]) < (y.std(ddof=1) if numeric else 1)
    expected = slow.surf(deltas, hits, cls is MultiSURF, star, scored)
    assert_allclose(cls(star=star, **options).fit(convert(X), y).scores_, expected, atol=1e-12)


def test_many_rows_are_scored_in_several_batches():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(2100, 2)), rng.integers(2, size=2100)
    expected = slow.surf(slow.differences(X, []), y == y[:, None], True, False, range(2100))
    assert_allclose(MultiSURF(rescore=False).fit(X, y).scores_, expected, atol=1e-12)


def test_an_outlier_or_an_offset_does_not_blur_the_neighbours():
    X, y = np.random.default_rng(0).standard_normal((200, 5)), np.arange(200) % 2
    X[:, 0] += 1e6
    X[5] = 1e7
    expected = slow.relieff(slow.differences(X, []) * 1e4, y, 10, range(200)) / 1e4
    assert_allclose(ReliefF().fit(X, y).scores_, expected, atol=1e-12)


@pytest.mark.parametrize("name", ["GLIOMA", "GLIOMA_missing"])
def test_relieff_matches_weka(shared, name):
    reference = json.loads((shared / "reference" / f"weka_{name}.json").read_text())
    data = loadmat(shared / reference["dataset"])
    X = data["X"][:, :: reference["column_step"]].astype(float)
    if name.endswith("missing"):
        rows, columns = np.indices(X.shape)
        X[(7 * rows + 3 * columns) % 23 == 0] = np.nan
    assert_allclose(
        ReliefF(rescore=False).fit(X, data["Y"].ravel()).scores_, reference["relieff"], atol=1e-12
    )


@pytest.mark.parametrize("cls", [ReliefF, SURF, MultiSURF, TuRF])
@pytest.mark.parametrize("kind", ["20atts", "missing", "mixed", "continuous", "3Class"])
@pytest.mark.parametrize("nominal", [False, True])
def test_the_interacting_pair_of_gametes_comes_first(shared, cls, kind, nominal):
    (path,) = (shared / "data" / "other" / "gametes").glob(f"*{kind}*")
    X = pd.read_csv(path, sep="\t")
    y = X.pop(X.columns[-1])
    selector = cls(2, categorical=(X.nunique() <= 3) & nominal).fit(X, y)
    assert selector.get_feature_names_out().tolist() == [name for name in X if "P" in name]


@pytest.mark.parametrize("cls", [ReliefF, SURF, MultiSURF, TuRF])
def test_xor_is_found_beside_a_huge_noise_column(cls):
    X = np.random.default_rng(0).uniform(-1, 1, (300, 6)) * [1000, 1, 1, 1, 1, 1]
    assert chosen(cls(2), X, X[:, 2] * X[:, 4] > 0) == [2, 4]


def test_a_sample_of_rows_finds_a_pair_among_many_rows():
    X = np.random.default_rng(0).uniform(-1, 1, (100_000, 10))
    assert chosen(ReliefF(2, n_samples=100), X, X[:, 2] * X[:, 4] > 0) == [2, 4]


@pytest.mark.parametrize("keep", [[], [7]])
def test_turf_follows_its_definition(keep):
    X, y = np.random.default_rng(0).normal(size=(50, 30)), np.arange(50) % 2
    left, order = np.arange(30), []
    for size in [15, 8, 4, 0]:
        scores = slow.relieff(slow.differences(X[:, left], []), y, 3, range(50))
        ranked = left[np.argsort(-scores - np.isin(left, keep))]
        left, order = np.sort(ranked[:size]), [*ranked[size:], *order]
    turf = TuRF(selector=ReliefF(n_neighbors=3), n_last=4, keep=keep).fit(X, y)
    assert_array_equal(turf.order_, order)


def test_turf_holds_on_to_a_discrete_column():
    rng = np.random.default_rng(0)
    X, noise = rng.normal(size=(1000, 50)), rng.normal(size=1000)
    X[:, 3], X[:, 7] = rng.integers(2, size=1000), rng.integers(5, size=1000)
    assert chosen(TuRF(1), X, 2 * X[:, 3] + noise / 10) == [3]
    y = np.array([1, -1, 0, -1, 1])[X[:, 7].astype(int)] + noise > 0
    assert chosen(TuRF(1, categorical=[7]), X, y) == [7]


def test_many_classes_are_scored_in_several_batches():
    X, y = np.random.default_rng(0).normal(size=(900, 2)), np.arange(900) % 300
    expected = slow.relieff(slow.differences(X, []), y, 10, range(900))
    assert_allclose(ReliefF().fit(X, y).scores_, expected, atol=1e-12)


def test_turf_finds_a_pair_that_one_round_misses():
    X = np.random.default_rng(3).integers(2, size=(100, 300))
    y = X[:, 30] ^ X[:, 200]
    assert chosen(ReliefF(2), X, y) != [30, 200]
    assert chosen(TuRF(2, selector=ReliefF(), step=0.2), X, y) == [30, 200]


@pytest.mark.parametrize("cls", [ReliefF, SURF, MultiSURF, TuRF])
@pytest.mark.parametrize("convert", [np.asarray, sparse.csr_array])
def test_a_binary_column_among_few_is_seen(cls, convert):
    rng = np.random.default_rng(0)
    X = np.c_[rng.normal(size=(1000, 4)), rng.integers(2, size=1000)]
    y = rng.random(1000) < 0.25 + 0.5 * X[:, 4]
    assert chosen(cls(1), convert(X), y) == [4]
    assert chosen(cls(1), convert(X), X[:, 4] + rng.normal(size=1000)) == [4]


def test_a_pair_is_seen_where_most_rows_have_copies():
    rng = np.random.default_rng(0)
    X = rng.integers(2, size=(3000, 5))
    y = X[:, 1] ^ X[:, 3] ^ (rng.random(3000) < 0.2)
    assert not ReliefF(rescore=False).fit(X, y).scores_.any()
    assert chosen(ReliefF(min_score=0), X, y) == [1, 3]


def test_rescoring_seldom_raises_noise():
    raised = 0
    for rng in map(np.random.default_rng, range(30)):
        X, y = (
            np.c_[rng.normal(size=(400, 2)), rng.integers(2, size=400)],
            rng.integers(2, size=400),
        )
        raised += ReliefF().fit(X, y).scores_[2] > ReliefF(rescore=False).fit(X, y).scores_[2]
    assert raised <= 1


@pytest.mark.parametrize("cls", [SURF, MultiSURF])
def test_rows_beyond_one_table_score_as_their_definition(cls):
    rng = np.random.default_rng(0)
    X, y, expected = rng.normal(size=(30_000, 2)), rng.integers(3, size=30_000), np.zeros(2)
    units, scored = X / np.ptp(X, axis=0), np.random.RandomState(0).permutation(len(X))[:150]
    deltas = [np.delete(abs(units - units[row]), row, axis=0) for row in scored]
    overall = np.mean([own.sum(axis=1).mean() for own in deltas])
    for row, own in zip(scored, deltas, strict=True):
        distances, hits = own.sum(axis=1), np.delete(y == y[row], row)
        near = distances < (overall if cls is SURF else distances.mean() - distances.std() / 2)
        for side, sign in (near & ~hits, 1), (near & hits, -1):
            expected += sign * own[side].sum(axis=0) / max(side.sum(), 1) / len(scored)
    assert_allclose(cls(n_samples=150, rescore=False).fit(X, y).scores_, expected, atol=1e-12)


@pytest.mark.parametrize("cls", [ReliefF, MultiSURF])
def test_a_binary_column_is_seen_beside_its_twin(cls):
    rng = np.random.default_rng(0)
    flag = rng.integers(2, size=600)
    X, y = np.c_[rng.normal(size=(600, 4)), flag, 1 - flag], flag ^ (rng.random(600) < 0.1)
    assert chosen(cls(2), X, y) == [4, 5]


def test_a_rare_class_does_not_raise_binary_noise():
    rng = np.random.default_rng(0)
    X = np.c_[rng.normal(size=(600, 6)), rng.integers(2, size=(600, 4))]
    assert chosen(ReliefF(2), X, X[:, 0] + X[:, 1] > 2) == [0, 1]


@pytest.mark.parametrize("cls", [SURF, MultiSURF])
@pytest.mark.parametrize("convert", [np.asarray, sparse.csr_array])
def test_long_rows_that_are_measured_once_score_as_their_definition(cls, convert):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(150, 130)) * (rng.random((150, 130)) < 0.6), rng.integers(3, size=150)
    expected = slow.surf(
        slow.differences(X, []), y == y[:, None], cls is MultiSURF, True, range(150)
    )
    assert_allclose(cls(star=True, rescore=False).fit(convert(X), y).scores_, expected, atol=1e-12)
