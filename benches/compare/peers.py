"""The fastest other ways to do each job. One that is not installed raises `Absent`."""

import warnings

import numpy as np
from scipy import sparse
from sklearn import feature_selection, svm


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
