"""The chains of Tables 2 and 4 of Guyon et al. (2006), trained on `train` and scored on `valid`.

Run as `python benches/papers/clop.py [FOLDER]`, where FOLDER holds a folder for each data set.
The paper's figures are test errors after training on train and valid. The test labels are not
public, so ours are a different measure and stand beside them only for scale.
"""

import os
import sys
import time
from pathlib import Path

from featsel import S2N, TP, Probe, Relief, chain
from featsel.datasets import load_nips2003
from featsel.metrics import auc, ber, ber_error
from featsel.models import Bias, KernelSVC, NaiveBayes
from featsel.preprocessing import Normalize, Standardize

SHARED = Path(os.environ.get("FEATSEL_SHARED", Path(__file__).parents[3] / "shared"))


def relief(k):
    return Relief(k, scale=False)


def naive_with_bias():
    return Bias(NaiveBayes(), cv=None)


# The chain of each data set and table, and the paper's test BER in percent.
CHAINS = {
    ("arcene", 2): (chain(Standardize(), S2N(1100), Normalize(), KernelSVC(1, 3, 0, 0.1)), 14.70),
    ("arcene", 4): (chain(relief(1400), Normalize(), KernelSVC(2, 3, 0, 0.1)), 10.48),
    ("dexter", 2): (chain(S2N(300), Normalize(), KernelSVC(1, 1, 0, 0.5)), 5.00),
    ("dexter", 4): (chain(S2N(4500), Normalize(), KernelSVC(1, 1, 0, 0.5)), 3.25),
    ("dorothea", 2): (chain(TP(1000), naive_with_bias()), 12.37),
    ("dorothea", 4): (chain(TP(15000), Normalize(), relief(700), naive_with_bias()), 9.3),
    ("madelon", 2): (
        chain(Probe(relief(None), pvalue=0), Standardize(), KernelSVC(1, 0, 1, 1)),
        7.33,
    ),
    ("madelon", 4): (chain(relief(20), Standardize(), KernelSVC(1, 0, 0.3, 0.3)), 6.22),
}


def main(folder=SHARED / "data" / "nips2003"):
    print("data      table  valid BER %     AUC  features  seconds  paper (test)  chain")
    for (name, table), (model, published) in CHAINS.items():
        data = load_nips2003(name, folder)
        start = time.perf_counter()
        outputs = model.fit(data.X_train, data.y_train).decision_function(data.X_valid)
        seconds = time.perf_counter() - start
        error, bar = (100 * measure(data.y_valid, outputs) for measure in (ber, ber_error))
        print(
            f"{name:9} {table:5}  {error:5.2f} ± {bar:3.1f}  {auc(data.y_valid, outputs):6.4f}  "
            f"{model.get_support().sum():8}  {seconds:7.3f}  {published:12.2f}  "
            + ", ".join(type(step).__name__ for _, step in model.steps)
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
