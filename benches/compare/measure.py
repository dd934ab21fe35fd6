"""Time and peak memory of one call."""

import ctypes
import gc
import re
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass
class Measured:
    """A peer that runs in another program returns one of these, with its own timing."""

    answer: Any
    seconds: float
    megabytes: float = float("nan")


def _status(field):
    return int(re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1024


def _first_call(call):
    """With the growth of the resident set, which Linux alone can reset and report."""
    gc.collect()
    if sys.platform == "linux":
        ctypes.CDLL(None).malloc_trim(0)
        Path("/proc/self/clear_refs").write_text("5")
        before = _status("VmRSS")
    start = time.perf_counter()
    answer = call()
    seconds = time.perf_counter() - start
    if isinstance(answer, Measured):
        return answer, False
    growth = _status("VmHWM") - before if sys.platform == "linux" else float("nan")
    return Measured(answer, seconds, growth), True


def measure(call, budget=1.0, rest=0.2):
    """The median time of the calls that follow a first one and fit in `budget` seconds.

    A first call that takes five times as long stands alone.
    """
    time.sleep(rest)  # Idle BLAS threads spin for a while.
    result, repeatable = _first_call(call)
    times = []
    while repeatable and result.seconds < 5 * budget and sum(times) < budget and len(times) < 2000:
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    if times:
        result.seconds = sorted(times)[len(times) // 2]
    return result
