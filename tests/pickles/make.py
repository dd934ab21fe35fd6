"""Saves what a release of featsel pickles, beside what each object answered in that release.

With the release installed, run `python tests/pickles/make.py NAME`. It uses public names only.
"""

import lzma
import pickle
import sys
from pathlib import Path

import numpy as np
import pandas as pd

import featsel as fs
from featsel import models, preprocessing, study
from featsel.datasets import Dataset

CALLS = ["get_support", "get_feature_names_out"]
CALLS_ON_X = ["transform", "predict", "decision_function"]


def tables():
    """Numbers, the same with a gap and with text, three classes, and a quantity."""
    rng, y = np.random.RandomState(0), np.arange(48) % 3
    X = pd.DataFrame(rng.poisson(2 + np.outer(y, [0, 3, 0, 0, 2, 0])), columns=[*"abcdef"])
    X = X.assign(c=1, f=X.f * (X.a > 2)).astype(float)
    mixed = X.assign(d=np.array([*"uvw"])[(y + (X.d > 2)) % 3], a=[f"row {i}" for i in range(48)])
    mixed.loc[5, "e"] = np.nan
    return {"numbers": X, "array": X.to_numpy(), "mixed": mixed}, y, X.b + rng.normal(size=48)


def objects():
    """Each object, and the name of the table that it takes."""
    (given, y, quantity), bayes = tables(), models.NaiveBayes
    X, special = given["numbers"], ["Probe", "SelectCV", "Stability"]
    classes = [getattr(fs, name) for name in fs.__all__ if name not in special]
    on_numbers = [
        *(cls(3) for cls in classes if hasattr(cls, "report")),
        fs.FTest(fdr=0.05, keep=["a"]),
        fs.TTest(equal_var=False, pvalue=0.01),
        fs.TraceRatio(2, scale=False),
        fs.L21(min_score=0),
        fs.SVMRFE(2, keep=[0]).set_output(transform="pandas"),
        fs.TuRF(2, selector=fs.ReliefF()),
        fs.Probe(fs.FTest(1)),
        fs.Probe(fs.MRMR(), pvalue=0, n_probes=50),
        fs.SelectCV(fs.FTest(), bayes()),
        fs.SelectCV(fs.Stability(fs.FTest(2), n_subsamples=4), cv=2),
        fs.Stability(fs.FTest(2), n_subsamples=10, threshold=0.5),
        fs.chain(fs.S2N(2), preprocessing.Standardize(), models.KernelSVC()),
        fs.ensemble(bayes(), models.KernelSVC(degree=0, gamma=0.1)),
        models.Bias(bayes()),
        models.Subsample(bayes(), 30),
        models.LSSVM(kernel="rbf"),
        models.BayesianMLP(2, n_init=1, random_state=0),
        models.KernelRidgeClassifier(),
        models.RadiusMarginSVC(max_iter=3),
        preprocessing.Convolve([[1, 2]], shape=(2, 3)),
        *(getattr(preprocessing, name)() for name in ["Discretize", "Normalize", "PCExtract"]),
        *(getattr(preprocessing, name)() for name in ["RangeScale", "ShiftScale"]),
    ]
    on_mixed = [fs.JMI(2), fs.Gini(2), fs.SelectCV(fs.MRMR()), fs.AutoChain(n_members=3, cv=2)]
    on_quantity = [fs.FTest(2), fs.Pearson(2), fs.GramSchmidt(2), fs.MRMR(2)]
    results = study.compare([fs.FTest(), fs.Gini()], [bayes()], {"a": (X, y), "b": (X, y > 0)}, [1])
    return [
        *((own.fit(X, y), "numbers") for own in on_numbers),
        *((own.fit(given["mixed"], y), "mixed") for own in on_mixed),
        *((own.fit(given["array"], quantity), "array") for own in on_quantity),
        (fs.S2N(2).partial_fit(X[y == 0], y[y == 0]), None),
        (fs.Probe(fs.MRMR(bins=4), fdr=0.1), None),
        (fs.FTest(2).fit(X, y).report(), None),
        (results, None),
        (study.friedman(results), None),
        (Dataset(given["array"], y, [*"abcdef"], [3], "y"), None),
    ]


def answers(item, table):
    """All that a user can ask of it, as arrays and text."""
    found = {"repr": " ".join(repr(item).split())}
    if table is None:
        return found
    X = tables()[0][table]
    for name in dir(item):
        value = getattr(item, name, None) if name.endswith("_") and name[0] != "_" else None
        if isinstance(value, np.ndarray | np.number | int | float):
            found[name] = np.asarray(value)
    for name in CALLS + CALLS_ON_X:
        if hasattr(item, name) and not (isinstance(item, fs.Chain) and name == CALLS[1]):
            found[name] = np.asarray(getattr(item, name)(*[X] * (name in CALLS_ON_X)))
    if hasattr(item, "report"):
        report = item.report()
        found |= {f"report {name}": report[name] for name in report.columns}
        k = item.k
        found["support at k=1"] = item.set_params(k=1).get_support()
        item.set_params(k=k)
    return found


if __name__ == "__main__":
    saved = [(pickle.dumps(item), table, answers(item, table)) for item, table in objects()]
    Path(__file__).with_name(f"{sys.argv[1]}.xz").write_bytes(lzma.compress(pickle.dumps(saved)))
