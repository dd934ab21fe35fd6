"""The threads and the progress bar that an estimator hands to the core."""

import sys
import time
from multiprocessing import parent_process
from numbers import Integral
from threading import current_thread, main_thread
from typing import Annotated, Any, Self

from featsel.runtime.cores import thread_count
from featsel.runtime.parameters import Rule, estimator, whole

NON_ZERO = Rule("a non-zero int", lambda value: isinstance(value, Integral) and value != 0)


# The seconds after which a fit shows its progress unasked.
PATIENCE = 3.0


def _is_watched() -> bool:
    """Whether this is the main thread of a program in a terminal, or of a notebook."""
    if current_thread() is not main_thread() or parent_process():
        return False
    is_notebook = type(sys.stderr).__module__.startswith("ipykernel")
    return is_notebook or (hasattr(sys.stderr, "isatty") and sys.stderr.isatty())


class Job:
    """The threads and the progress bar of one call."""

    def __init__(
        self, n_jobs: int | None = None, label: str | None = None, delay: float = 0
    ) -> None:
        self.threads = thread_count(n_jobs)
        self.progress = None if label is None else self._show
        self._label, self._due = label, time.monotonic() + delay
        # A bar that nobody asked for leaves nothing on the screen.
        self._stays = not delay
        self._bar: Any = None

    @classmethod
    def of(cls, label: str, n_jobs: int | None, verbose: int | None) -> "Job":
        """For an estimator with these parameters."""
        if verbose is None and _is_watched():
            return cls(n_jobs, label, PATIENCE)
        return cls(n_jobs, label if verbose else None)

    def report(self, stage: str, done: int, total: int = 0) -> None:
        """For a loop in Python. Its `total` is 0 if that is not known."""
        if self.progress:
            self.progress(stage, done, total)

    def _show(self, stage: str, done: int, total: int) -> None:
        if time.monotonic() < self._due:
            return
        from tqdm.auto import tqdm

        title = f"{self._label}: {stage}"
        if self._bar is None or self._bar.desc != title or done < self._bar.n:
            self.__exit__()
            layout = "{l_bar}{bar}| {elapsed}<{remaining}" if total else None
            self._bar = tqdm(
                desc=title, total=total or None, bar_format=layout, initial=done, leave=self._stays
            )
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
        Show a progress bar. None shows it after three seconds, in a terminal or a notebook.
    """

    n_jobs: Annotated[int, NON_ZERO] | None = None
    verbose: bool | Annotated[int, whole(0)] | None = None

    def _job(self) -> Job:
        return Job.of(type(self).__name__, self.n_jobs, self.verbose)
