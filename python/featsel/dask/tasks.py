"""Dask's delayed tasks, in the few forms that a distributed fit uses."""

from collections.abc import Callable, Sequence
from typing import Any

import dask
from dask.delayed import Delayed

FAN_IN = 4


def task(function: Callable[..., Any], *arguments: Any) -> Delayed:
    return dask.delayed(function)(*arguments)


def literal(value: Any) -> Delayed:
    """A value that Dask does not search for tasks."""
    return dask.delayed(value, traverse=False)


def shared(value: Any) -> Delayed:
    """A value that many tasks read. It enters the graph once, so a lost worker cannot lose it."""
    return persisted([literal(value)])[0]


def persisted(tasks: Sequence[Delayed]) -> list[Delayed]:
    return list(dask.persist(*tasks))


def computed(tasks: Sequence[Any]) -> list[Any]:
    return list(dask.compute(*tasks))


def tree(join: Callable[..., Any], parts: Sequence[Delayed]) -> Delayed:
    """Joins neighbours in a shape that depends only on their number, so that sums repeat."""
    while len(parts) > 1:
        parts = [task(join, *parts[at : at + FAN_IN]) for at in range(0, len(parts), FAN_IN)]
    return parts[0]
