"""`AutoChain` beside a scikit-learn grid search.

`python benches/autochain.py asu` cross-validates both on the ASU sets (Li et al., 2017), and
`python benches/autochain.py nips` trains them on `train` of NIPS 2003 and scores `valid`.
"""

import os
import sys
import time
import warnings
from pathlib import Path

import numpy as np
from scipy import sparse
from scipy.io import loadmat
from sklearn.feature_selection import SelectKBest
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MaxAbsScaler, StandardScaler
from sklearn.svm import SVC

from featsel import AutoChain
from featsel.datasets import load_nips2003
from featsel.metrics import ber

DATA = Path(os.environ.get("FEATSEL_SHARED", Path(__file__).parents[2] / "shared")) / "data"


def grid_search(X):
    scaler = MaxAbsScaler() if sparse.issparse(X) else StandardScaler()
    sizes = sorted({min(k, X.shape[1]) for k in (10, 20, 40, 100, 300, 1000, 3000)})
    return GridSearchCV(
        make_pipeline(SelectKBest(), scaler, SVC(class_weight="balanced")),
        {"selectkbest__k": sizes, "svc__C": [1, 10, 100]},
        scoring="balanced_accuracy",
    )


def nips():
    for name in ["arcene", "dexter", "dorothea", "madelon"]:
        data = load_nips2003(name, DATA / "nips2003")
        yield name, [(data.X_train, data.y_train, data.X_valid, data.y_valid)]


def asu():
    for path in sorted((DATA / "asu").glob("*.mat")):
        data = loadmat(path)
        X, y = data["X"].astype(float), data["Y"].ravel()
        X = sparse.csr_array(X) if np.mean(X != 0) < 0.1 else X
        folds = StratifiedKFold(3, shuffle=True, random_state=0).split(X, y)
        yield path.stem, [(X[train], y[train], X[test], y[test]) for train, test in folds]


def measure(make, splits):
    """The balanced error in percent over all held-out rows, and the seconds of one fit."""
    predictions, start = [], time.perf_counter()
    for X, y, X_test, _ in splits:
        predictions.append(make(X).fit(X, y).predict(X_test))
    truth = np.concatenate([split[3] for split in splits])
    return 100 * ber(truth, np.concatenate(predictions)), (time.perf_counter() - start) / len(
        splits
    )


def main(collection):
    print("| Data | `AutoChain`, BER % | Seconds | Grid search, BER % | Seconds |")
    print("|---|--:|--:|--:|--:|")
    rows = []
    for name, splits in {"asu": asu, "nips": nips}[collection]():
        rows.append([*measure(lambda _: AutoChain(), splits), *measure(grid_search, splits)])
        print(f"| {name} |", *(f"{value:.1f} |" for value in rows[-1]), flush=True)
    print("| Mean |", *(f"{value:.1f} |" for value in np.mean(rows, axis=0)))


if __name__ == "__main__":
    warnings.simplefilter("ignore")  # Of constant columns and small classes, from the peer.
    main(*sys.argv[1:])
