"""Recognising Dask's collections without importing Dask, and taking their columns lazily."""

from functools import partial

import numpy as np

from featsel.problem.containers import take_columns
from featsel.runtime.threads import Job
from featsel.runtime.types import Array, Table


def is_lazy(X: Table) -> bool:
    return hasattr(X, "__dask_graph__")


def refuse_lazy(X: Table, way_out: str = "call featsel.dask.fit(selector, X, y)") -> None:
    if is_lazy(X):
        raise TypeError(f"X is a Dask collection; {way_out}")


def header_of(X: Table) -> Table:
    """An ordinary table with the columns of a Dask collection, and no rows."""
    if not hasattr(X, "columns"):
        return np.empty((0, X.shape[1]))
    from dask.dataframe.utils import make_meta

    return make_meta(X)


def take_lazy_columns(X: Table, columns: Array) -> Table:
    """Works block by block, as Dask's own indexing does not suit scipy's sparse blocks."""
    if hasattr(X, "columns"):
        return X.iloc[:, columns.tolist()]
    import dask.array
    from dask.array.utils import meta_from_array

    ends, meta, parts = np.cumsum(X.chunks[1]), meta_from_array(X), []
    for at, own in enumerate(np.split(columns, columns.searchsorted(ends[:-1]))):
        # With no column at all, the first stripe stays, to give the result its rows.
        if len(own) or (at == 0 and not len(columns)):
            take = partial(_take, own - ends[at] + X.chunks[1][at])
            chunks = X.chunks[0], (len(own),)
            parts.append(X.blocks[:, at].map_blocks(take, chunks=chunks, meta=meta))
    return dask.array.concatenate(parts, 1, allow_unknown_chunksizes=True)


def _take(columns: Array, block: Table) -> Table:
    return take_columns(block, columns, Job(1))
