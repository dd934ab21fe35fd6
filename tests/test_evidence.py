import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import optimize, sparse, special, stats

from featsel import EvidenceSearch
from featsel.datasets import make_noisy_xor
from featsel.models import (
    LSSVM,
    BayesianMLP,
    KernelRidgeClassifier,
    KernelSVC,
    RadiusMarginSVC,
    mlp,
)
from featsel.models.dual import Duals
from featsel.models.evidence import Spectrum
from featsel.models.radius_margin import Bound
from featsel.numerics.scaled import Scaled
from featsel.runtime.threads import Job
from reference import kernels as slow
from support import chosen, thin


@pytest.mark.parametrize("name", ["linear", "poly", "rbf"])
def test_the_three_levels_and_the_posterior(name):
    (X, y), new = thin(50, 6), thin(20, 6, seed=1)[0]
    Z, new_Z, signs = slow.standardized(X), (new - X.mean(axis=0)) / X.std(axis=0), 2 * y - 1
    K, k = slow.kernel(name, Z), slow.kernel(name, new_Z, Z)
    model = LSSVM(kernel=name, degree=2, coef0=1, gamma=0.1, equal_priors=True).fit(X, y)
    assert_allclose([model.C_, model.log_evidence_], slow.evidence(K, signs), rtol=1e-3)
    duals, intercept = slow.lssvm(K, signs, model.C_)
    assert_allclose(model.latent_function(new)[:, 0], k @ duals + intercept, atol=1e-8)

    M, mu, densities = np.eye(50) - 1 / 50, 49 / (duals @ signs), []
    for side in (y == 0, y == 1):
        q = (
            slow.kernel(name, new_Z).diagonal()
            - 2 * k[:, side].mean(1)
            + K[np.ix_(side, side)].mean()
        )
        h = (k - K[side].mean(axis=0)) @ M
        spread = (q - np.sum(h @ np.linalg.inv(M @ K @ M + np.eye(50) / model.C_) * h, axis=1)) / mu
        densities.append(
            stats.norm.pdf(
                k @ duals, (K @ duals)[side].mean(), np.sqrt(1 / (model.C_ * mu) + spread)
            )
        )
    assert_allclose(
        model.predict_proba(new), np.transpose(densities / np.sum(densities, axis=0)), atol=1e-7
    )


def test_the_width_has_the_best_evidence():
    X = np.random.default_rng(0).uniform(-1, 1, (80, 2))
    y = np.hypot(*X.T) < 0.8
    best = LSSVM(kernel="rbf").fit(X, y)
    for factor in (0.5, 2):
        assert (
            LSSVM(kernel="rbf", gamma=factor * best.gamma_).fit(X, y).log_evidence_
            < best.log_evidence_
        )


@pytest.mark.parametrize("sign", [1, -1])
def test_rank_one_updates_equal_refits(sign):
    X, y = thin(40, 8, classes=3)
    Z, signs = slow.standardized(X), 2 * np.eye(3)[y] - 1
    K = Z @ Z.T if sign < 0 else Z[:, :3] @ Z[:, :3].T
    refits = [Spectrum(K + sign * np.outer(z, z), signs).evidence() for z in Z.T]
    assert_allclose(Spectrum(K, signs).evidence_with(Z, sign), refits, atol=0.15)


@pytest.mark.parametrize("name", ["linear", "poly"])
def test_the_forward_search_follows_the_evidence(name):
    X, y = thin(60, 7)
    Z, picks, best = slow.standardized(X), [], -np.inf
    while len(picks) < 7:
        tried = {
            f: slow.evidence(slow.kernel(name, Z[:, [*picks, f]]), 2 * y - 1)[1]
            for f in range(7)
            if f not in picks
        }
        if max(tried.values()) <= best:
            break
        best, picks = max(tried.values()), [*picks, max(tried, key=tried.get)]
    assert (
        EvidenceSearch(column_cost=0, kernel=name, degree=2, coef0=1).fit(X, y).order_.tolist()
        == picks
    )


def test_a_useless_column_does_not_win():
    y = np.arange(50) % 2
    for seed in range(10):
        X = np.random.default_rng(seed).normal(np.outer(1.6 * y, np.arange(20) == 5))
        assert chosen(EvidenceSearch(1), X, y) == [5]


def test_the_backward_search_solves_noisy_xor():
    search = EvidenceSearch(direction="backward", kernel="poly", degree=2)
    assert (
        sum(chosen(search, *make_noisy_xor(random_state=seed)[:2]) == [0, 1] for seed in range(30))
        >= 29
    )


