"""How many threads a call into the core may use."""

import os
from functools import cache

import threadpoolctl

from featsel._featsel import __version__


class _Controller(threadpoolctl.LibController):
    """Lets `threadpool_limits` reach the core as it reaches BLAS and OpenMP."""

    user_api = internal_api = "featsel"
    filename_prefixes = ("_featsel",)
    limit: int | None = None

    def get_num_threads(self) -> int:
        return _Controller.limit or _default_threads()

    def set_num_threads(self, num_threads: int) -> None:
        # threadpoolctl ends a limit by setting the count that it found.
        _Controller.limit = None if num_threads == _default_threads() else num_threads

    def get_version(self) -> str:
        return __version__


threadpoolctl.register(_Controller)


@cache
def _cores() -> int:
    import joblib

    return joblib.cpu_count()


def _default_threads() -> int:
    limit = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()
    return min(_cores(), int(limit) or _cores()) if limit.isdecimal() else _cores()


def thread_count(n_jobs: int | None) -> int:
    if n_jobs is not None and n_jobs > 0:
        return int(n_jobs)
    available = min(_Controller.limit or _default_threads(), _cores())
    return max(1, available + 1 + int(n_jobs or -1))
