"""Times every public estimator on every kind of input, to find what the comparison does not.

It prints a row for `fit`, and one for `transform` or `predict`. A cell holds milliseconds and the
extra MB. Arguments are regular expressions, for the estimators and then for the inputs.

The inputs up to "command", which reads a CSV file, hold the same numbers. Those with ten times the
rows or columns of "real" should follow the method's complexity.
"""

import gc
import io
import multiprocessing
import re
import sys
import warnings
from functools import cache, partial

import numpy as np
import pandas
import polars
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.utils import get_tags
from sklearn.utils.validation import has_fit_parameter

import featsel
from featsel import models, preprocessing
from featsel.cli import main
from featsel.cli.commands import METHODS
from inputs import as_csv, large, normal
from measure import measure

LIMIT_SECONDS = 3
# These take time in the cube of the rows, or fit many models. Both their sides are a fifth.
HEAVY = "AutoChain|BayesianMLP|EvidenceSearch|KernelRidge|LSSVM|RadiusMargin|RFS|PCExtract"
ARGUMENTS = {
    **dict.fromkeys(["Probe", "SelectCV", "Stability"], featsel.FTest()),
    **dict.fromkeys(["Bias", "Subsample"], models.NaiveBayes()),
    "Chain": [("select", featsel.FTest()), ("classify", models.NaiveBayes())],
    "Ensemble": [("bayes", models.NaiveBayes()), ("svc", models.KernelSVC())],
}


@cache
def bytes_(rows, columns, classes=2):
    """Whole numbers below 256, of which a sixth are not zero."""
    X, y = normal(rows, columns, classes, seed=7)
    return np.rint(50 * (X - 1).clip(0, 5)), y


def stored_as(convert):
    @cache
    def make(rows, columns):
        X, y = bytes_(rows, columns)
        return convert(X), y

    return make


def with_gaps(X):
    return np.where(np.random.default_rng(0).random(X.shape) < 0.02, np.nan, X)


@cache
def real(rows, columns):
    X, y = normal(rows, columns, seed=8)
    return np.exp(X), y


INPUTS = {
    "C": bytes_,
    "Fortran": stored_as(np.asfortranarray),
    "float32": stored_as(np.float32),
    "uint8": stored_as(np.uint8),
    "CSR": stored_as(sparse.csr_array),
    "CSC": stored_as(sparse.csc_array),
    "pandas": stored_as(lambda X: pandas.DataFrame(X).add_prefix("x")),
    "polars": stored_as(partial(polars.DataFrame, orient="row")),
    "command": bytes_,
    "NaN": stored_as(with_gaps),
    "weights": bytes_,
    "20 classes": partial(bytes_, classes=20),
    "real": real,
    "10x rows": lambda rows, columns: real(10 * rows, columns),
    "10x columns": lambda rows, columns: real(rows, 10 * columns),
    "tiny": lambda *_: real(60, 16),
    "wide": lambda rows, columns: real(rows // 15, 25 * columns),
    "tall": lambda rows, columns: real(25 * rows, 16),
    "text": cache(lambda rows, columns: large(3 * rows, 100 * columns, seed=9)),
}


def estimators():
    for module in featsel, models, preprocessing:
        for name in module.__all__:
            cls = getattr(module, name)
            if isinstance(cls, type) and issubclass(cls, BaseEstimator):
                yield name, cls(*[ARGUMENTS[name]] if name in ARGUMENTS else [])


def use_of(model):
    return model.predict if hasattr(model, "predict") else model.transform


def run(name, model, kind, shape, pipe):
    warnings.simplefilter("ignore")
    X, y = INPUTS[kind](*shape)
    weights = {"sample_weight": 0.5 + np.arange(len(y)) % 7 / 7} if kind == "weights" else {}
    if name == "Convolve":
        model.set_params(shape=(4, X.shape[1] // 4))

    def fit():
        model.fit(X, y, **weights)
        return model.get_support() if hasattr(model, "report") else None

    calls = [fit, partial(use_of(model), X)]
    if kind == "command":
        file, sys.stdout = as_csv(X, y)[0], io.StringIO()
        calls = [partial(main, ["select", file.name, "--target", "y", "--method", name])]
    for call in calls:
        try:
            found = measure(call, budget=0.02, rest=0)
            pipe.send(f"{float(f'{1000 * found.seconds:.3g}'):g} ({found.megabytes:.0f})")
        except (ValueError, MemoryError):
            pipe.send("refused")


def cells(name, model, kind):
    """Each input has a process of its own, which can be stopped."""
    takes = {
        "NaN": get_tags(model).input_tags.allow_nan,
        "weights": has_fit_parameter(model, "sample_weight"),
        "command": name.lower() in METHODS,
    }
    if not takes.get(kind, True):
        return "", ""
    shape = (300, 256) if re.match(HEAVY, name) else (1500, 1296)
    if kind != "polars":  # Its threads would not survive the fork.
        INPUTS[kind](*shape)
    ours, theirs = multiprocessing.Pipe()
    child = multiprocessing.get_context("fork").Process(
        target=run, args=(name, model, kind, shape, theirs)
    )
    child.start()
    fit = ours.recv() if ours.poll(LIMIT_SECONDS) else None
    is_used = fit not in (None, "refused") and kind != "command"
    use = ours.recv() if is_used and ours.poll(LIMIT_SECONDS) else "too slow" * is_used
    child.kill()
    child.join()
    return fit or "too slow", use


if __name__ == "__main__":
    wanted_names, wanted_kinds = [*sys.argv[1:], "", ""][:2]
    kinds = [kind for kind in INPUTS if re.search(wanted_kinds, kind)]
    gc.freeze()
    print(f"| Estimator | Call | {' | '.join(kinds)} |\n|---|---{'|--:' * len(kinds)}|")
    for name, model in estimators():
        if re.search(wanted_names, name):
            fits, uses = zip(*(cells(name, model, kind) for kind in kinds), strict=True)
            print(f"| {name} | fit | {' | '.join(fits)} |")
            print(f"| | {use_of(model).__name__} | {' | '.join(uses)} |", flush=True)
