import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import optimize, sparse, special, stats
from sklearn.linear_model import LogisticRegression, MultiTaskLasso

from featsel import L21, RFS, StepwiseLogistic
from reference.kernels import standardized
from support import basic, chosen, thin

# The first shape stays sparse inside, and the second is solved in its columns.
SHAPES = [(80, 900, 3, 0.2), (200, 15, 3, 1)]


def norms(rows):
    return np.linalg.norm(rows, axis=1)


@pytest.mark.parametrize("shape", SHAPES)
def test_squared_l21_is_the_multi_task_lasso(shape):
    X, y = thin(*shape)
    Z, Y = standardized(X), 2 * np.eye(3)[y] - 1
    lasso = MultiTaskLasso(0.3 * norms(Z.T @ Y).max() / len(y), tol=1e-12, max_iter=10**5).fit(Z, Y)
    assert_allclose(
        L21(alpha=0.3, tol=1e-8).fit(sparse.csr_array(X), y).coef_, lasso.coef_, atol=1e-6
    )
    assert not chosen(L21(alpha=1, min_score=0), X, y)
    assert L21(alpha=1).fit(X, y).order_.tolist() == np.argsort(-norms(Z.T @ Y)).tolist()


@pytest.mark.parametrize("shape", SHAPES)
def test_logistic_l21_is_optimal(shape):
    X, y = thin(*shape)
    Z, T = standardized(X), np.eye(3)[y]
    W = L21(loss="logistic", tol=1e-6).fit(sparse.csr_array(X), y).coef_.T
    intercepts = optimize.fsolve(lambda b: (T - special.expit(Z @ W + b)).sum(axis=0), np.zeros(3))
    slopes = Z.T @ (T - special.expit(Z @ W + intercepts)) / (0.1 * norms(Z.T @ T).max())
    active = norms(W) > 0
    assert_allclose(slopes[active], W[active] / norms(W[active])[:, None], atol=1e-4)
    assert norms(slopes).max() < 1 + 1e-4


@pytest.mark.parametrize("shape", SHAPES)
def test_rfs_reaches_what_the_plain_iteration_does(shape):
    X, y = thin(*shape)
    Z, Y = standardized(X), np.eye(3)[y] - np.bincount(y) / len(y)
    D, E = np.ones(X.shape[1]), np.ones(len(y))
    for _ in range(1500):
        duals = np.linalg.solve(Z * D @ Z.T + np.diag(4 * E + 1e-12), Y)
        W = D[:, None] * (Z.T @ duals)
        D, E = (2 * norms(W)).clip(1e-30), (4 * E * norms(duals)).clip(1e-30)
    ours = RFS(gamma=2).fit(sparse.csr_array(X), y).coef_.T
    found, best = (norms(Z @ V - Y).sum() + 2 * norms(V).sum() for V in (ours, W))
    assert found == pytest.approx(best, rel=2e-4)


def test_stepwise_statistics_are_score_tests():
    X, y = thin(400, 8)
    selector = StepwiseLogistic(p_enter=0.05).fit(X, y)
    assert_allclose(selector.scores_, [400 * np.corrcoef(x, y)[0, 1] ** 2 for x in X.T], atol=1e-6)
    first, second = selector.order_[:2]
    p = (
        LogisticRegression(C=1e12, tol=1e-12)
        .fit(X[:, [first]], y)
        .predict_proba(X[:, [first]])[:, 1]
    )
    design = np.c_[np.ones(400), X[:, [first, second]]]
    score = design.T @ (y - p)
    assert_allclose(
        selector.gains_[1],
        score @ np.linalg.solve(design.T * p * (1 - p) @ design, score),
        rtol=1e-4,
    )
    assert (stats.chi2.sf(selector.gains_, 1) < 0.05).all()


def test_stepwise_removes_a_proxy_once_its_parts_are_in():
    rng = np.random.default_rng(0)
    a, b, noise = rng.standard_normal((3, 2000))
    X, y = np.c_[a + b + 0.5 * noise, a, b], a + b + rng.logistic(size=2000) / 2 > 0
    assert chosen(StepwiseLogistic(1), X, y) == [0]
    assert chosen(StepwiseLogistic(), X, y) == [1, 2]


def test_stepwise_under_separation_and_collinearity():
    X, y = basic(rows=200)
    assert chosen(StepwiseLogistic(), np.c_[X, y + 0.01 * X[:, 0]], y) == [6]
    copies = np.c_[X, 2 * X[:, 1]]
    assert chosen(StepwiseLogistic(), copies, y) == chosen(StepwiseLogistic(), X, y)
    assert 4 in chosen(StepwiseLogistic(keep=[1, 6]), copies, y)


def test_l21_ignores_the_units_of_its_outputs():
    X = np.random.default_rng(0).normal(size=(200, 8))
    assert chosen(L21(min_score=0), X, X[:, [2, 5]] * [1000, 1]) == [2, 5]


def test_stepwise_keeps_noise_out_by_default():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(400, 1000))
    y = X[:, 3] + X[:, 5] + rng.normal(size=400) > 0
    assert chosen(StepwiseLogistic(), X, y) == [3, 5]
