import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse, stats
from scipy.spatial.distance import cdist
from sklearn.ensemble import RandomForestClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import GroupKFold, StratifiedKFold, cross_val_predict
from sklearn.svm import SVC

from featsel.metrics import ber
from featsel.models import Bias, KernelSVC, NaiveBayes

LAYOUTS = [np.asarray, np.asfortranarray, sparse.csr_array, sparse.csc_array]


def blobs(rows=150, columns=20, shares=(0.5, 0.5), gap=0.4, seed=0):
    rng = np.random.default_rng(seed)
    y = rng.choice(len(shares), rows, p=shares)
    centres = np.random.default_rng(1).normal(0, gap, (len(shares), columns))
    X = rng.normal(centres[y]) * (rng.random((rows, columns)) < np.geomspace(1, 0.1, columns))
    return X, y


def kernel(model, A, B):
    return (model.coef0 + A @ B.T) ** model.degree * np.exp(-model.gamma * cdist(A, B) ** 2)


@pytest.mark.parametrize("convert", LAYOUTS)
@pytest.mark.parametrize("shape", [(150, 20), (700, 8)])
@pytest.mark.parametrize(
    "parameters", [(1, 1, 0, 0.5), (2, 3, 0, 10), (1, 0, 0.3, 0.1), (1, 2, 0.1, 1)]
)
def test_svc_matches_libsvm_on_the_ridged_kernel(parameters, shape, convert):
    (X, y), new = blobs(*shape), blobs(*shape, seed=2)[0]
    model = KernelSVC(*parameters, tol=1e-7).fit(convert(X), y)
    ridged = kernel(model, X, X) + model.shrinkage * np.eye(len(y))
    libsvm = SVC(kernel="precomputed", C=1e10, tol=1e-7).fit(ridged, y)
    expected = libsvm.decision_function(kernel(model, new, X))
    assert_allclose(model.decision_function(new), expected, atol=2e-3)
    assert_allclose(model.decision_function(convert(new)), model.decision_function(new), atol=1e-9)


@pytest.mark.parametrize(
    ("model", "shape"),
    [(KernelSVC(), (3000, 10)), (KernelSVC(), (300, 40)), (KernelSVC(1, 2), (400, 4))],
)
def test_svc_is_optimal_where_the_classes_overlap(model, shape):
    X, y = blobs(*shape, gap=0.1)
    signs, duals = 2 * y - 1, np.zeros(len(y))
    model.fit(X, y)
    duals[model.support_] = model.dual_coef_[0]
    outputs = kernel(model, X, X) @ duals + model.intercept_
    assert_allclose(model.decision_function(X), outputs, atol=1e-4)
    assert_allclose(model.shrinkage * signs * duals, np.maximum(1 - signs * outputs, 0), atol=1e-3)
    assert abs(duals.sum()) < 1e-8 * abs(duals).sum()


@pytest.mark.parametrize("shape", [(150, 20), (700, 8)])
@pytest.mark.parametrize("model", [KernelSVC(shrinkage=1), KernelSVC(0, 0, 0.1, 1)])
def test_svc_ignores_an_offset(model, shape):
    X, y = blobs(*shape)
    expected = model.fit(X, y).decision_function(X)
    assert_allclose(model.fit(X + 1e7, y).decision_function(X + 1e7), expected, atol=1e-3)


@pytest.mark.parametrize("model", [KernelSVC(shrinkage=1), KernelSVC(1, 2, 0, 1)])
def test_svc_sets_each_class_against_the_rest(model):
    X, y = blobs(shares=(0.5, 0.3, 0.2))
    expected = np.column_stack([model.fit(X, y == c).decision_function(X) for c in range(3)])
    assert_allclose(model.fit(X, y).decision_function(X), expected, atol=1e-3)


def test_svc_gives_the_same_bits_at_any_thread_count():
    X, y = blobs(1500, 100)
    one, many = (KernelSVC(0, 0, 0.02, 1, n_jobs=n).fit(X, y).decision_function(X) for n in (1, 3))
    assert_array_equal(one, many)


@pytest.mark.parametrize("model", [KernelSVC(shrinkage=0), KernelSVC(shrinkage=5e-5, max_iter=500)])
def test_svc_stops_and_warns_on_a_hopeless_problem(model):
    X, y = blobs(60, 2, gap=0)
    with pytest.warns(ConvergenceWarning, match="did not converge"):
        model.fit(1000 * X, y)


def test_svc_names_a_useless_kernel():
    X, y = blobs()
    with pytest.raises(ValueError, match="constant"):
        KernelSVC(degree=0).fit(X, y)
    with pytest.raises(ValueError, match="overflows"):
        KernelSVC(degree=60).fit(1000 * X, y)


