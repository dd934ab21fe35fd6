"""Tables 2 to 5 of Guyon et al. (2006).

The paper's figures are test errors after training on train and valid. The test labels are not
public, so we train on `train` and score `valid`. GISETTE's training split is not at hand, so its
validation split is cross-validated, and the pixel chains run on the 4s and 9s of an MNIST sample.
"""

import time
from typing import NamedTuple

import numpy as np
from sklearn.base import clone
from sklearn.model_selection import StratifiedKFold

from common import beside, challenge, options, table
from featsel import S2N, TP, Chain, Probe, Relief, chain
from featsel.metrics import ber, ber_error, fraction_selected, probe_fdr, probe_fraction, z_ber
from featsel.models import Bias, KernelSVC, NaiveBayes
from featsel.preprocessing import Convolve, Normalize, Standardize, exp_kernel, gauss_kernel


def relief(k=None):
    return Relief(k, scale=False, textbook=True)


def naive_with_bias():
    return Bias(NaiveBayes(), cv=None)


MNIST = "other/mnist_5k.csv.gz"
# The chain of each data set and table, and the paper's test BER in percent.
CHAINS = {
    ("arcene", 2): (chain(Standardize(), S2N(1100), Normalize(), KernelSVC(1, 3, 0, 0.1)), 14.70),
    ("arcene", 4): (chain(relief(1400), Normalize(), KernelSVC(2, 3, 0, 0.1)), 10.48),
    ("dexter", 2): (chain(S2N(300), Normalize(), KernelSVC(1, 1, 0, 0.5)), 5.00),
    ("dexter", 4): (chain(S2N(4500), Normalize(), KernelSVC(1, 1, 0, 0.5)), 3.25),
    ("dorothea", 2): (chain(TP(1000), naive_with_bias()), 12.37),
    ("dorothea", 4): (chain(TP(15000), Normalize(), relief(700), naive_with_bias()), 9.3),
    ("gisette", 2): (chain(Normalize(), S2N(1000), KernelSVC(1, 3, 0, 1)), 1.80),
    ("gisette", 4): (chain(S2N(1000), Normalize(), KernelSVC(1, 3, 0, 1)), 1.11),
    ("pixels", 2): (chain(Convolve(exp_kernel(9)), Normalize(), KernelSVC(1, 4, 0, 0.1)), 1.06),
    ("pixels", 4): (chain(Convolve(gauss_kernel(5)), Normalize(), KernelSVC(1, 4, 0, 0.1)), 0.78),
    ("madelon", 2): (
        chain(Probe(relief(), n_probes=2000, pvalue=0), Standardize(), KernelSVC(1, 0, 1, 1)),
        7.33,
    ),
    ("madelon", 4): (chain(relief(20), Standardize(), KernelSVC(1, 0, 0.3, 0.3)), 6.22),
}
# The paper's BER without selection, -Z, and the shares of columns kept, of probes, and the FDR.
TABLE_5 = {
    ("arcene", 4): (11.86, 1.09, 0.14, 0.04, 0.14),
    ("dexter", 4): (4.10, 1.75, 0.23, 0.55, 1.1),
    ("dexter", 2): (4.10, 0.31, 0.02, 0.08, 0.15),
    ("dorothea", 4): (30.94, 5.82, 0.01, 0.03, 0.05),
    ("gisette", 4): (1.80, 3.49, 0.20, 0, 0),
    ("madelon", 4): (48.72, 35.53, 0.04, 0, 0),
}


class Outcome(NamedTuple):
    truth: np.ndarray
    outputs: np.ndarray
    support: np.ndarray
    seconds: float

    @property
    def error(self):
        return ber(self.truth, self.outputs)


def splits_of(name, folder):
    if name == "pixels":
        digits = np.loadtxt(folder / MNIST, delimiter=",")
        digits = digits[np.isin(digits[:, -1], [4, 9])]
        X, y = digits[:, :-1], np.where(digits[:, -1] == 4, 1, -1)
    elif (data := challenge(name, folder)).X_train is None:
        X, y = data.X_valid, data.y_valid
    else:
        return [(data.X_train, data.y_train, data.X_valid, data.y_valid)]
    folds = StratifiedKFold(10, shuffle=True, random_state=0).split(X, y)
    return [(X[train], y[train], X[test], y[test]) for train, test in folds]


def run(model, splits):
    model, outputs, start = clone(model), [], time.perf_counter()
    for X, y, X_test, _ in splits:
        outputs.append(model.fit(X, y).decision_function(X_test))
    seconds, truth = time.perf_counter() - start, np.concatenate([split[3] for split in splits])
    return Outcome(truth, np.concatenate(outputs), model.get_support(), seconds / len(splits))


def main(arguments=None):
    folder = options(__doc__, arguments).data
    names = [name for name, _ in CHAINS if name != "pixels" or (folder / MNIST).exists()]
    data = {name: splits_of(name, folder) for name in dict.fromkeys(names)}
    found = {key: run(model, data[key[0]]) for key, (model, _) in CHAINS.items() if key[0] in data}

    def chain_row(key):
        (model, published), own = CHAINS[key], found[key]
        steps = ", ".join(f"`{type(step).__name__}`" for _, step in model.steps)
        steps = steps.replace("`Bias`", "`NaiveBayes`, `Bias`")
        error = f"{100 * own.error:.2f} ± {100 * ber_error(own.truth, own.outputs):.1f}"
        return (
            *key,
            steps,
            f"{own.support.sum():,}",
            error,
            f"{published:.2f}",
            f"{own.seconds:.2f}",
        )

    def selection_row(key):
        (name, _), own, (error, z, kept, share, fdr) = key, found[key], TABLE_5[key]
        plain = Chain(
            [step for step in CHAINS[key][0].steps if not hasattr(step[1], "get_support")]
        )
        reference, rates = run(plain, data[name]).error, (None, None)
        if name == "madelon":
            # Its 20 relevant columns are those that are correlated with another.
            probes = (abs(np.corrcoef(data[name][0][0].T)) > 0.5).sum(axis=0) == 1
            rates = probe_fraction(own.support, probes), probe_fdr(own.support, probes)
        ours = (
            100 * reference,
            -z_ber(own.error, reference, own.truth),
            fraction_selected(own.support),
            *rates,
        )
        return *key, *(
            beside(*pair, 2) for pair in zip(ours, [error, z, kept, share, fdr], strict=True)
        )

    header = ["Data", "Table", "Chain", "Columns", "BER %", "Paper, test BER %", "Seconds"]
    table("Tables 2 to 4: the chains.", header, map(chain_row, found))
    header = [
        "Data",
        "Table",
        "BER % with all columns",
        "-Z",
        "Share kept",
        "Share of probes",
        "FDR",
    ]
    table(
        "Table 5: what selection gains. Only MADELON's probes are known.",
        header,
        map(selection_row, TABLE_5),
    )


if __name__ == "__main__":
    main()
