import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse, stats
from sklearn.feature_selection import f_classif, f_regression

from featsel import Chi2, FTest, Pearson, TTest
from featsel.base.ranker import benjamini_hochberg
from support import basic

TESTS = [FTest(), TTest(), TTest(equal_var=False), Pearson(), Chi2()]


def test_dense_columns_get_the_textbook_pvalues():
    X, y = basic()
    a, b = X[y == 0], X[y == 1]
    for test in (FTest(), TTest(), Pearson()):
        assert_allclose(test.fit(X, y).pvalues_, stats.ttest_ind(a, b).pvalue)
    welch = stats.ttest_ind(a, b, equal_var=False).pvalue
    assert_allclose(TTest(equal_var=False).fit(X, y).pvalues_, welch)
    y = np.arange(60) % 3
    assert_allclose(FTest().fit(X, y).pvalues_, stats.f_oneway(X[::3], X[1::3], X[2::3]).pvalue)
    least = np.min([stats.ttest_ind(X[y == c], X[y != c]).pvalue for c in range(3)], axis=0)
    assert_allclose(TTest().fit(X, y).pvalues_, np.minimum(3 * least, 1))


def test_a_rare_binary_column_gets_the_exact_pvalue():
    X, y = (np.arange(800) < 3)[:, None], np.arange(800) < 78
    assert_allclose(FTest().fit(X, y).pvalues_, stats.hypergeom.sf(2, 800, 3, 78))


def test_qvalues():
    assert (benjamini_hochberg(np.array([0.01, 0.5, 0.9])) <= 0.05).tolist() == [True, False, False]
    pvalues = np.random.default_rng(0).random(200).round(2) ** 3
    assert_allclose(benjamini_hochberg(pvalues), stats.false_discovery_control(pvalues))


def sparse_noise(rng, values, rows=600, columns=40_000):
    sizes = np.geomspace(1, 150, columns).astype(int)
    places = rng.integers(rows, size=sizes.sum()), np.arange(columns).repeat(sizes)
    X = sparse.csr_array((np.ones(sizes.sum()), places), shape=(rows, columns))
    X.data = {
        "binary": np.ones,
        "counts": lambda n: rng.geometric(0.3, n),
        "heavy": lambda n: rng.lognormal(0, 1.5, n),
    }[values](X.nnz)
    return X


def assert_valid(pvalues):
    for level in (0.05, 1e-2, 1e-3, 1e-4, 1e-5):
        assert np.sum(pvalues <= level) <= stats.binom.isf(1e-3, len(pvalues), level)


@pytest.mark.parametrize("test", TESTS, ids=repr)
@pytest.mark.parametrize("values", ["binary", "counts", "heavy"])
@pytest.mark.parametrize(
    "shares", [[0.5, 0.5], [0.95, 0.05], [0.6, 0.2, 0.1, 0.07, 0.03], [0.05] * 20]
)
def test_pvalues_hold_on_sparse_noise(test, values, shares):
    rng = np.random.default_rng(0)
    assert_valid(
        test.fit(sparse_noise(rng, values), rng.choice(len(shares), 600, p=shares)).pvalues_
    )


@pytest.mark.parametrize("values", ["binary", "counts", "heavy"])
@pytest.mark.parametrize(
    "law",
    [
        stats.norm(),
        stats.uniform(),
        stats.expon(),
        stats.lognorm(1),
        stats.lognorm(2),
        stats.laplace(),
    ],
)
def test_pvalues_hold_with_a_numeric_target(values, law):
    # All columns share y, so a random y with a few extremes would move their p-values together.
    rng, y = np.random.default_rng(0), law.ppf((np.arange(600) + 0.5) / 600)
    assert_valid(FTest().fit(sparse_noise(rng, values), rng.permutation(y)).pvalues_)


@pytest.mark.parametrize("numeric", [False, True])
@pytest.mark.parametrize("values", ["binary", "counts"])
def test_sparse_signal_is_still_found(values, numeric):
    rng = np.random.default_rng(0)
    y = rng.exponential(size=600)
    signal = rng.random((600, 20)) < np.where(y > 2, 0.4, 0.03)[:, None]
    signal = signal * (rng.geometric(0.3, (600, 20)) if values == "counts" else 1)
    X = sparse.hstack([sparse.csr_array(signal), sparse_noise(rng, values, columns=2000)])
    selected = FTest(fdr=0.05).fit(X, y if numeric else y > 2).get_support()
    assert selected[:20].sum() >= 17
    assert selected[20:].sum() <= 3


@pytest.mark.parametrize("cls", [FTest, Chi2])
def test_dorothea_with_shuffled_labels_usually_gives_nothing(cls, challenge):
    data, rng = challenge("dorothea"), np.random.default_rng(0)
    found = [
        cls(fdr=0.05).fit(data.X_train, rng.permutation(data.y_train)).get_support().sum()
        for _ in range(20)
    ]
    assert np.count_nonzero(found) <= 3
    assert cls(fdr=0.05).fit(data.X_train, data.y_train).get_support().sum() > 500


def test_chi2_holds_on_counts_that_vary_more_than_poisson():
    X = np.random.default_rng(0).negative_binomial(2, 0.05, (200, 5000))
    assert_valid(Chi2().fit(X, np.arange(200) % 2).pvalues_)


@pytest.mark.parametrize("convert", [np.asarray, sparse.csc_array])
@pytest.mark.parametrize("numeric", [False, True])
def test_the_background_need_not_be_zero(convert, numeric):
    rng = np.random.default_rng(0)
    X, y = sparse_noise(rng, "counts", columns=500).toarray()[:, :400], rng.exponential(size=600)
    y = y if numeric else y > 3
    expected = FTest().fit(X, y).pvalues_
    for moved in (X + 1, 2 * X - 1, (X - X.mean(axis=0)) / X.std(axis=0)):
        assert_allclose(FTest().fit(convert(moved), y).pvalues_, expected, rtol=1e-6)


def test_the_guard_costs_little_on_well_filled_columns():
    rng = np.random.default_rng(0)
    skewed, classes = np.exp(0.5 * rng.normal(size=500)), np.arange(2000) % 20
    for y, rates, textbook in [
        (skewed, np.where(skewed > 1, 0.58, 0.42), f_regression),
        (classes, np.where(classes % 2, 0.3, 0.2), f_classif),
    ]:
        X = 1.0 * (rng.random((len(y), 200)) < rates[:, None])
        expected = np.sum(stats.false_discovery_control(textbook(X, y)[1]) <= 0.05)
        assert FTest(fdr=0.05).fit(X, y).get_support().sum() > 0.8 * expected > 80


def test_welch_holds_for_a_tiny_class():
    X = np.random.default_rng(0).standard_normal((200, 5000))
    assert_valid(TTest(equal_var=False).fit(X, np.arange(200) < 3).pvalues_)


def test_weights_that_are_not_repeats_give_no_pvalues():
    weights = np.linspace(0.5, 1.5, 60)
    with pytest.raises(ValueError, match="repeated rows"):
        FTest(fdr=0.05).fit(*basic(), sample_weight=weights)
    selector = FTest(2).fit(*basic(), sample_weight=weights)
    assert np.isnan(selector.report()["qvalue"]).all()
    with pytest.raises(ValueError, match="repeated rows"):
        selector.set_params(pvalue=0.05).get_support()
