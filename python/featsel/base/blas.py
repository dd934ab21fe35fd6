"""Keeping BLAS to one thread in loops of small calls.

numpy and scipy each bring a BLAS, whose idle threads spin for a while. A loop that goes back and
forth between the two, or between one and the core, can then take eight times as long.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import scipy.linalg  # noqa: F401  Its BLAS must be loaded before the libraries are listed.
from threadpoolctl import ThreadpoolController

# A call of this many operations lasts long enough to gain from threads.
LARGE_CALL = 2e9

# The limit belongs to the process, so the first Python thread sets it and the last one lifts it.
_lock, _holders = threading.Lock(), list[Any]()


@cache
def _libraries() -> Any:
    return ThreadpoolController().select(user_api="blas")


@contextmanager
def blas_threads_for(operations: float) -> Iterator[None]:
    """For a loop whose largest calls take about so many `operations`."""
    if operations >= LARGE_CALL:
        yield
        return
    with _lock:
        _holders.append(_holders[0] if _holders else _libraries().limit(limits=1))
    try:
        yield
    finally:
        with _lock:
            limit = _holders.pop()
            if not _holders:
                limit.restore_original_limits()
