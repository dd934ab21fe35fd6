import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

from featsel import ForestImportance
from support import basic, chosen


def problem(kind):
    """Few values, so that binning changes nothing. Column 3 is nearly empty."""
    rng = np.random.default_rng(0)
    X = rng.integers(-4, 5, (500, 9)) * (rng.random((500, 9)) < [1, 1, 0.5, 0.025, *[0.6] * 5])
    signal = X[:, 0] + X[:, 1] * X[:, 2] / 2 + 15 * (X[:, 3] != 0) + rng.normal(size=500)
    cuts = {"two": [0], "four": [-3, 0, 3]}
    return X, np.digitize(signal, cuts[kind]) if kind in cuts else signal


def permutation_importance(forest, X, y, weights):
    rng, rises = np.random.default_rng(0), []
    for tree, drawn in zip(forest.estimators_, forest.estimators_samples_, strict=True):
        unseen = np.setdiff1d(np.arange(len(y)), drawn)
        versions = np.tile(X[unseen], (X.shape[1] + 1, 1, 1))
        for column in range(X.shape[1]):
            rng.shuffle(versions[column, :, column])
        misses = tree.predict(np.vstack(versions)).reshape(len(versions), -1) - y[unseen]
        losses = misses**2 / y.var() if y.dtype == float else misses != 0
        losses = np.average(losses, axis=1, weights=weights[unseen])
        rises.append(losses[:-1] - losses[-1])
    return np.mean(rises, axis=0)


@pytest.mark.parametrize("kind", ["two", "four", "number"])
def test_importances_agree_with_scikit_learns_trees(kind):
    X, y = problem(kind)
    options = {"n_estimators": 400, "max_features": 3, "random_state": 0}
    if kind == "number":
        forest = RandomForestRegressor(min_samples_split=5, **options).fit(X, y)
    else:
        forest = RandomForestClassifier(**options).fit(X, y)
    for importance, expected in [
        ("permutation", permutation_importance(forest, X, y, np.ones(500))),
        ("impurity", forest.feature_importances_),
    ]:
        scores = ForestImportance(importance=importance, **options).fit(X, y).scores_
        assert_allclose(scores, expected, rtol=0.1, atol=0.02 * expected.max())


def test_balanced_weights_lift_what_marks_a_rare_class():
    rng, y = np.random.default_rng(0), np.repeat([0, 1, 2], [480, 480, 40])
    X = rng.normal(size=(1000, 6)) + np.c_[y == 1, 4 * (y == 2), np.zeros((1000, 4))] * 1.5
    assert chosen(ForestImportance(1), X, y) == [0]
    assert chosen(ForestImportance(1, class_weight="balanced"), X, y) == [1]


def test_a_gap_can_be_the_signal():
    X, y = np.random.default_rng(0).normal(size=(300, 6)), np.arange(300) % 2
    X[y == 1, 4] = np.nan
    assert ForestImportance().fit(X, y).scores_[4] > 0.3


def test_sparse_columns_are_found_among_many():
    rng, y = np.random.default_rng(0), np.arange(2000) % 2
    X = sparse.random_array((2000, 3000), density=0.005, rng=rng).tolil()
    for column in range(10):
        X[rng.choice(1000, 50, replace=False) * 2, column] = 1
    assert chosen(ForestImportance(10, n_estimators=30), X, y) == [*range(10)]


def test_stumps_cannot_see_an_interaction():
    X = np.random.default_rng(0).uniform(-1, 1, (400, 4))
    y = X[:, 1] * X[:, 2] > 0
    assert ForestImportance(max_depth=1).fit(X, y).scores_.max() < 0.02
    assert ForestImportance().fit(X, y).scores_[1:3].min() > 0.15


def test_the_seed_decides():
    first, again, other = (
        ForestImportance(random_state=s).fit(*basic()).scores_ for s in (1, 1, 2)
    )
    assert_array_equal(first, again)
    assert (first != other).any()


def test_madelons_columns_are_found(shared, challenge):
    data = challenge("madelon")
    relevant = np.loadtxt(shared / "data/nips2003/madelon/madelon_relevant_0based.txt")
    assert np.isin(chosen(ForestImportance(20), data.X_train, data.y_train), relevant).sum() >= 18
