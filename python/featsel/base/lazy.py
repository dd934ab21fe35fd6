"""Recognising Dask's collections without importing Dask."""

from functools import wraps
from typing import Any, TypeVar

from featsel.base.types import Table

Class = TypeVar("Class", bound=type[Any])


def is_lazy(X: Table) -> bool:
    return hasattr(X, "__dask_graph__")


def refuse_lazy(X: Table, way_out: str = "call featsel.dask.fit(selector, X, y)") -> None:
    if is_lazy(X):
        raise TypeError(f"X is a Dask collection; {way_out}")


def transforming_lazily(cls: Class) -> Class:
    """Wraps `transform` outside scikit-learn's own wrapper, whose `set_output` would compute X."""
    eager = cls.transform

    @wraps(eager)
    def transform(self: Any, X: Table) -> Table:
        if not is_lazy(X):
            return eager(self, X)
        from featsel.dask import driver

        return driver.transform(self, X)

    cls.transform = transform
    return cls
