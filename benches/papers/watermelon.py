"""Xie and Stork (2020): 18 selectors on the 14 of their 17 data sets that are at hand.

The published table selected on all rows, test rows included. Both that protocol and the clean
one are run. Without --full there are fewer splits, sizes, trees and rows; with it, it takes days.
"""

import warnings

import numpy as np
from joblib import Parallel, delayed
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import StratifiedShuffleSplit, train_test_split
from sklearn.svm import LinearSVC

import featsel
from common import beside, options, save, table
from featsel import L21, RFS, Watermelon, plot, study
from featsel.datasets import fetch_asu
from featsel.preprocessing import Standardize

# The authors' least bandwidths, and the sets that they took as discrete.
BANDWIDTHS = {
    "TOX_171": 1.2,
    "colon": 0.9,
    "lymphoma": 0.9,
    "GLIOMA": 0.6,
    "nci9": 0.6,
    "PCMAC": 0.6,
}
DISCRETE = {"colon", "lymphoma", "nci9", "PCMAC"}
# Watermelon's published accuracy with the SVM.
SETS = {
    "COIL20": 95.9, "colon": 84.9, "GLIOMA": 78.0, "Isolet": 86.4, "lymphoma": 87.0, "nci9": 76.4,
    "ORL": 90.6, "orlraws10P": 95.8, "PCMAC": 89.5, "TOX_171": 85.3, "USPS": 92.1,
    "warpAR10P": 93.5, "warpPIE10P": 98.9, "Yale": 74.9,
}  # fmt: skip
# The published mean ranks, over all 17 sets.
RANKS = {
    "Watermelon": 1.9, "DISR": 6.2, "ICAP": 7.2, "JMI": 7.4, "FisherScore": 7.6, "FTest": 7.8,
    "TraceRatio": 7.8, "MRMR": 8.0, "CMIM": 8.2, "MIM": 9.1, "ReliefF": 9.1, "Gini": 10.3,
    "RFS": 11.2, "L21, logistic": 11.9, "L21": 12.7, "MIFS": 13.8, "FCBF": 15.1, "CIFE": 16.0,
}  # fmt: skip
# The published accuracy and mean rank.
VARIANTS = {
    "SVM": {"Watermelon-B": (79.4, 7.4), "Watermelon-B-S": (86.3, 2.8), "Watermelon": (87.7, 1.9)},
    "forest": {
        "Watermelon-B": (82.0, 8.8),
        "Watermelon-B-S": (87.3, 3.7),
        "Watermelon": (89.7, 2.7),
    },
}
METHODS = [*RANKS, "Watermelon-B", "Watermelon-B-S"]
PROTOCOLS = {"all rows": True, "clean": False}


def selectors_for(name, full):
    own = {
        "min_bandwidth": BANDWIDTHS.get(name, 0.3),
        "discrete": name in DISCRETE,
        "rule": "performance",
        "textbook": True,
    }
    rounds = {} if full else {"max_iter": 20}
    special = {
        "Watermelon": Watermelon(**own),
        "Watermelon-B": Watermelon(variant="B", **own),
        "Watermelon-B-S": Watermelon(variant="B-S", **own),
        "L21, logistic": L21(loss="logistic", **rounds),
        "L21": L21(**rounds),
        "RFS": RFS(**rounds),
    }
    return {method: special.get(method) or getattr(featsel, method)() for method in METHODS}


def accuracies(name, folder, full):
    """Protocols x classifiers x methods, in percent."""
    data = fetch_asu(name, data_home=folder)
    X, y = Standardize().fit_transform(data.X), data.y
    if len(y) > 500 and not full:
        X, _, y, _ = train_test_split(X, y, train_size=500, stratify=y, random_state=0)
    splits = StratifiedShuffleSplit(
        100 if full else 1 + 300 // len(y), test_size=0.2, random_state=0
    )
    ks = [10, *range(25, 201, 25)] if full else [25, 100, 175]
    models = {
        "SVM": LinearSVC(random_state=0, max_iter=1000 if full else 200),
        "forest": RandomForestClassifier(100 if full else 25, random_state=0),
    }
    given = selectors_for(name, full), models, {name: (X, y)}, ks, splits
    # The solvers warn at their caps.
    with warnings.catch_warnings(action="ignore"):
        runs = [
            study.compare(*given, scoring="accuracy", leaky=leaky) for leaky in PROTOCOLS.values()
        ]
    return [100 * results.means("classifier")[2] for results in runs]


def main(arguments=None):
    given = options(__doc__, arguments)
    found = np.array(
        Parallel(-1)(delayed(accuracies)(name, given.data, given.full) for name in SETS)
    )
    svm = found[:, :, 0, : len(RANKS)]
    tests = [study.friedman(svm[:, at], list(RANKS)) for at in range(len(PROTOCOLS))]

    header = [
        "Method",
        *(f"{what}, {protocol}" for protocol in PROTOCOLS for what in ("Accuracy %", "Rank")),
    ]
    rows = (
        [
            method,
            beside(svm[:, 0, at].mean(), None),
            beside(tests[0].ranks[at], rank),
            beside(svm[:, 1, at].mean(), None),
            beside(tests[1].ranks[at], None),
        ]
        for at, (method, rank) in enumerate(RANKS.items())
    )
    table("With the SVM: means over the data sets (the paper's).", header, rows)

    rows = (
        [
            name,
            beside(own[0, 0], published),
            beside(own[1, 0], None),
            f"{list(RANKS)[own[1].argmax()]}, {own[1].max():.1f}",
        ]
        for (name, published), own in zip(SETS.items(), svm, strict=True)
    )
    table(
        "Watermelon's accuracy % with the SVM (the paper's).",
        ["Data", "All rows", "Clean", "Best, clean"],
        rows,
    )

    def variant_row(at, classifier, method):
        cells, columns = [], [METHODS.index(method), *range(1, len(RANKS))]
        for protocol, published in enumerate([VARIANTS[classifier][method], (None, None)]):
            own = found[:, protocol, at][:, columns]
            cells += map(beside, [own[:, 0].mean(), study.friedman(own).ranks[0]], published)
        return [f"{method}, {classifier}", *cells]

    rows = (
        variant_row(at, name, method)
        for at, name in enumerate(VARIANTS)
        for method in VARIANTS[name]
    )
    table(
        "The parts of Watermelon, each ranked among the 17 other methods (the paper's).",
        header,
        rows,
    )
    for protocol, test in zip(PROTOCOLS, tests, strict=True):
        save(
            lambda test=test: plot.dominance(test),
            f"watermelon-{protocol.replace(' ', '-')}",
            given.pictures,
        )


if __name__ == "__main__":
    main()
