"""The validation errors of Chen and Lin (2003, 2006).

GISETTE's training split is not at hand, so half of its validation split trains and half scores.
Without --full, the SVM's grid has every other value of the paper's.
"""

import numpy as np
from joblib import parallel_config
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import euclidean_distances
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.svm import SVC

from common import beside, challenge, options, table
from featsel import ForestImportance, FScore, SelectCV, chain
from featsel.metrics import ber
from featsel.models import RadiusMarginSVC
from featsel.preprocessing import RangeScale

THRESHOLDS = {"arcene": 0.1, "dexter": 0.015, "dorothea": 0.05, "gisette": 0.01, "madelon": 0.005}
PUBLISHED = {
    "SVM": [13.31, 11.67, 33.98, 2.10, 40.17],
    "F + SVM": [21.43, 8.00, 21.38, 1.80, 13.00],
    "F + RF + SVM": [32.95, 8.67, 12.51, 4.00, 7.67],
    "RF + RM": [None, None, None, None, 7.50],
    "F + RF + RM": [None, None, 14.30, None, 8.50],
}
FOLDS = StratifiedKFold(5, shuffle=True, random_state=0)


class Distances(TransformerMixin, BaseEstimator):
    """Squared distances to the training rows, so that the grid computes them once."""

    def fit(self, X, y):
        self.rows_ = X
        return self

    def transform(self, X):
        return euclidean_distances(X, self.rows_, squared=True)


class GaussianSVC(ClassifierMixin, BaseEstimator):
    """LIBSVM's hinge-loss machine, on `Distances`."""

    def __init__(self, C=1.0, gamma=1.0):
        self.C, self.gamma = C, gamma

    def fit(self, distances, y):
        self.svc_ = SVC(C=self.C, kernel="precomputed").fit(np.exp(-self.gamma * distances), y)
        self.classes_ = self.svc_.classes_
        return self

    def predict(self, distances):
        return self.svc_.predict(np.exp(-self.gamma * distances))

    def __sklearn_tags__(self):
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = True
        return tags


def make_chain(method, name, full):
    step = 2 if full else 4
    grid = {"C": 2.0 ** np.arange(-5, 16, step), "gamma": 2.0 ** np.arange(-15, 4, step)}
    forest = RandomForestClassifier(500 if full else 50, random_state=0)
    search = GridSearchCV(GaussianSVC(), grid, scoring="balanced_accuracy", cv=FOLDS)
    halving = 2 ** np.arange(2, 11)
    steps = {
        "F": FScore(min_score=THRESHOLDS[name]),
        "RF": SelectCV(
            ForestImportance(n_estimators=500), forest, ks=halving, cv=FOLDS, rule="best"
        ),
        "SVM": chain(Distances(), search),
        "RM": RadiusMarginSVC(),
    }
    return chain(RangeScale(), *(steps[part] for part in method.split(" + ")))


def split_of(name, folder):
    data = challenge(name, folder)
    if data.X_train is None:
        return data.X_valid[::2], data.y_valid[::2], data.X_valid[1::2], data.y_valid[1::2]
    return data.X_train, data.y_train, data.X_valid, data.y_valid


def main(arguments=None):
    given = options(__doc__, arguments)
    splits = {name: split_of(name, given.data) for name in THRESHOLDS}

    def cell(method, name, published):
        if published is None:
            return ""
        X, y, X_valid, y_valid = splits[name]
        model = make_chain(method, name, given.full).fit(X, y)
        error = 100 * ber(y_valid, model.predict(X_valid))
        return f"{beside(error, published)}; {model.get_support().sum():,}"

    rows = (
        [method, *(cell(method, *pair) for pair in zip(THRESHOLDS, figures, strict=True))]
        for method, figures in PUBLISHED.items()
    )
    with parallel_config(n_jobs=-1):
        table("Validation BER % (the paper's); columns kept.", ["Method", *THRESHOLDS], rows)


if __name__ == "__main__":
    main()
