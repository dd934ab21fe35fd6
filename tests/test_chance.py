"""The binned selectors against luck: noise, rare classes, many levels and large weights."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

import featsel as fs
from featsel.preprocessing import Discretize
from reference import information as slow
from support import chosen, finds_own_size, is_binned, selectors, table

CRITERIA = [getattr(fs, name) for name in slow.CRITERIA]


def echoes(rows, noise, seed=0):
    """Noise, and then six columns that repeat much of each other and tell a little of the class."""
    rng = np.random.default_rng(seed)
    source = rng.normal(size=rows)
    useful = source[:, None] + 0.5 * rng.normal(size=(rows, 6))
    return np.c_[rng.normal(size=(rows, noise)), useful], source + rng.normal(size=rows) > 0


@pytest.mark.parametrize("cls", CRITERIA)
@pytest.mark.parametrize(("rows", "noise"), [(300, 5), (300, 400), (3000, 40)])
def test_noise_waits_for_the_useful_columns(cls, rows, noise):
    assert chosen(cls(6), *echoes(rows, noise)) == list(range(noise, noise + 6))


@pytest.mark.parametrize("cls", CRITERIA)
def test_gains_are_the_published_values(cls):
    X, y = table(3, rows=400)
    selector = cls(7).fit(X, y)
    _, gains = slow.greedy(cls.__name__, X, y, 7, selector.order_.tolist())
    assert_allclose(selector.gains_, gains, atol=1e-11)


@pytest.mark.parametrize("cls", [fs.JMI, fs.JMIM, fs.DISR, fs.CIFE])
def test_a_column_that_matters_only_beside_a_pick_is_found(cls):
    rng = np.random.default_rng(0)
    X = rng.integers(2, size=(1000, 40))
    X[:, 30] = rng.random(1000) < 0.2
    X[:, :3] = X[:, [7]] ^ (rng.random((1000, 3)) < 0.2)
    y = X[:, 7] ^ X[:, 30]
    assert cls(2).fit(X, y).order_.tolist() == [7, 30]


@pytest.mark.parametrize("cls", [*CRITERIA, fs.CFS])
def test_a_column_with_the_bins_of_a_pick_is_not_next(cls):
    rng, y = np.random.default_rng(0), np.arange(400) % 2
    X = rng.normal(size=(400, 4)) + np.outer(y, [0, 3, 0, 0.8])
    assert 4 not in chosen(cls(2), np.c_[X, np.exp(X[:, 1])], y)


def test_many_levels_do_not_win_on_luck():
    rng, y = np.random.default_rng(0), np.arange(600) % 6
    X = np.c_[rng.integers(10, size=(600, 40)), rng.random(600) < 0.3 + 0.35 * (y == 0)]
    default, textbook = fs.MIM(1).fit(X, y), fs.MIM(1, textbook=True).fit(X, y)
    assert default.order_[0] == 40 != textbook.order_[0]
    assert_array_equal(default.scores_, textbook.scores_)


def test_the_order_follows_scipys_g_test():
    rng, y = np.random.default_rng(0), np.arange(5000) % 3
    X = rng.integers(rng.integers(2, 11, 100), size=(5000, 100))
    tables = (stats.contingency.crosstab(x, y).count for x in X.T)
    pvalues = np.array([stats.chi2_contingency(own, lambda_=0).pvalue for own in tables])
    ordered = pvalues[fs.MIM().fit(X, y).order_].clip(max=0.5)
    # A grade spans a factor of 10, and the last takes in all that are above a half.
    assert (np.maximum.accumulate(ordered) < 12 * ordered).all()


@selectors(is_binned)
@pytest.mark.parametrize("rows", [2500, 8000])
def test_a_rare_class_beside_rare_noise(cls, rows):
    rng, y = np.random.default_rng(0), np.arange(rows) < rows // 100
    X = np.c_[rng.random((rows, 60)) < 0.005, rng.normal(size=(rows, 2)) + 2 * y[:, None]]
    assert chosen(cls(2), X, y) == [60, 61]


@selectors(lambda cls: is_binned(cls) and finds_own_size(cls))
def test_a_subset_takes_few_of_many_noise_columns(cls):
    rng, y = np.random.default_rng(0), np.arange(500) % 2
    X = np.c_[rng.integers(2, size=(500, 1000)), y ^ (rng.random(500) < 0.3)]
    picks = cls().fit(X, y).order_
    assert picks[0] == 1000
    assert len(picks) < 10


@pytest.mark.parametrize("cls", [fs.Consistency, fs.INTERACT])
def test_xor_is_found_through_wrong_labels(cls):
    rng = np.random.default_rng(0)
    X = rng.integers(2, size=(1000, 5))
    assert {1, 3} <= {*chosen(cls(), X, X[:, 1] ^ X[:, 3] ^ (rng.random(1000) < 0.1))}


@pytest.mark.parametrize("seed", range(5))
def test_consistency_follows_its_balanced_definition(seed):
    X, y = table(seed, rows=200)
    y[:3] = y.max() + 1
    selector = fs.Consistency(bins=None).fit(X, y)
    sizes = range(len(selector.order_) + 1)
    merits = [slow.balanced_consistency(X, y, selector.order_[:size]) for size in sizes]
    assert_allclose(selector.gains_, np.diff(merits), atol=1e-12)


@pytest.mark.parametrize("bins", ["quantile", "mdl"])
def test_survey_weights_add_no_evidence(bins):
    X, y = echoes(300, 20)
    weights = np.random.default_rng(0).integers(100, 400, 300)
    whole, scaled = (fs.MIM(bins=bins).fit(X, y, w) for w in (weights, weights / 250.5))
    assert_allclose(whole.scores_, scaled.scores_, atol=1e-12)
    assert_array_equal(whole.order_, scaled.order_)


@pytest.mark.parametrize(("weight", "textbook"), [(10, False), (300, True)])
def test_whole_weights_are_repeats(weight, textbook):
    X, y = echoes(40, 3)
    step = Discretize("mdl", textbook=textbook)
    expected = step.fit(X.repeat(weight, axis=0), y.repeat(weight)).transform(X)
    assert_array_equal(step.fit(X, y, np.full(40, weight)).transform(X), expected)


def test_repeats_turn_into_survey_weights_without_a_jump():
    X = np.arange(200.0)[:, None]
    bins = [len(Discretize().fit(X, None, np.full(200, w)).cuts_[0]) for w in range(5, 150)]
    assert np.abs(np.diff(bins)).max() == 1
    assert bins[-1] == len(Discretize().fit(X).cuts_[0])


@pytest.mark.parametrize("cls", [fs.MIM, *CRITERIA])
@pytest.mark.parametrize("chunks", [(600, 7), (200, 20)])
@pytest.mark.parametrize("textbook", [False, True])
def test_dask_gives_the_local_picks(cls, chunks, textbook):
    array = pytest.importorskip("dask.array")
    import dask

    import featsel.dask

    X, y = echoes(600, 12)
    X = np.c_[X, np.exp(X[:, -1]), (X[:, -2] > 0) ^ y]
    weights = np.random.default_rng(0).integers(200, 300, 600)
    local = cls(12, textbook=textbook).fit(X, y, weights)
    with dask.config.set(scheduler="synchronous"):
        blocks = array.from_array(X, chunks)
        spread = featsel.dask.fit(cls(12, textbook=textbook), blocks, y, sample_weight=weights)
    assert_array_equal(spread.order_, local.order_)


@pytest.mark.parametrize("seed", range(12))
def test_the_noise_that_a_search_took_does_not_hide_a_parity(seed):
    X = np.random.default_rng(seed).integers(2, size=(1000, 12))
    assert {0, 1, 2} <= set(chosen(fs.Consistency(), X, X[:, :3].sum(axis=1) % 2))
