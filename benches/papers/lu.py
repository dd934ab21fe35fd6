"""Lu et al. (2003): noisy XOR, and the leukemia data of Golub et al. (1999).

Their ovarian data is not public. The poster's tables are pictures that we do not have, so the
figures in brackets are those that its text gives.
"""

import numpy as np
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression

from common import options, table
from featsel import LSSVMRFE, MIFSU, EvidenceSearch, StepwiseLogistic
from featsel.datasets import make_noisy_xor
from featsel.models import LSSVM, BayesianMLP

QUADRATIC = {"kernel": "poly", "degree": 2}
TRIALS = 30
# Each selector, and what the poster says of it.
ON_XOR = {
    "All columns": (None, ""),
    "`MIFSU`": (MIFSU(2), " (fails)"),
    "`StepwiseLogistic`": (StepwiseLogistic(2, p_enter=0.05), " (fails)"),
    "`EvidenceSearch`, forward": (EvidenceSearch(2, **QUADRATIC), " (fails)"),
    "`EvidenceSearch`, backward": (
        EvidenceSearch(2, direction="backward", **QUADRATIC),
        " (always)",
    ),
    "`LSSVMRFE`": (LSSVMRFE(2, step=1, **QUADRATIC), " (25)"),
}
ON_LEUKEMIA = {
    "`MIFSU`": MIFSU(),
    "`StepwiseLogistic`": StepwiseLogistic(p_enter=0.05),
    "`EvidenceSearch`, forward": EvidenceSearch(),
    "`LSSVMRFE`": LSSVMRFE(),
}
SIZES = [1, 2, 4, 8, 20, 50]


def accuracy(model, columns, train, test):
    if not len(columns):
        return 100 * np.mean(test[1] == np.bincount(train[1]).argmax())
    return 100 * clone(model).fit(train[0][:, columns], train[1]).score(
        test[0][:, columns], test[1]
    )


def xor_row(name):
    (selector, published), found, scores = ON_XOR[name], 0, []
    models = LogisticRegression(), BayesianMLP(2, random_state=0), LSSVM(**QUADRATIC)
    for trial in range(TRIALS):
        X, y, relevant = make_noisy_xor(150, random_state=trial)
        train, test, columns = (X[:50], y[:50]), (X[50:], y[50:]), np.arange(16)
        if selector is not None:
            columns = selector.fit(*train).get_support(indices=True)
        found += np.array_equal(columns, relevant)
        scores.append([accuracy(model, columns, train, test) for model in models])
    return name, f"{found}{published}", *(f"{value:.1f}" for value in np.mean(scores, axis=0))


def leukemia(folder, split):
    rows = np.loadtxt(
        folder / "other" / "golub" / f"golub_{split}.csv.gz", str, delimiter=",", skiprows=1
    )
    return rows[:, :-1].astype(float), 1 * (rows[:, -1] == "AML")


def main(arguments=None):
    folder = options(__doc__, arguments).data
    header = [
        "Selector",
        f"Finds the pair, of {TRIALS}",
        "Logistic",
        "`BayesianMLP`",
        "Quadratic `LSSVM`",
    ]
    table("Noisy XOR: test accuracy % on two columns.", header, map(xor_row, ON_XOR))

    if not (folder / "other" / "golub").exists():
        raise SystemExit("The leukemia table needs other/golub; docs/papers.md describes it.")
    train, test = leukemia(folder, "train"), leukemia(folder, "test")

    def leukemia_row(name):
        selector, model = ON_LEUKEMIA[name].set_params(k=max(SIZES)).fit(*train), LSSVM()
        choices = [selector.set_params(k=k).get_support(indices=True) for k in SIZES]
        return (
            name,
            *(
                f"{accuracy(model, columns, train, test):.1f}" if len(columns) == k else ""
                for k, columns in zip(SIZES, choices, strict=True)
            ),
            f"{accuracy(model, choices[-1], train, test):.1f} with {len(choices[-1])}",
        )

    title = "Leukemia: test accuracy % of a linear `LSSVM`, by the number of genes."
    table(
        title,
        ["Selector", *map(str, SIZES), "Its own size, up to 50"],
        map(leukemia_row, ON_LEUKEMIA),
    )


if __name__ == "__main__":
    main()
