import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_selection import RFE
from sklearn.svm import SVC, LinearSVC

from featsel import LSSVMRFE, SVMRFE, chain
from featsel.datasets import make_noisy_xor
from featsel.models import KernelSVC
from featsel.preprocessing import Standardize
from reference import kernels as slow
from support import basic, chosen, thin


@pytest.mark.parametrize("shape", [(40, 120), (500, 25)])
@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("scale", [True, False])
def test_warm_rounds_rank_as_liblinears_cold_ones(shape, classes, scale):
    X, y = thin(*shape, classes)
    Z = (X - X.mean(axis=0)) / np.ptp(X, axis=0) if scale else X
    cold = LinearSVC(C=0.5, tol=1e-10, max_iter=10**6, dual=True, random_state=0)
    selector = SVMRFE(C=0.5, step=1, scale=scale, tol=1e-9).fit(sparse.csr_array(X), y)
    assert (
        selector.ranking_.tolist() == RFE(cold, n_features_to_select=1).fit(Z, y).ranking_.tolist()
    )
    assert_allclose(
        selector.scores_, (cold.fit(Z, y).coef_ ** 2).sum(axis=0) / 2, rtol=1e-3, atol=1e-9
    )


def test_balanced_classes_are_weights():
    X, y = thin(200, 20)
    y[:120] = 0
    expected = SVMRFE().fit(X, y, sample_weight=(100 / np.bincount(y))[y]).scores_
    assert_allclose(
        SVMRFE(class_weight="balanced").fit(X, y).scores_, expected, rtol=1e-3, atol=1e-8
    )


@pytest.mark.parametrize("name", ["poly", "rbf"])
def test_kernel_rounds_rank_as_libsvms_cold_ones(name):
    X, y = thin(60, 12)

    def train(K):
        model = SVC(kernel="precomputed", C=1e10, tol=1e-9).fit(K + np.eye(60) / 2, y)
        return np.bincount(model.support_, model.dual_coef_[0], 60)

    selector = SVMRFE(kernel=name, degree=2, coef0=1, gamma=0.1, step=1).fit(X, y)
    assert selector.order_.tolist() == slow.eliminate(
        (X - X.mean(0)) / np.ptp(X, axis=0), name, train
    )


@pytest.mark.parametrize("name", ["linear", "poly", "rbf"])
def test_lssvm_rounds_follow_the_definition(name):
    X, y = thin(60, 12)
    expected = slow.eliminate(slow.standardized(X), name, lambda K: slow.lssvm(K, 2 * y - 1, 3)[0])
    assert (
        LSSVMRFE(kernel=name, degree=2, coef0=1, gamma=0.1, C=3, step=1).fit(X, y).order_.tolist()
        == expected
    )


@pytest.mark.parametrize("cls", [SVMRFE, LSSVMRFE])
@pytest.mark.parametrize("name", ["linear", "poly", "rbf"])
def test_data_that_stays_sparse_gives_the_same(cls, name):
    X, y = thin(80, 900, density=0.2)
    dense, kept = (cls(kernel=name, step=0.5).fit(given, y) for given in (X, sparse.csr_array(X)))
    assert_allclose(kept.scores_, dense.scores_, rtol=1e-4, atol=1e-7 * dense.scores_.max())


@pytest.mark.parametrize(
    ("columns", "step", "sizes"),
    [
        (1024, 0.5, 2 ** np.arange(10, -1, -1)),
        (20, "halving", [20, 16, 8, 4, 2, 1]),
        (10, 4, [10, 6, 2, 1]),
    ],
)
def test_schedules(columns, step, sizes):
    selector = SVMRFE(step=step).fit(*thin(30, columns))
    assert selector.sizes_.tolist() == list(sizes)
    assert selector.set_params(k=columns - 1).get_support().sum() == columns - 1


def test_a_hopeless_problem_stops_and_warns():
    X, y = basic()
    with pytest.warns(ConvergenceWarning, match="did not converge"):
        SVMRFE(C=1e4, scale=False).fit(1000 * X + 5000, np.roll(y, 1) ^ (X[:, 0] > 1))


def test_too_many_rows_for_a_kernel_are_refused_at_once():
    X, y = basic(rows=2_000_000)
    with pytest.raises(MemoryError, match=r"LSSVMRFE on 2,000,000 rows would need .* sample"):
        LSSVMRFE().fit(X, y)


def test_noisy_xor():
    selector = LSSVMRFE(kernel="poly", degree=2, k=2)
    assert (
        sum(
            chosen(selector, *make_noisy_xor(random_state=seed)[:2]) == [0, 1] for seed in range(30)
        )
        >= 25
    )


def test_golubs_leukemia(shared):
    train, test = (
        pd.read_csv(shared / f"data/other/golub/golub_{s}.csv.gz") for s in ("train", "test")
    )
    model = chain(SVMRFE(64), Standardize(), KernelSVC(shrinkage=0.5))
    model.fit(train.drop(columns="class"), train["class"])
    assert np.sum(model.predict(test.drop(columns="class")) != test["class"]) <= 4


@pytest.mark.parametrize("cls", [SVMRFE, LSSVMRFE])
def test_a_copy_of_a_kept_column_is_not_picked(cls):
    X, y = basic(rows=600)
    assert chosen(cls(2, keep=[1]), np.c_[X, -3 * X[:, 1]], y) == [1, 4]


def test_a_weight_is_a_repeat_with_a_kernel():
    X, y = basic()
    weights = np.where(X[:, 0] > 0.5, 5, 1)
    repeated = SVMRFE(kernel="rbf").fit(X.repeat(weights, axis=0), y.repeat(weights))
    assert_allclose(SVMRFE(kernel="rbf").fit(X, y, weights).scores_, repeated.scores_, atol=1e-4)


def test_dense_rows_give_the_weights_of_scikit_learn():
    X, y = thin(600, 40, density=0.9)
    Z = (X - X.mean(axis=0)) / np.ptp(X, axis=0)
    expected = LinearSVC(tol=1e-10, max_iter=100_000).fit(Z, y).coef_[0] ** 2 / 2
    assert_allclose(SVMRFE(tol=1e-8).fit(X, y).scores_, expected, rtol=1e-3, atol=1e-6)
