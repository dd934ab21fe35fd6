"""The rows of the comparison."""

import re
import subprocess
import sys
import warnings
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas
import polars
from sklearn.datasets import load_svmlight_file
from sklearn.feature_selection import SelectKBest
from sklearn.model_selection import StratifiedKFold
from sklearn.naive_bayes import GaussianNB

import outside
import peers
from featsel import (
    CFS,
    CMIM,
    JMI,
    L21,
    MRMR,
    RFS,
    S2N,
    SURF,
    SVMRFE,
    Chi2,
    Consistency,
    ForestImportance,
    FTest,
    GramSchmidt,
    InfoGain,
    MultiSURF,
    Probe,
    Relief,
    ReliefF,
    SelectCV,
    Stability,
    TuRF,
    Watermelon,
)
from featsel.datasets import load
from featsel.models import KernelSVC
from measure import Measured, measure


class Job(NamedTuple):
    name: str
    input: str
    ours: Callable
    peer_name: str
    peer: Callable
    # The share of the answer on which both sides agree.
    agreement: Callable


def selecting(selector):
    """The time includes making the cut, which `fit` alone would leave for later."""
    return lambda X, y: selector.fit(X, y).get_support(indices=True)


def same_best(ours, scores, X):
    """Of our columns, the share that score as well as the peer's last pick does."""
    scores = np.nan_to_num(scores)
    return np.mean(scores[ours] >= np.sort(scores)[-len(ours)] * (1 - 1e-6))


def same_set(ours, theirs, X):
    return len(np.intersect1d(ours, theirs)) / max(len(ours), len(theirs))


def same_predictions(ours, theirs, X):
    X = X[:1000]
    return np.mean(ours.predict(X) == theirs.predict(X))


def selectors(selector, peer_name, peer, inputs, agreement=same_best):
    name = type(selector).__name__
    return [
        Job(name, data, selecting(selector), peer_name, peer, agreement) for data in inputs.split()
    ]


def praznik(selector, inputs, binned=True):
    name = "praznik, on our bins" if binned else "praznik, binning too"
    peer = outside.praznik(type(selector).__name__, binned)
    return selectors(selector.set_params(textbook=True), name, peer, inputs, same_set)


def kernel_svc(data, model, **peer_parameters):
    # The peers have the hinge loss and ours its square, so the predictions are what must agree.
    versions = {"scikit-learn SVC": peers.svc, "intelex SVC": peers.intelex_svc}
    return [
        Job("KernelSVC", data, model.fit, name, make(**peer_parameters), same_predictions)
        for name, make in versions.items()
    ]


def same_matrix(ours, theirs, _):
    theirs = theirs[0] if isinstance(theirs, tuple) else theirs
    return float(abs(ours - theirs).max() < 1e-12)


def reading(inputs, target, **readers):
    ours = peers.read_with(lambda path: load(path, target).X)
    return [
        Job("load", data, ours, name, peer, same_matrix)
        for data in inputs.split()
        for name, peer in readers.items()
    ]


def csv_reader(library):
    return peers.read_with(lambda path: library.read_csv(path).to_numpy()[:, :-1])


def transforming(inputs):
    def fitted(selector):
        def transform(X, y):
            with warnings.catch_warnings(action="ignore"):
                return measure(partial(selector.fit(X, y).transform, X))

        return transform

    def same_sum(ours, theirs, _):
        return min(ours.sum(), theirs.sum()) / max(ours.sum(), theirs.sum())

    ours, theirs = fitted(FTest(100)), fitted(SelectKBest(k=100))
    return [
        Job("transform", data, ours, "SelectKBest", theirs, same_sum) for data in inputs.split()
    ]


def python(*arguments):
    """A new interpreter, given the input's file. Its answer is the names that it prints."""

    def run(file, _):
        command = [sys.executable, *(own.format(getattr(file, "name", "")) for own in arguments)]
        printed = []
        call = partial(subprocess.run, command, capture_output=True, text=True, check=True)
        seconds = measure(lambda: printed.append(call().stdout), budget=4).seconds
        return Measured(re.findall(r"column_\d+", printed[0]) or ["none"], seconds)

    return run


