"""Morán-Fernández et al.: does selection make the choice of a classifier matter less?

scikit-learn's entropy tree stands in for C4.5: it has neither the gain ratio nor its pruning.
The authors' random draws are not available. --full averages five draws in place of one.
"""

import warnings

import numpy as np
from joblib import parallel_config
from sklearn.ensemble import RandomForestClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from common import beside, options, save, table
from featsel import (
    CFS,
    INTERACT,
    Consistency,
    FTest,
    InfoGain,
    ReliefF,
    chain,
    datasets,
    plot,
    study,
)
from featsel.preprocessing import RangeScale

CLASSIFIERS = {
    "Entropy tree": DecisionTreeClassifier(criterion="entropy", min_samples_leaf=2, random_state=0),
    "Naive Bayes": GaussianNB(var_smoothing=0.03),
    "3-NN": KNeighborsClassifier(3),
    "SVM": SVC(kernel="linear"),
    "Forest": RandomForestClassifier(criterion="entropy", max_features="log2", random_state=0),
}
METHODS = ["CFS", "INT", "CONS", "IG-1", "IG-2", "IG-3", "Rf-1", "Rf-2", "Rf-3", "All", "Relevant"]
PUBLISHED = [
    [39.95, 38.87, 40.53, 48.68, 38.95, 39.30, 48.80, 45.00, 40.44, 38.64, None],
    [37.12, 35.50, 38.63, 51.43, 50.26, 39.05, 44.65, 43.72, 38.27, 52.67, None],
    [41.84, 41.27, 43.83, 53.11, 44.59, 39.21, 47.64, 51.80, 42.34, 47.30, None],
    [41.20, 39.20, 40.24, 49.67, 47.63, 39.25, 43.76, 44.58, 42.38, 51.77, None],
    [37.89, 37.47, 39.80, 47.18, 39.65, 35.38, 41.81, 44.58, 39.53, 44.61, None],
]
NONLINEAR, LINEAR_CLASSIFIERS = ["XOR-100", "Parity3+3", "Madelon"], [1, 3]


def problems(seed):
    return {
        "CorrAL-100": datasets.make_corral(random_state=seed),
        "XOR-100": datasets.make_xor(random_state=seed),
        "Parity3+3": datasets.make_parity(random_state=seed),
        "Led-25": datasets.make_led(random_state=seed),
        "Led-100": datasets.make_led(n_features=99, random_state=seed),
        "Monk3": datasets.make_monk3(random_state=seed),
        **{f"SD{number}": datasets.make_sd(number, random_state=seed) for number in (1, 2, 3)},
        "Madelon": datasets.make_madelon(random_state=seed),
    }


def errors_on(name, problem):
    """Classifiers x methods, in percent."""
    (X, y, relevant), is_sd = problem, name.startswith("SD")
    relevant = relevant[::10] if is_sd else relevant[:5] if name == "Madelon" else relevant
    nominal = {"categorical": range(X.shape[1])} if X.dtype.kind == "i" else {}
    models = {label: chain(RangeScale(), model) for label, model in CLASSIFIERS.items()}

    def run(selectors, ks=None):
        return study.compare(selectors, models, {name: (X, y)}, ks, scoring="accuracy")

    paper = {"textbook": True, **nominal}
    subsets = {"CFS": CFS(**paper), "INT": INTERACT(**paper), "CONS": Consistency(**paper)}
    baselines = {"All": None, "Relevant": FTest(0, keep=relevant)}
    ks = [0.05, 0.1, "log2"] if is_sd else [0.1, 0.2, "log2"]
    parts = [
        run(subsets).means("classifier")[2],
        *(
            run([ranker], ks).means("classifier", "k")[2]
            for ranker in (InfoGain(**paper), ReliefF(rescore=False, **nominal))
        ),
        run(baselines).means("classifier")[2],
    ]
    return 100 * (1 - np.hstack(parts))


def main(arguments=None):
    given = options(__doc__, arguments)
    draws, names = [problems(seed) for seed in range(5 if given.full else 1)], list(problems(0))
    # Naive Bayes warns of columns that are constant.
    with parallel_config(n_jobs=-1), warnings.catch_warnings(action="ignore"):
        errors = np.mean([[errors_on(*item) for item in draw.items()] for draw in draws], axis=0)
    rows = zip(CLASSIFIERS, errors.mean(axis=0), PUBLISHED, strict=True)
    rows = ([name, *map(beside, ours, published)] for name, ours, published in rows)
    table(
        "Table 2: the mean error % over the ten sets (the paper's).", ["Classifier", *METHODS], rows
    )

    spreads = errors.std(axis=1, ddof=1)
    rows = (
        [name, *(f"{value:.1f}" for value in row)] for name, row in zip(names, spreads, strict=True)
    )
    table("The standard deviation of the five classifiers' errors.", ["Data", *METHODS], rows)

    fair = errors.copy()
    fair[np.ix_(np.flatnonzero(np.isin(names, NONLINEAR)), LINEAR_CLASSIFIERS)] = np.nan
    tests = {
        "1(a)": (spreads[:, -2:], METHODS[-2:]),
        "1(b)": (np.nanstd(fair, axis=1, ddof=1)[:, -2:], METHODS[-2:]),
        "2": (spreads[:, :-1], METHODS[:-1]),
    }
    tests = {figure: study.friedman(*own, greater_is_better=False) for figure, own in tests.items()}
    rows = (
        [
            figure,
            f"{test.ranks[test.names.index('All')]:.1f}",
            f"{test.names[test.ranks.argmin()]}, {test.ranks.min():.1f}",
            f"{test.critical_difference(0.1):.2f}",
            f"{test.f_pvalue:.3f}",
        ]
        for figure, test in tests.items()
    )
    header = ["Figure", "Mean rank of All", "Best", "Critical difference", "p"]
    table(
        "Friedman's test on those spreads, in Iman and Davenport's form, at alpha = 0.1.",
        header,
        rows,
    )
    save(lambda: plot.critical_difference(tests["2"], alpha=0.1), "moran-fernandez", given.pictures)


if __name__ == "__main__":
    main()
