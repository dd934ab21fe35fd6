"""`Probe`'s false discovery rate and power at `fdr=0.1`, on the tests' simulations."""

import sys
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from featsel import MIM, MRMR, S2N, ForestImportance, Relief, ReliefF
from test_probe import rates

NOISES = ["independent", "correlated", "sparse"]
RUNS = 400

print("| Selector |", *(f"{noise.capitalize()} |" for noise in NOISES), "\n|---|---|---|---|")
for selector in [S2N(), Relief(), ReliefF(), MIM(), MRMR(), ForestImportance(n_estimators=30)]:
    cells = []
    for noise in NOISES:
        (alone, _), (false, found) = (
            100 * np.mean(list(rates(selector, noise, relevant, RUNS)), axis=0)
            for relevant in (0, 5)
        )
        cells.append(f"{alone:.1f}, {false:.1f}; {found:.0f} |")
    print(f"| `{type(selector).__name__}` |", *cells, flush=True)