SCRIPT = """
import pandas
from sklearn.feature_selection import SelectKBest
X = pandas.read_csv("{}")
y = X.pop("y")
print(SelectKBest().fit(X, y).get_feature_names_out())
"""
COMMAND = python("-m", "featsel", "select", "{}", "--target", "y", "--method", "ftest")
FOREST = ForestImportance(20, n_estimators=100)
JOBS = [
    # S2N is not the F statistic, so its agreement only shows how alike they are.
    *selectors(S2N(0.02), "f_classif", peers.f_classif, "gisette dorothea large"),
    *selectors(
        FTest(0.02),
        "f_classif",
        peers.f_classif,
        "gisette dorothea large arcene dexter madelon gisette-float32 gisette-fortran gisette-csr "
        "large-csc large-20-classes real real-20-classes tall tiny",
    ),
    *selectors(FTest(0.02), "f_regression", peers.f_regression, "real-regression large-regression"),
    *selectors(Chi2(0.02), "chi2", peers.chi2, "gisette dorothea large"),
    *selectors(
        Relief(0.02, textbook=True),
        "numpy on BLAS",
        peers.numpy_relief,
        "gisette dorothea arcene dexter madelon text real real-narrow tiny",
    ),
    *selectors(
        ReliefF(0.02),
        "fast-select",
        peers.fast_select("ReliefF", n_neighbors=10),
        "madelon gisette dorothea arcene dexter real real-20-classes real-narrow tiny",
    ),
    *selectors(
        MultiSURF(0.02),
        "fast-select",
        peers.fast_select("MultiSURF"),
        "madelon gisette dorothea arcene real real-narrow tiny",
    ),
    *selectors(SURF(0.02), "fast-select", peers.fast_select("SURF"), "madelon"),
    *selectors(
        TuRF(0.02),
        "one ReliefF of fast-select",
        peers.fast_select("ReliefF", n_neighbors=10),
        "madelon",
    ),
    *selectors(ReliefF(20, n_samples=1000), "one f_classif", peers.f_classif, "large tall"),
    *selectors(
        Watermelon(50, textbook=True),
        "its authors' package",
        outside.watermelon,
        "madelon tiny",
        same_set,
    ),
    *selectors(
        Watermelon(50),
        "one f_classif",
        peers.f_classif,
        "dorothea gisette real real-20-classes large",
    ),
    *selectors(
        FOREST,
        "pyfru",
        outside.pyfru,
        "madelon gisette arcene real real-narrow tiny",
    ),
    *selectors(
        FOREST,
        "scikit-learn, the fit alone",
        peers.forest,
        "madelon gisette dorothea text",
    ),
    *praznik(MRMR(100), "madelon gisette dorothea arcene real"),
    *praznik(JMI(100), "madelon gisette dorothea arcene real"),
    *praznik(CMIM(100), "madelon gisette dorothea arcene real"),
    *praznik(CMIM(100, bins=("uniform", 10)), "gisette dorothea", binned=False),
    # No package runs these on a large sparse matrix, so one F test gives the scale.
    *selectors(MRMR(100), "one f_classif", peers.f_classif, "large large-csc large-20-classes"),
    *selectors(MRMR(10), "one f_classif", peers.f_classif, "tall"),
    *selectors(JMI(100), "one f_classif", peers.f_classif, "large"),
    *selectors(
        InfoGain(0.02, textbook=True),
        "Weka",
        outside.weka("InfoGainAttributeEval"),
        "gisette madelon arcene real",
    ),
    *selectors(
        CFS(textbook=True), "Weka", outside.weka("CfsSubsetEval"), "madelon arcene", same_set
    ),
    *selectors(
        Consistency(textbook=True),
        "Weka",
        outside.weka("ConsistencySubsetEval"),
        "madelon arcene",
        same_set,
    ),
    *selectors(GramSchmidt(100), "fastcan", peers.fastcan, "gisette dorothea real", same_set),
    *selectors(
        SVMRFE(100),
        "LinearSVC, 10% a round",
        peers.rfe(0.1, 100),
        "arcene dorothea gisette-csr PCMAC TOX_171 real-square",
        same_set,
    ),
    *selectors(
        SVMRFE(100, step=1), "LinearSVC, one a round", peers.rfe(1, 100), "arcene-2000", same_set
    ),
    *selectors(GramSchmidt(100), "one f_classif", peers.f_classif, "large"),
    *selectors(SVMRFE(100), "one f_classif", peers.f_classif, "large"),
    *selectors(
        L21(min_score=0),
        "MultiTaskLasso",
        peers.multi_task_lasso,
        "TOX_171 real-20-classes",
        same_set,
    ),
    *selectors(RFS(50), "scikit-feature", peers.skfeature_rfs, "arcene-1000"),
    *selectors(
        Probe(FTest()), "f_classif in a loop", peers.permuted_f, "madelon gisette dorothea large"
    ),
    *selectors(
        SelectCV(FTest(), GaussianNB(), ks=peers.SIZES, cv=StratifiedKFold(), rule="best"),
        "GridSearchCV",
        peers.grid_of_sizes,
        "arcene madelon gisette real",
        same_set,
    ),
    *selectors(
        Stability(FTest(20), false_picks=None),
        "SelectKBest in a loop",
        peers.subsampled_f,
        "arcene madelon gisette dorothea",
    ),
    *reading(
        "large-file real-file",
        None,
        svmloader=peers.svmloader,
        **{"scikit-learn": peers.read_with(partial(load_svmlight_file, zero_based=False))},
    ),
    *reading("wide-csv tall-csv", "y", pandas=csv_reader(pandas), polars=csv_reader(polars)),
    *transforming("gisette gisette-csr dorothea large"),
    *(
        Job(
            "featsel select",
            data,
            COMMAND,
            "pandas and SelectKBest",
            python("-c", SCRIPT),
            same_set,
        )
        for data in ("wide-csv", "tall-csv")
    ),
    Job(
        "import",
        "tiny",
        python("-c", "from featsel import MRMR"),
        "scikit-learn's own",
        python("-c", "from sklearn.feature_selection import SelectKBest"),
        same_set,
    ),
    *kernel_svc("gisette-1000", KernelSVC(1, 3, 0, 1), kernel="poly", degree=3, coef0=1, gamma=1),
    *kernel_svc("text-unit-rows", KernelSVC(0, 1, 0, 0.5), kernel="linear"),
    *kernel_svc("real-narrow", KernelSVC(0, 0, 0.05, 0.5), gamma=0.05),
    *kernel_svc("tiny", KernelSVC(0, 0, 0.02, 0.5), gamma=0.02),
]
