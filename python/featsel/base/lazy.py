"""Recognising Dask's collections without importing Dask."""

from featsel.base.types import Table


def is_lazy(X: Table) -> bool:
    return hasattr(X, "__dask_graph__")
