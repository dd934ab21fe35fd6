"""The overhead of `partial_fit` and of Dask against one local fit, on the same two cores."""

import time

import dask.array as da
import numpy as np
from distributed import Client, LocalCluster, wait
from sklearn.base import clone

import featsel.dask
from featsel import MRMR, S2N, GramSchmidt

SHAPES = {"tall": ((400_000, 250), (25_000, -1)), "wide": ((2000, 50_000), (-1, 3125))}


def seconds(call, *arguments):
    start = time.perf_counter()
    call(*arguments)
    return time.perf_counter() - start


def in_batches(selector, X, y):
    for rows in np.array_split(np.arange(len(y)), 16):
        selector.partial_fit(X[rows[0] : rows[-1] + 1], y[rows])


def main():
    print("| Selector | Data | Way | Seconds | Local fit | Times as long |")
    print("|---|---|---|--:|--:|--:|")
    for name, (shape, chunks) in SHAPES.items():
        lazy = da.random.default_rng(0).normal(size=shape, chunks=chunks).persist()
        wait(lazy)
        X = lazy.compute()
        y = X[:, :20].sum(axis=1) > 0
        runs = [(S2N(20), "16 batches", in_batches, X)]
        runs += [
            (cls(20), "Dask, 16 blocks", featsel.dask.fit, lazy) for cls in (S2N, MRMR, GramSchmidt)
        ]
        for selector, way, fit, data in runs:
            local = min(seconds(clone(selector).fit, X, y) for _ in range(2))
            # The first call of a worker imports the package.
            own = min(
                seconds(fit, clone(selector), data, y) for _ in range(1 + isinstance(selector, S2N))
            )
            cells = f"`{type(selector).__name__}`", name, way, f"{own:.2f}", f"{local:.2f}"
            print("|", " | ".join(cells), f"| {own / local:.0f} |", flush=True)


if __name__ == "__main__":
    options = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(2, **options) as cluster, Client(cluster):
        main()
