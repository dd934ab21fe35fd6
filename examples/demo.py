"""Finds the few fragments that make a molecule active, in made-up data shaped like DOROTHEA."""

import time

import numpy as np
from scipy import sparse

from featsel import FTest, chain
from featsel.metrics import auc, ber, ber_error
from featsel.models import Bias, NaiveBayes

rng = np.random.default_rng(0)
rows, columns = 1600, 100_000
y = np.where(rng.random(rows) < 0.1, "active", "inactive")
planted = np.sort(rng.choice(columns, 30, replace=False))

noise = sparse.random_array((rows, columns), density=0.009, rng=rng)
molecule, fragment = np.nonzero(
    rng.random((rows, 30)) < np.where(y == "active", 0.2, 0.01)[:, None]
)
places = np.r_[noise.row, molecule], np.r_[noise.col, planted[fragment]]
X = sparse.csr_array((np.ones(len(places[0]), bool), places), shape=(rows, columns))
X_train, y_train, X_test, y_test = X[:800], y[:800], X[800:], y[800:]

start = time.perf_counter()
model = chain(FTest(fdr=0.05), Bias(NaiveBayes())).fit(X_train, y_train)
seconds = time.perf_counter() - start

selected, outputs = model.get_support(indices=True), model.decision_function(X_test)
print(f"Trained on 800 x {columns:,} sparse binary data in {seconds:.2f} s.\n")
print(model[0].report().to_string(rows=10))
print(f"\nSelected: {selected.tolist()}")
print(f"{np.isin(selected, planted).sum()} of them are among the {len(planted)} planted columns.")
print(
    f"On 800 new rows: balanced error {ber(y_test, outputs):.1%} "
    f"± {ber_error(y_test, outputs):.1%}, AUC {auc(y_test, outputs):.3f}"
)
