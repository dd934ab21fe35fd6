"""Keeping BLAS to one thread in loops of small calls.

numpy and scipy each bring a BLAS, whose idle threads spin for a while. A loop that goes back and
forth between the two, or between one and the core, can then take eight times as long. And an
eigendecomposition makes its threads meet once a column, so on a busy machine they mostly wait.
"""

import os
import threading
from contextlib import AbstractContextManager, ContextDecorator, nullcontext
from functools import cache
from typing import Any

import scipy.linalg  # noqa: F401  Its BLAS must be loaded before the libraries are listed.
from threadpoolctl import ThreadpoolController

# A call of this many operations lasts long enough to gain from threads.
LARGE_CALL = 2e9


class _Limit(ContextDecorator):
    """It belongs to the process, so the first Python thread sets it and the last one lifts it."""

    def __init__(self) -> None:
        self.lock, self.holders = threading.Lock(), 0
        self.limiter: Any = None

    def __enter__(self) -> None:
        with self.lock:
            self.limiter = self.limiter or _libraries().limit(limits=1)
            self.holders += 1

    def __exit__(self, *_: object) -> None:
        with self.lock:
            self.holders = max(self.holders - 1, 0)
            self.lift_if_free()

    def lift_if_free(self) -> None:
        if self.limiter and not self.holders:
            self.limiter.restore_original_limits()
            self.limiter = None

    def forget_threads(self) -> None:
        """A forked child has none of those that held the limit, or the lock."""
        self.lock, self.holders = threading.Lock(), 0
        self.lift_if_free()


ONE_BLAS_THREAD = _Limit()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=ONE_BLAS_THREAD.forget_threads)


@cache
def _libraries() -> Any:
    return ThreadpoolController().select(user_api="blas")


def blas_threads_for(operations: float) -> AbstractContextManager[None]:
    """For a loop whose largest calls take about so many `operations`."""
    return nullcontext() if operations >= LARGE_CALL else ONE_BLAS_THREAD
