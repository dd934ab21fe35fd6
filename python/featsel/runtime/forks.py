"""Whether polars can still work in this process. Its threads do not survive a fork."""

import os
import sys
from contextlib import suppress
from pathlib import Path


class _Polars:
    had_threads = lost_threads = False

    @classmethod
    def before_fork(cls) -> None:
        """Linux names a process's threads. Elsewhere polars counts as started once imported."""
        cls.had_threads = "polars" in sys.modules
        if cls.had_threads and sys.platform == "linux":
            with suppress(OSError):
                names = [own.read_bytes() for own in Path("/proc/self/task").glob("*/comm")]
                cls.had_threads = any(name.startswith(b"polars") for name in names)

    @classmethod
    def in_child(cls) -> None:
        cls.lost_threads |= cls.had_threads


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_Polars.before_fork, after_in_child=_Polars.in_child)


def polars_may_hang() -> bool:
    """A child of `multiprocessing` may have been forked before featsel was there to see it."""
    workers = sys.modules.get("multiprocessing")
    return _Polars.lost_threads or bool(workers and workers.parent_process())


def require_polars_threads() -> None:
    if _Polars.lost_threads:
        raise RuntimeError(
            "this process was forked after polars had started, and polars would wait for its "
            "threads for ever; load the table before the fork, or use multiprocessing's 'spawn'"
        )
