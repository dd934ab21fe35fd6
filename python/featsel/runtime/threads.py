"""The threads and the progress bar that an estimator hands to the core."""

from numbers import Integral
from typing import Annotated, Any, Self

from featsel.runtime.cores import thread_count
from featsel.runtime.parameters import Rule, estimator, whole

NON_ZERO = Rule("a non-zero int", lambda value: isinstance(value, Integral) and value != 0)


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


@estimator
class Threaded:
    """The parameters of an estimator whose work runs in the core.

    Parameters
    ----------
    n_jobs
        The number of threads. None uses all available cores.
    verbose
        Show a progress bar.
    """

    n_jobs: Annotated[int, NON_ZERO] | None = None
    verbose: bool | Annotated[int, whole(0)] = False

    def _job(self) -> Job:
        return Job(self.n_jobs, type(self).__name__ if self.verbose else None)
