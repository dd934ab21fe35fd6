import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse, stats
from sklearn.feature_selection import SelectKBest

from featsel import (
    CFS,
    JMI,
    MIM,
    MRMR,
    S2N,
    TP,
    ForestImportance,
    FTest,
    GramSchmidt,
    Probe,
    Relief,
    ReliefF,
    Stability,
)
from support import basic, chosen, finds_own_size, is_ranker, lacks, selectors


def simulated(noise, relevant, rng):
    """100 x 50. The first `relevant` columns depend on the class."""
    y, X = np.arange(100) % 2, rng.normal(size=(100, 50))
    if noise == "correlated":
        X[:, 5:] = 0.6 * X[:, 5:] + 0.8 * rng.normal(size=(100, 5)).repeat(9, axis=1)
    if noise != "sparse":
        X[:, :relevant] += y[:, None]
        return X, y
    rates = np.tile(np.geomspace(0.3, 0.02, 50), (100, 1))
    rates[:, :relevant] = 0.05 + 0.45 * y[:, None]
    return sparse.csr_array(rng.exponential(size=X.shape) * (rng.random(X.shape) < rates)), y


def rates(selector, noise, relevant, runs):
    """By run: the share of the discoveries that are false, and of the relevant that are found."""
    for seed in range(runs):
        X, y = simulated(noise, relevant, np.random.default_rng(seed))
        found = Probe(selector, fdr=0.1, random_state=seed).fit(X, y).get_support(indices=True)
        yield np.sum(found >= relevant) / max(len(found), 1), np.sum(found < relevant) / 5


@pytest.mark.parametrize(
    "selector", [S2N(), ReliefF(), MIM(), MRMR(), ForestImportance(n_estimators=30)], ids=repr
)
@pytest.mark.parametrize("noise", ["independent", "correlated", "sparse"])
@pytest.mark.parametrize("relevant", [0, 5])
def test_the_false_discovery_rate_holds(selector, noise, relevant):
    false, found = np.transpose(list(rates(selector, noise, relevant, 40)))
    assert false.mean() <= 0.1 + 2 * stats.sem(false)
    assert found.mean() >= 0.7 * (relevant > 0)


def test_pvalues_count_the_probes_at_or_above():
    X, y = np.random.default_rng(0).random((40, 30)) < 0.2, np.arange(40) % 4 == 0
    probe, rng = Probe(TP(), n_probes=90).fit(X, y), np.random.RandomState(0)
    probes, scores = (
        np.array([X[y[rng.permutation(40)]].sum(axis=0) for _ in range(3)]),
        X[y].sum(0),
    )
    pooled, own = (probes.ravel() >= scores[:, None]).sum(axis=1), (probes >= scores).sum(axis=0)
    expected = np.maximum((1 + pooled) / 91, (1 + own) / 4 * (own > 0))
    assert_allclose(probe.pvalues_, expected)
    assert_allclose(probe.qvalues_, stats.false_discovery_control(expected))


@selectors(lacks(finds_own_size))
def test_every_ranking_selector_finds_the_strong_column(cls):
    X, y = basic(cls, rows=100)
    probe = Probe(cls(), n_probes=50, pvalue=0).fit(np.c_[X, np.ones(100)], y)
    assert probe.pvalues_[[1, 6]].tolist() == [(1 if is_ranker(cls) else 2) / 51, 1]
    assert probe.order_[0] == 1
    assert 1 <= probe.get_support().sum() <= 3


def test_a_few_columns_are_found_among_very_many():
    rng, y = np.random.default_rng(0), np.arange(300) % 2
    noise = sparse.random_array((300, 100_000), density=0.005, rng=rng)
    X = sparse.hstack([(rng.random((300, 2)) < 0.5 * y[:, None]) * 1.0, noise], "csr")
    assert chosen(Probe(FTest()), X, y) == [0, 1]


@pytest.mark.parametrize("selector", [FTest(), ReliefF(), MRMR()], ids=repr)
def test_empty_columns_do_not_hide_a_lone_one(selector):
    X = np.random.default_rng(0).normal(size=(200, 500)) * (np.arange(500) < 50)
    assert chosen(Probe(selector), X, X[:, 3] > 0) == [3]
    with pytest.warns(UserWarning, match="raise n_probes"):
        Probe(selector, n_probes=100).fit(X, X[:, 3] > 0)


