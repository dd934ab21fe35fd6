"""Refusing what cannot fit, and working in batches that do."""

import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path, PurePosixPath

# The file that holds a control group's limit, by the type of its file system.
LIMIT_FILES = {"cgroup": "memory.limit_in_bytes", "cgroup2": "memory.max"}


def memory_limit() -> int:
    """The bytes that this process may have."""
    if sys.platform == "win32":
        return 1 << 40  # Windows grants only what it can back.
    import resource

    cap = resource.getrlimit(resource.RLIMIT_AS)[0]
    return _installed() if cap == resource.RLIM_INFINITY else min(cap, _installed())


@cache
def _installed() -> int:
    """The machine's memory, or less in a container or a cluster's job."""
    return min([os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"), *group_limits()])


def group_limits(process: Path = Path("/proc/self")) -> Iterator[int]:
    """The limits of a Linux process's control groups, and of all the groups above them."""
    with suppress(OSError):
        for folder, name in _group_folders(process):
            with suppress(OSError, ValueError):  # A group without a limit has no file, or "max".
                yield int((folder / name).read_text())


def _group_folders(process: Path) -> Iterator[tuple[Path, str]]:
    groups = {}
    for line in (process / "cgroup").read_text(errors="replace").splitlines():
        _, controllers, path = line.split(":", 2)
        if not controllers or "memory" in controllers.split(","):
            groups["cgroup" if controllers else "cgroup2"] = PurePosixPath(path)
    for line in (process / "mountinfo").read_text(errors="replace").splitlines():
        mount, _, system = line.partition(" - ")
        (root, point), kind = mount.split()[3:5], system.split()[0]
        if kind in groups:
            # A container may have only its own part of the tree mounted.
            group = groups[kind]
            inside = group.relative_to(root) if group.is_relative_to(root) else PurePosixPath()
            for part in inside, *inside.parents:
                yield Path(point, part), LIMIT_FILES[kind]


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
