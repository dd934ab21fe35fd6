"""Refusing what cannot fit, and working in batches that do."""

import os
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path


@cache
def _installed() -> int:
    """The machine's memory, or its container's."""
    if sys.platform == "win32":
        return 1 << 40  # Windows grants only what it can back.
    sizes = [os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")]
    with suppress(OSError, ValueError):
        sizes.append(int(Path("/sys/fs/cgroup/memory.max").read_text()))
    return min(sizes)


def memory_limit() -> int:
    """In bytes."""
    if sys.platform == "win32":
        return _installed()
    import resource

    cap = resource.getrlimit(resource.RLIMIT_AS)[0]
    return _installed() if cap == resource.RLIM_INFINITY else min(cap, _installed())


def require_memory(numbers: int, owner: str, way_out: str) -> None:
    """Refuses before allocating, as the system may grant what it cannot back."""
    if 8 * numbers > (limit := memory_limit()):
        raise MemoryError(
            f"{owner} would need {numbers / 2**27:,.1f} GiB, and this process may have "
            f"{limit / 2**30:.1f}; {way_out}"
        )


def batches(count: int, each: int, numbers: int = 1 << 20) -> list[slice]:
    """Ranges of `count` items, of `each` numbers apiece, that hold about so many `numbers`."""
    size = 1 + numbers // each
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]