def test_a_search_goes_on_until_probes_enter():
    X = np.random.default_rng(0).normal(size=(600, 100))
    found = chosen(Probe(GramSchmidt()), X, X[:, :40].sum(axis=1) + np.sin(np.arange(600)))
    assert found[:40] == [*range(40)]
    assert len(found) < 46


def test_madelons_columns_beat_every_probe(shared, challenge):
    data = challenge("madelon")
    relevant = np.loadtxt(shared / "data/nips2003/madelon/madelon_relevant_0based.txt")
    found = np.isin(
        chosen(Probe(Relief(scale=False), pvalue=0), data.X_train, data.y_train), relevant
    )
    assert found.sum() >= 19
    assert (~found).sum() <= 1


def test_limits_cut_again_and_the_selectors_own_hold():
    X, y = basic()
    probe = Probe(FTest()).fit(X, y)
    assert probe.get_support(indices=True).tolist() == [1, 4]
    assert probe.set_params(pvalue=1.0).get_support().all()
    assert probe.set_params(k=1).get_support(indices=True).tolist() == [1]
    assert chosen(Probe(FTest(k=1)), X, y) == [1]
    assert (
        chosen(Probe(FTest(keep=[0])), X, y) == chosen(Probe(MRMR(), keep=[0]), X, y) == [0, 1, 4]
    )


@pytest.mark.parametrize("selector", [MIM(), JMI(), ForestImportance(n_estimators=30)], ids=repr)
def test_frames_and_sparse_data_give_the_same_answer(selector):
    X, y = basic(rows=200)
    X[:, 4], X[7, 1] = X[:, 4] > 0.7, np.nan
    frame = pd.DataFrame(X, columns=[*"abcdef"]).astype({"e": "category"})
    expected = Probe(selector).fit(frame, y)
    assert expected.get_feature_names_out().tolist() == ["b", "e"]
    other = Probe(selector, categorical=[4]).fit(sparse.csc_array(X), y)
    assert_array_equal(other.pvalues_, expected.pvalues_)


@pytest.mark.parametrize("selector", [CFS(), SelectKBest(), Stability(FTest())], ids=repr)
def test_a_selector_without_a_rule_is_refused(selector):
    with pytest.raises(ValueError, match=f"{type(selector).__name__}.*Stability"):
        Probe(selector).fit(*basic())


@pytest.mark.parametrize("selector", [FTest(), MRMR()], ids=repr)
def test_groups_keep_repeated_subjects_from_counting_twice(selector):
    subject, false, found = np.arange(24).repeat(np.arange(24) % 5 + 4), 0, 0
    for seed in range(20):
        rng = np.random.default_rng(seed)
        X = rng.normal(size=(24, 30))[subject] + 0.3 * rng.normal(size=(len(subject), 30))
        false += bool(chosen(Probe(selector), X, subject % 2, groups=subject))
        X[:, 0] += 4 * (subject % 2)
        found += 0 in chosen(Probe(selector), X, subject % 2, groups=subject)
    assert false <= 3
    assert found >= 18


@pytest.mark.parametrize("sizes", [np.arange(30) % 11 + 1, np.array([2, 198])], ids=["many", "two"])
def test_unequal_groups_leave_every_null_enough_rows(sizes):
    groups = np.arange(len(sizes)).repeat(sizes)
    X = np.random.default_rng(0).normal(size=(len(groups), 5))
    for y in groups == 1, np.arange(len(groups)) % 30 == 0:
        assert np.median(Probe(S2N()).fit(X, y, groups=groups).pvalues_) > 0.1


@pytest.mark.parametrize("selector", [MIM(), JMI()], ids=repr)
def test_a_column_of_a_favoured_kind_gets_a_valid_pvalue(selector):
    pvalues = []
    for seed in range(40):
        rng = np.random.default_rng(seed)
        X = np.c_[rng.integers(8, size=150), rng.integers(2, size=(150, 25))]
        pvalues.append(Probe(selector, n_probes=1040).fit(X, np.arange(150) % 2).pvalues_[0])
    assert stats.ks_1samp(pvalues, stats.uniform.cdf, alternative="greater").pvalue > 0.01


@pytest.mark.parametrize("selector", [MRMR(), GramSchmidt()], ids=repr)
def test_a_search_keeps_related_columns_that_repeat_each_other(selector):
    rng, y = np.random.default_rng(0), np.arange(400) % 2
    X = rng.normal(size=(400, 20))
    X[:, :5] = (y + X[:, 0])[:, None] + [0, 0, 0.1, 0.1, 0.1] * X[:, :5]
    assert chosen(Probe(selector), X, y) == [0, 1, 2, 3, 4]
