"""How many threads a call into the core may use, and where its progress goes."""

import os
from functools import cache
from numbers import Integral
from typing import Any, Self

import joblib
import threadpoolctl

from featsel._featsel import __version__
from featsel.base.estimator import FLAG, Rule, estimator, optional, parameter, whole

N_JOBS = optional(Rule("a non-zero int", lambda value: isinstance(value, Integral) and value != 0))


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
_cores = cache(joblib.cpu_count)


def _default_threads() -> int:
    limit = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()
    return min(_cores(), int(limit) or _cores()) if limit.isdecimal() else _cores()


def thread_count(n_jobs: int | None) -> int:
    if n_jobs is not None and n_jobs > 0:
        return int(n_jobs)
    available = min(_Controller.limit or _default_threads(), _cores())
    return max(1, available + 1 + int(n_jobs or -1))


class Job:
    """The threads and the progress bar of one call."""

    def __init__(self, n_jobs: int | None = None, label: str | None = None) -> None:
        self.threads = thread_count(n_jobs)
        self.progress = None if label is None else self._show
        self._label = label
        self._bar: Any = None

    def report(self, stage: str, done: int, total: int = 0) -> None:
        """For a loop in Python. Its `total` is 0 if that is not known."""
        if self.progress:
            self.progress(stage, done, total)

    def _show(self, stage: str, done: int, total: int) -> None:
        from tqdm.auto import tqdm

        title = f"{self._label}: {stage}"
        if self._bar is None or self._bar.desc != title or done < self._bar.n:
            self.__exit__()
            layout = "{l_bar}{bar}| {elapsed}<{remaining}" if total else None
            self._bar = tqdm(desc=title, total=total or None, bar_format=layout)
        self._bar.update(done - self._bar.n)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar is not None:
            self._bar.close()


@estimator()
class Threaded:
    """The parameters of an estimator whose work runs in the core."""

    n_jobs: int | None = parameter(
        N_JOBS,
        "Threads. None uses the available cores, within OMP_NUM_THREADS and threadpoolctl's limit.",
        default=None,
    )
    verbose: bool = parameter(FLAG.otherwise(whole(0)), "Show a progress bar.", default=False)

    def _job(self) -> Job:
        return Job(self.n_jobs, type(self).__name__ if self.verbose else None)
