"""Peers in other programs. Each reports its own time, without start-up or the transfer of data."""

import multiprocessing
import os
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
from scipy import sparse

from featsel.preprocessing import Discretize
from measure import Measured
from peers import Absent

PRAZNIK = """
given <- commandArgs(TRUE); rows <- as.integer(given[2]); file <- file(given[1], "rb")
y <- factor(readBin(file, "double", rows, size = 4))
X <- lapply(seq_len(as.integer(given[3])), function(column) {
  x <- readBin(file, "double", rows, size = 4)
  if (given[5] == "binned") factor(as.integer(x)) else x
})
X <- list2DF(setNames(X, seq_along(X))); method <- getExportedValue("praznik", given[4])
times <- c()
while (sum(times) < 2) {
  start <- Sys.time(); picks <- method(X, y, 100)$selection
  times <- c(times, as.double(Sys.time() - start, units = "secs"))
}
cat(median(times), picks - 1)
"""


WATERMELON = """
from watermelon.watermelon import watermelon
Z = (X - X.mean(axis=0)) / X.std(axis=0)
call = lambda: watermelon().watermelon(Z, y, n_select=50, threshold_nmi=0.5, verbose=False)[0]
"""

PYFRU = """
import pandas, pyfru
frame, labels = pandas.DataFrame(X).add_prefix("x"), pandas.Series(y.astype(str), dtype="category")
def call():
    forest = pyfru.RandomForestClassifier(100, save_forest=False, calculate_importance=True, seed=0)
    forest.fit(frame, labels)
    return forest.importance()
"""

TIMED = """
import sys, time, numpy as np
X, y = np.load(sys.argv[1]).values()
{setup}
times = []
while sum(times) < 2:
    start = time.perf_counter(); answer = call(); times.append(time.perf_counter() - start)
np.savez(sys.argv[1], answer, np.median(times))
"""


def other_python(variable, setup, how):
    """For a package that cannot share our environment. `variable` names its interpreter."""

    def run(X, y):
        with tempfile.TemporaryDirectory() as folder:
            path, python = Path(folder) / "data.npz", os.environ.get(variable, sys.executable)
            np.savez(path, dense(X), y)
            command = [python, "-c", TIMED.format(setup=setup), path]
            if subprocess.run(command, capture_output=True, check=False, cwd=folder).returncode:
                raise Absent(f"set {variable} to a Python with {how}")
            answer, seconds = np.load(path).values()
        return Measured(answer, float(seconds))

    return run


watermelon = other_python(
    "WATERMELON_PYTHON", WATERMELON, "watermelon-feature-selection, scipy 1.10 and pandas 2"
)
pyfru = other_python("PYFRU_PYTHON", PYFRU, "pyfru, pandas and pyarrow")


def dense(X):
    return X.toarray() if sparse.issparse(X) else X


def praznik(method, binned):
    """100 picks on all cores, from our bins or from the raw values."""

    def run(X, y):
        if not shutil.which("Rscript"):
            raise Absent("micromamba install -c conda-forge r-praznik")
        X = Discretize().fit_transform(X) if binned else X
        with tempfile.NamedTemporaryFile() as file:
            y.astype(np.float32).tofile(file)
            np.ascontiguousarray(dense(X.astype(np.float32)).T).tofile(file)
            file.flush()
            arguments = [file.name, *map(str, X.shape), method, "binned" if binned else "raw"]
            command = ["Rscript", "-", *arguments]
            done = subprocess.run(
                command, input=PRAZNIK, capture_output=True, text=True, check=False
            )
        if done.returncode:
            raise Absent(done.stderr.strip().splitlines()[0])
        seconds, *picks = done.stdout.split()
        return Measured(np.array(picks, int), float(seconds))

    return run


def weka(evaluator):
    """Scores from InfoGainAttributeEval, or the subset that best-first search finds."""

    def run(X, y):
        # In a process of its own, as LAPACK can overflow the stack that a JVM leaves it.
        with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
            return pool.submit(_in_jvm, evaluator, X, y).result()

    return run


def _in_jvm(evaluator, X, y):
    jar = Path(os.environ.get("WEKA_JAR", "/usr/share/java/weka.jar"))
    try:
        import jpype
    except ImportError:
        jpype = None
    if not (jpype and jar.exists()):
        raise Absent("apt install weka; pip install jpype1")
    if not jpype.isJVMStarted():
        jpype.startJVM("-Xmx8g", classpath=[str(jar)])
    core, selection = jpype.JPackage("weka").core, jpype.JPackage("weka").attributeSelection
    classes, y = np.unique(y, return_inverse=True)
    labels, attributes = core.FastVector(), core.FastVector()
    for label in classes:
        labels.addElement(str(label))
    for column in range(X.shape[1]):
        attributes.addElement(core.Attribute(f"x{column}"))
    attributes.addElement(core.Attribute("class", labels))
    data = core.Instances("input", attributes, len(y))
    data.setClassIndex(X.shape[1])
    for row in np.c_[dense(X), y].astype(float):
        data.add(core.Instance(1.0, jpype.JArray(jpype.JDouble)(row)))

    times = []
    while sum(times) < (20 if len(times) < 2 else 3):
        start, judge = time.perf_counter(), getattr(selection, evaluator)()
        judge.buildEvaluator(data)
        if evaluator == "InfoGainAttributeEval":
            answer = [judge.evaluateAttribute(column) for column in range(X.shape[1])]
        else:
            answer = judge.postProcess(selection.BestFirst().search(judge, data))
        times.append(time.perf_counter() - start)
    # The first call includes compilation, so it counts only if it was too slow to repeat.
    return Measured(np.array(answer), np.median(times[1:] or times))