@pytest.mark.parametrize("convert", LAYOUTS)
@pytest.mark.parametrize("shares", [(0.7, 0.3), (0.5, 0.3, 0.2)])
def test_gaussian_naive_bayes(shares, convert):
    X, y = blobs(shares=shares)
    means = np.array([X[y == c].mean(axis=0) for c in range(len(shares))])
    spread = np.sqrt(((X - means[y]) ** 2).sum(axis=0) / (len(y) - len(shares)))
    joint = stats.norm.pdf(X[:, None], means, spread).prod(axis=2) * np.bincount(y)
    model = NaiveBayes().fit(convert(X), y)
    assert not model.binary_
    assert_allclose(model.predict_proba(convert(X)), joint / joint.sum(axis=1, keepdims=True))


@pytest.mark.parametrize("convert", LAYOUTS)
@pytest.mark.parametrize("values", [(0, 1), (-1, 1), (2, 5.5), (-3, 0)])
@pytest.mark.parametrize("shares", [(0.7, 0.3), (0.5, 0.3, 0.2)])
def test_binary_naive_bayes(shares, values, convert):
    X, y = blobs(shares=shares)
    ones, sizes = X > 0, np.bincount(y)
    chances = [(ones[y == c].sum(0) + ones[y == c].mean()) / (n + 1) for c, n in enumerate(sizes)]
    joint = stats.bernoulli.pmf(ones[:, None], chances).prod(axis=2) * (sizes + 1)
    X = convert(np.where(ones, values[1], values[0]))
    model = NaiveBayes().fit(X, y)
    assert model.binary_
    assert_allclose(model.predict_proba(X), joint / joint.sum(axis=1, keepdims=True))


def test_naive_bayes_sees_a_late_third_value_and_an_empty_class():
    X, y = np.outer(np.arange(2000) % 2, [1.0, 1.0]), np.arange(2000) % 2
    assert_array_equal(NaiveBayes().fit(X, y).predict(X), y)
    X[-1, 0] = 0.5
    assert not NaiveBayes().fit(X, y).binary_


def least_ber(y, outputs):
    return min(ber(y, (outputs > cut).astype(int)) for cut in outputs)


def test_bias_finds_the_least_ber_on_training_or_held_out_outputs():
    X, y = blobs(300, shares=(0.9, 0.1))
    outputs = NaiveBayes().fit(X, y).decision_function(X)
    assert ber(y, Bias(NaiveBayes(), cv=None).fit(X, y).predict(X)) == least_ber(y, outputs)
    folds = StratifiedKFold(3)
    outputs = cross_val_predict(NaiveBayes(), X, y, cv=folds, method="decision_function")
    assert ber(y, outputs - Bias(NaiveBayes(), cv=folds).fit(X, y).threshold_) == least_ber(
        y, outputs
    )


@pytest.mark.parametrize("shares", [(0.9, 0.1), (0.8, 0.1, 0.1)])
def test_held_out_outputs_rescue_an_overfit_model(shares):
    (X, y), (new, truth) = (
        blobs(400, shares=shares, gap=0.7),
        blobs(3000, shares=shares, gap=0.7, seed=2),
    )
    forest = RandomForestClassifier(40, random_state=0)
    held_out, training = (Bias(forest, cv=cv).fit(X, y).predict(new) for cv in (5, None))
    assert ber(truth, held_out) < ber(truth, training) - 0.02


def test_the_other_rules_of_bias():
    X, y = blobs(400, shares=(0.75, 0.25), gap=0.8)
    least, equal, average, prevalence = (
        Bias(NaiveBayes(), rule=rule, cv=None).fit(X, y)
        for rule in ("ber", "equal_error", "average", "prevalence")
    )
    wrong = equal.predict(X) != y
    assert abs(wrong[y == 0].mean() - wrong[y == 1].mean()) < 0.01
    assert average.threshold_ == (least.threshold_ + equal.threshold_) / 2
    assert prevalence.predict(X[:100] + 5).sum() == int(100 * y.mean())
    with pytest.raises(ValueError, match="needs two classes"):
        equal.fit(X, np.arange(400) % 3)


@pytest.mark.parametrize("small", [[1], [1, 1], [1, 1, 1, 2]])
def test_bias_uses_the_folds_that_a_small_class_has(small):
    y = np.r_[np.zeros(30, int), small]
    X = np.random.default_rng(0).normal(10 * y[:, None], 0.1, (len(y), 2))
    assert_array_equal(Bias(NaiveBayes()).fit(sparse.coo_array(X), y).predict(X), y)


def test_bias_splits_by_group():
    (X, y), groups = blobs(), np.arange(150) // 10
    splits = list(GroupKFold(3).split(X, y, groups))
    expected = Bias(NaiveBayes(), cv=splits).fit(X, y).threshold_
    assert Bias(NaiveBayes(), cv=GroupKFold(3)).fit(X, y, groups).threshold_ == expected


def test_naive_bayes_follows_a_noiseless_column_in_any_unit():
    X, y = blobs(gap=0)
    X[:, 0] = 1e-6 * y
    assert NaiveBayes().fit(X, y).score(X, y) == 1
