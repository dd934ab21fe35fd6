import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.datasets import load_digits
from sklearn.model_selection import TimeSeriesSplit
from sklearn.preprocessing import MinMaxScaler, StandardScaler, normalize

from featsel import AutoChain
from featsel.choose import gaussian
from featsel.choose.autochain import trials
from featsel.metrics import ber
from featsel.problem.read_data import read_data
from featsel.problem.target import class_targets
from featsel.runtime.threads import Job
from support import basic, counts, thin


@pytest.mark.parametrize("scaling", gaussian.SCALINGS)
@pytest.mark.parametrize("convert", [np.asarray, sparse.csr_array])
def test_the_search_and_the_members_solve_the_same_ridge(scaling, convert):
    X, y = thin(90, 40, classes=3, density=0.3)
    X[:, 0] += 100
    Z = np.sign(X) * np.sqrt(abs(X)) if "roots" in scaling else X
    scaler = {"standard": StandardScaler(), "range": MinMaxScaler()}.get(scaling)
    Z = scaler.fit(Z[:70]).transform(Z) * (np.ptp(Z[:70], axis=0) > 0) if scaler else normalize(Z)
    distances = cdist(Z, Z[:70], "sqeuclidean")
    kernel = np.exp(-2 * distances / distances[:70].mean())
    targets, weights = class_targets(y[:70], 3)
    ridged = kernel[:70] + np.diag(0.1 * (1 - kernel[:70].mean()) / weights)
    system = np.block([[ridged, np.ones((70, 1))], [np.ones((1, 70)), 0]])
    expected = np.c_[kernel[70:], np.ones(20)] @ np.linalg.solve(system, np.r_[targets, [[0] * 3]])

    data = read_data(convert(X), Job(), "test")
    *_, found = gaussian.squared_distances(data, 70, scaling, [7, 40])
    assert_allclose(*gaussian.try_each(found, targets, weights, [(2, 0.1)]), expected, atol=1e-3)
    basis, new = data.take_rows(slice(70)), data.take_rows(slice(70, None))
    machine = gaussian.train(basis, targets, weights, scaling, 2, 0.1)
    assert_allclose(gaussian.outputs(machine, basis, new), expected, atol=1e-3)


def test_the_challenge_is_met_without_tuning(challenge):
    errors = []
    for data in map(challenge, ["arcene", "dexter", "dorothea", "madelon"]):
        errors.append(
            ber(data.y_valid, AutoChain().fit(data.X_train, data.y_train).predict(data.X_valid))
        )
    assert np.mean(errors) <= 0.11


def test_many_classes():
    X, y = load_digits(return_X_y=True)
    model = AutoChain().fit(X[::3], y[::3].astype(str))
    assert model.score(X[1::3], y[1::3].astype(str)) > 0.96
    assert_allclose(model.predict_proba(X[:5]).sum(axis=1), 1)


def test_a_rare_class_is_not_ignored():
    rng, y = np.random.default_rng(0), np.arange(4000) % 25 == 0
    X = rng.normal(size=(4000, 10)) + np.outer(y, [2, *[0] * 9])
    assert ber(y[1000:], AutoChain().fit(X[:1000], y[:1000]).predict(X[1000:])) < 0.2


def test_a_frame_with_gaps_and_levels_that_come_and_go():
    rng = np.random.default_rng(0)
    level, size = rng.integers(5, size=500), rng.normal(size=500)
    y = np.array([2, -2, 0, -2, 2])[level] + size > 0
    X = pd.DataFrame(
        {"id": np.arange(500).astype(str), "size": size, "city": np.array([*"vwxyz"])[level]}
    )
    X.iloc[::20, 1:] = None
    model = pickle.loads(pickle.dumps(AutoChain().fit(X, y)))
    assert model.score(X, y) > 0.9
    assert {"size", "city"} <= set(model.transform(X).columns)
    some = X["city"].isin(["w", "z"])
    assert_allclose(model.decision_function(X[some]), model.decision_function(X)[some], atol=1e-9)
    assert len(model.predict(X.assign(city="new"))) == 500
    with pytest.raises(ValueError, match="'size' held numbers in fit"):
        model.predict(X.assign(size="large"))


def test_a_nominal_column_of_many_levels():
    level = np.random.default_rng(0).integers(300, size=2500)
    X, y = pd.DataFrame({"code": level.astype(str)}), level % 2
    assert AutoChain().fit(X[:2000], y[:2000]).score(X[2000:], y[2000:]) > 0.95


def test_sparse_and_dense_agree():
    X, y = counts()
    dense, thin = (AutoChain().fit(given, y) for given in (X, sparse.csc_array(X)))
    assert_array_equal(dense.get_support(), thin.get_support())
    assert_allclose(
        dense.decision_function(sparse.csr_array(X)), thin.decision_function(X), atol=0.01
    )


def test_a_spent_budget_leaves_one_member_that_works():
    X, y = basic(rows=200)
    model = AutoChain(time_budget=1e-9).fit(X, y)
    assert [row["member"] for row in model.leaderboard_].count(True) == 1
    assert model.score(X, y) > 0.85


def test_tiny_classes():
    X, y = basic()
    y[:3] = 2, 3, 3
    assert AutoChain().fit(X, y).score(X, y) > 0.6
    with pytest.raises(ValueError, match="two classes of two rows"):
        AutoChain().fit(X, np.arange(60) == 0)


def test_groups_keep_a_subject_from_being_recognised():
    rng, subject = np.random.default_rng(0), np.arange(240) // 6
    X, y = rng.normal(size=(40, 8))[subject] + 0.05 * rng.normal(size=(240, 8)), subject % 2
    assert AutoChain().fit(X, y).leaderboard_[0]["loss"] < 0.02
    assert AutoChain().fit(X, y, groups=subject).leaderboard_[0]["loss"] > 0.15


def test_a_splitter_whose_folds_lack_a_class():
    y = np.r_[np.arange(150) % 2, np.arange(150) % 3]
    X = np.random.default_rng(0).normal(size=(300, 5)) + 4 * np.eye(5)[y]
    assert AutoChain(cv=TimeSeriesSplit(3)).fit(X, y).score(X, y) > 0.9
    with pytest.raises(ValueError, match="cv must hold out two classes"):
        AutoChain(cv=[(np.flatnonzero(y == 0), np.flatnonzero(y))]).fit(X, y)


def test_outputs_that_are_not_kept_are_computed_again(monkeypatch):
    X, y = np.random.default_rng(0).normal(size=(150, 5)), np.arange(150) % 3
    expected = AutoChain().fit(X + np.eye(5)[y], y).threshold_
    monkeypatch.setattr(trials, "KEPT_OUTPUTS", 0)
    assert_allclose(AutoChain().fit(X + np.eye(5)[y], y).threshold_, expected, atol=1e-3)
