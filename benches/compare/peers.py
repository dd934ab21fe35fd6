"""The fastest other ways to do each job. One that is not installed raises `Absent`."""

import warnings

import numpy as np
from scipy import sparse
from sklearn import feature_selection, svm
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import MultiTaskLasso
from sklearn.model_selection import GridSearchCV, StratifiedShuffleSplit
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MaxAbsScaler, StandardScaler

from measure import measure

SIZES = [5, 10, 20, 50, 100, 200]


class Absent(Exception):
    pass


def quietly(test):
    """Constant columns make scikit-learn's tests warn."""

    def scores(X, y):
        with warnings.catch_warnings(action="ignore"):
            return test(X, y)[0]

    return scores


f_classif = quietly(feature_selection.f_classif)
f_regression = quietly(feature_selection.f_regression)
chi2 = quietly(feature_selection.chi2)


def numpy_relief(X, y, k=4):
    """Two classes: one symmetric product, a partition of each row, and differences in blocks."""
    is_sparse = sparse.issparse(X)
    spans = X.max(axis=0) - X.min(axis=0)
    spans = spans.toarray() if is_sparse else spans
    Z = X * (1 / np.where(spans > 0, spans, 1))
    Z = Z.tocsr() if is_sparse else Z
    distances = (Z @ Z.T).toarray() if is_sparse else Z @ Z.T
    norms = distances.diagonal().copy()
    distances *= -2
    distances += norms
    np.fill_diagonal(distances, np.inf)
    sums = np.zeros((2, X.shape[1]))
    height = len(y) if is_sparse else max(1, 50_000 // X.shape[1])
    for label in np.unique(y):
        members = np.flatnonzero(y == label)
        nearest = members[np.argpartition(distances[:, members], k)[:, :k]]
        for miss in (0, 1):
            rows = np.flatnonzero((y != label) == miss)
            for block in np.array_split(rows, -(-len(rows) // height)):
                own = Z[block]
                for others in nearest[block].T:
                    sums[miss] += abs(own - Z[others]).sum(axis=0)
    return sums[1] / np.where(sums[0] > 0, sums[0], len(y) * np.finfo(float).eps)


def fast_select(method, **parameters):
    def scores(X, y):
        try:
            import fast_select
        except ImportError:
            raise Absent("pip install fast-select") from None
        X = X.toarray() if sparse.issparse(X) else X
        # No column is nominal, as for us. The first fit compiles.
        selector = getattr(fast_select, method)(1, backend="cpu", discrete_limit=1, **parameters)
        selector.fit(X[:40, :20].copy(), np.arange(40) % 2)
        return measure(lambda: selector.fit(X, y).feature_importances_)

    return scores


def forest(X, y):
    """The fit alone, which gives the impurity importance."""
    return RandomForestClassifier(n_jobs=-1, random_state=0).fit(X, y).feature_importances_


def grid_of_sizes(X, y):
    """The same folds, sizes and model, with the ranking made again for each."""
    model = make_pipeline(SelectKBest(), GaussianNB())
    search = GridSearchCV(model, {"selectkbest__k": SIZES}, scoring="balanced_accuracy")
    with warnings.catch_warnings(action="ignore"):
        return search.fit(X, y).best_estimator_[0].get_support(indices=True)


def subsampled_f(X, y):
    halves = StratifiedShuffleSplit(100, train_size=0.5, random_state=0).split(X, y)
    with warnings.catch_warnings(action="ignore"):
        return np.mean([SelectKBest(k=20).fit(X[r], y[r]).get_support() for r, _ in halves], axis=0)


def permuted_f(X, y):
    """Only the scores of as many probes as `Probe` takes."""
    rng = np.random.default_rng(0)
    for _ in range(40):
        f_classif(X, rng.permutation(y))
    return f_classif(X, y)


def svmloader(path, _):
    try:
        from svmloader import load_svmfile
    except ImportError:
        raise Absent("pip install svmloader") from None
    return load_svmfile(path.name, zero_based=False)[0]


def read_with(read):
    return lambda path, _: read(path.name)


def fastcan(X, y):
    try:
        from fastcan import FastCan
    except ImportError:
        raise Absent("pip install fastcan") from None
    X = X.toarray() if sparse.issparse(X) else X
    return FastCan(100, verbose=0).fit(X, y).get_support(indices=True)


def rfe(step, k):
    """scikit-learn's loop on our schedule, loss and scaling. Sparse data cannot be centred."""

    def select(X, y):
        X = (
            MaxAbsScaler().fit_transform(X)
            if sparse.issparse(X)
            else (X - X.mean(0)) / np.ptp(X, axis=0).clip(1e-9)
        )
        columns, selected = np.flatnonzero(abs(X).sum(axis=0)), None
        X = X[:, columns]
        while len(columns) > 1:
            with warnings.catch_warnings(action="ignore"):
                weights = (svm.LinearSVC(random_state=0).fit(X, y).coef_ ** 2).sum(axis=0)
            order = np.argsort(weights, stable=True)
            selected = columns[order[-k:]] if len(columns) >= k else selected
            stay = np.sort(order[max(1, int(step * len(columns) if step < 1 else step)) :])
            X, columns = X[:, stay], columns[stay]
        return selected

    return select


def indicators(y):
    return y[:, None] == np.unique(y)


def multi_task_lasso(X, y):
    X, Y = StandardScaler().fit_transform(X), 2.0 * indicators(y) - 1
    alpha = 0.1 * np.linalg.norm(X.T @ Y, axis=1).max() / len(y)
    return np.flatnonzero(MultiTaskLasso(alpha).fit(X, Y).coef_.any(axis=0))


def skfeature_rfs(X, y):
    try:
        from skfeature.function.sparse_learning_based.RFS import rfs
    except ImportError:
        raise Absent("pip install skfeature-chappers") from None
    return np.linalg.norm(rfs(StandardScaler().fit_transform(X), y, mode="raw", gamma=1), axis=1)


def svc(**parameters):
    return lambda X, y: svm.SVC(cache_size=1000, **parameters).fit(X, y)


def intelex_svc(**parameters):
    def fit(X, y):
        try:
            from sklearnex.svm import SVC
        except ImportError:
            raise Absent("pip install scikit-learn-intelex") from None
        return SVC(cache_size=1000, **parameters).fit(X.astype(np.float32), y)

    return fit