@pytest.mark.parametrize("convert", [np.asarray, sparse.csc_array])
@pytest.mark.parametrize("classes", [2, 3])
def test_the_gradient_of_the_radius_margin_bound(classes, convert):
    X, y = thin(40, 4, classes)
    signs = (2 * np.eye(classes)[y] - 1)[:, classes == 2 :]
    bound, logs = (
        Bound(Scaled(convert(X), np.zeros(4)), Duals(Job(), signs, 1e-12)),
        np.array([0.5, -1, 0, -2, -1.0]),
    )
    assert_allclose(
        bound(logs)[1], optimize.approx_fprime(logs, lambda x: bound(x)[0], 1e-6), atol=1e-5
    )


def test_the_radius_margin_svc_is_the_svm_at_its_widths():
    X, y = thin(60, 5)
    model = RadiusMarginSVC().fit(X, y)
    stretched = X * np.sqrt(model.gammas_)
    svc = KernelSVC(0, 0, 1, 1 / model.C_, tol=1e-8).fit(stretched, y)
    assert_allclose(model.decision_function(X), svc.decision_function(stretched), atol=1e-5)

    K = slow.kernel("rbf", stretched * 10**0.5) + np.eye(60) / model.C_
    sphere = optimize.minimize(
        lambda b: b @ K @ b - b @ K.diagonal(),
        np.full(60, 1 / 60),
        bounds=[(0, 1)] * 60,
        constraints={"type": "eq", "fun": lambda b: b.sum() - 1},
        tol=1e-12,
    )
    assert_allclose(model.bound_, -sphere.fun * abs(svc.dual_coef_).sum(), rtol=1e-4)


@pytest.mark.parametrize("balance", [False, True])
def test_kernel_ridge_leaves_one_out(balance):
    X, y = thin(30, 5)
    K, targets = slow.kernel("poly", X), 2 * y - 1 - balance * np.mean(2 * y - 1)
    errors = []
    for ridge in (0.1, 10, 1000):
        others = [np.arange(30) != i for i in range(30)]
        fits = [
            K[~o][0, o] @ np.linalg.solve(K[np.ix_(o, o)] + ridge * np.eye(29), targets[o])
            for o in others
        ]
        errors.append(np.mean((targets - fits) ** 2))
    model = KernelRidgeClassifier(1, 2, 0, [0.1, 10, 1000], balance=balance).fit(
        sparse.csr_array(X), y
    )
    assert_allclose(model.loo_errors_, errors)
    assert_allclose(
        model.decision_function(X),
        K @ np.linalg.solve(K + model.shrinkage_ * np.eye(30), targets),
        atol=1e-9,
    )
    assert model.shrinkage_ == [0.1, 10, 1000][np.argmin(errors)]


def test_the_networks_gradients_and_moderation():
    X, y = thin(80, 3)
    inputs, signs = np.c_[slow.standardized(X), np.ones(80)], 2.0 * y - 1
    weights = np.random.default_rng(0).normal(size=11)
    numeric = optimize.approx_fprime(weights, lambda w: mlp._cost(w, inputs, signs, 0.3)[0])
    assert_allclose(mlp._cost(weights, inputs, signs, 0.3)[1], numeric, atol=1e-4)

    model = BayesianMLP(2, random_state=0).fit(X, y)
    weights, alpha = model._posteriors[0][0], model.alpha_[0]
    outputs = mlp._forward(inputs, weights)[0]
    J = optimize.approx_fprime(weights, lambda w: mlp._forward(inputs, w)[0])
    A = J.T * special.expit(outputs) * special.expit(-outputs) @ J + alpha * np.eye(11)
    variances = np.sum(J @ np.linalg.inv(A) * J, axis=1)
    assert_allclose(
        model.decision_function(X), outputs / np.sqrt(1 + np.pi * variances / 8), atol=1e-4
    )
    evidence = -mlp._cost(weights, inputs, signs, alpha)[0] - np.linalg.slogdet(A / alpha)[1] / 2
    assert_allclose(model.log_evidence_, evidence, atol=1e-4)


def test_the_forward_search_does_not_run_on_through_wide_noise():
    X, y = np.random.default_rng(0).normal(size=(60, 500)), np.arange(60) % 2
    assert len(chosen(EvidenceSearch(), X, y)) <= 2


def test_the_default_polynomial_works_on_wide_data(challenge):
    data = challenge("arcene")
    assert (
        LSSVM(kernel="poly").fit(data.X_train, data.y_train).score(data.X_valid, data.y_valid)
        > 0.75
    )
