"""The benchmark inputs: NIPS 2003 training splits, and seeded stand-ins with planted signal."""

import os
import tempfile
from pathlib import Path

import numpy as np
import polars
from scipy import sparse
from scipy.io import loadmat
from sklearn.feature_selection import SelectKBest
from sklearn.preprocessing import normalize

from featsel.datasets import load_nips2003

SHARED = Path(os.environ.get("FEATSEL_SHARED", Path(__file__).parents[3] / "shared"))


def challenge(name):
    data = load_nips2003(name, SHARED / "data" / "nips2003" / name)
    return data.X_train, data.y_train


def asu(name):
    data = loadmat(SHARED / "data" / "asu" / f"{name}.mat")
    return data["X"].astype(float), data["Y"].ravel()


def gisette(rows=6000, columns=5000, seed=0):
    """Integers in 0..999, 13% non-zero. Half the columns load on 40 factors, 4 of them relevant."""
    rng = np.random.default_rng(seed)
    y = rng.permutation(rows) % 2
    factors = rng.standard_normal((rows, 40))
    factors[:, :4] += 1.8 * (y[:, None] - 0.5)
    loadings = rng.standard_normal((40, columns)) / np.sqrt(40)
    loadings[:, rng.permutation(columns) % 2 == 0] = 0
    X = factors @ loadings + 0.6 * rng.standard_normal((rows, columns))
    X = np.maximum(X / X.std(axis=0) - rng.uniform(0.3, 2.3, columns), 0)
    return np.rint(999 * X / np.maximum(X.max(axis=0), 1e-9)), y


def large(rows=100_000, columns=1_000_000, classes=2, seed=0):
    """Geometric counts, 200 a row at skewed columns; 5 a row are special to the row's class."""
    rng = np.random.default_rng(seed)
    y = rng.permutation(rows) % classes
    indices = (columns * rng.random((rows, 200)) ** 2).astype(np.int32)
    special = rng.choice(columns, (classes, 500), replace=False)
    indices[:, :5] = special[y[:, None], rng.integers(500, size=(rows, 5))]
    counts = rng.geometric(0.5, indices.size).astype(np.float64)
    starts = np.arange(rows + 1, dtype=np.int32) * 200
    X = sparse.csr_array((counts, indices.ravel(), starts), shape=(rows, columns))
    X.sum_duplicates()
    return X, y


def normal(rows, columns, classes=2, seed=0):
    """Real-valued noise in which the first 20 columns shift with the class."""
    rng = np.random.default_rng(seed)
    y = rng.permutation(rows) % classes
    X = rng.standard_normal((rows, columns))
    X[:, :20] += 0.5 * rng.standard_normal((classes, min(20, columns)))[y]
    return X, y


def unit_rows(X, y, columns=1000):
    """What the classifier of CLOP's GISETTE chain sees: the best columns, in rows of norm 1."""
    return np.ascontiguousarray(normalize(SelectKBest(k=columns).fit_transform(X, y))), y


def with_numeric_target(X, y):
    return X, y + np.random.default_rng(0).standard_normal(len(y))


def converted(convert, X, y):
    return convert(X), y


def as_libsvm(X, y):
    """A temporary file, with six digits a value as LIBSVM's own tools write."""
    file, X = tempfile.NamedTemporaryFile("w", suffix=".svm"), sparse.csr_array(X)  # noqa: SIM115
    for label, start, end in zip(y, X.indptr, X.indptr[1:], strict=False):
        pairs = zip((X.indices[start:end] + 1).tolist(), X.data[start:end].tolist(), strict=True)
        print(label, *(f"{index}:{value:g}" for index, value in pairs), file=file)
    file.flush()
    return file, y


def as_csv(X, y):
    file = tempfile.NamedTemporaryFile(suffix=".csv")  # noqa: SIM115
    polars.DataFrame(X.round(4)).with_columns(y=y).write_csv(file.name)
    return file, y


INPUTS = {
    "large-file": lambda: as_libsvm(*large()),
    "real-file": lambda: as_libsvm(*normal(4000, 3000)),
    "wide-csv": lambda: as_csv(*normal(500, 20_000)),
    "tall-csv": lambda: as_csv(*normal(1_000_000, 20)),
    "arcene": lambda: challenge("arcene"),
    "arcene-1000": lambda: converted(lambda X: X[:, :1000].copy(), *challenge("arcene")),
    "arcene-2000": lambda: converted(lambda X: X[:, :2000].copy(), *challenge("arcene")),
    "TOX_171": lambda: asu("TOX_171"),
    "PCMAC": lambda: converted(sparse.csr_array, *asu("PCMAC")),
    "dexter": lambda: challenge("dexter"),
    "dorothea": lambda: challenge("dorothea"),
    "madelon": lambda: challenge("madelon"),
    "gisette": gisette,
    "gisette-float32": lambda: converted(np.float32, *gisette(seed=1)),
    "gisette-fortran": lambda: converted(np.asfortranarray, *gisette(seed=2)),
    "gisette-csr": lambda: converted(sparse.csr_array, *gisette(seed=3)),
    "gisette-1000": lambda: unit_rows(*gisette()),
    "large": large,
    "large-csc": lambda: converted(sparse.csc_array, *large(seed=1)),
    "large-20-classes": lambda: large(classes=20, seed=2),
    "large-regression": lambda: with_numeric_target(*large(seed=5)),
    "real-regression": lambda: with_numeric_target(*normal(4000, 3000)),
    "text": lambda: large(5000, 50_000, seed=3),
    "text-unit-rows": lambda: converted(normalize, *large(5000, 50_000, seed=4)),
    "real": lambda: normal(4000, 3000),
    "real-20-classes": lambda: normal(4000, 3000, classes=20),
    "real-square": lambda: normal(1000, 1000, seed=6),
    "real-narrow": lambda: normal(10_000, 20),
    "tall": lambda: normal(1_000_000, 30),
    "tiny": lambda: normal(200, 50),
}
