"""The longest that Ctrl-C would have waited, in the first seconds of each estimator's large fit.

A timer signals all the time, and Python runs its handler wherever it would run that of Ctrl-C.
Arguments are regular expressions, for the estimators and then for the inputs.
"""

import re
import signal
import sys
import time
import warnings

from inputs import large, normal
from sweep import estimators

SECONDS = 4
INPUTS = {
    "dense": lambda: normal(4000, 10_000, classes=20),
    "tall": lambda: normal(4_000_000, 9),
    "sparse": large,
}


def longest_wait(model, X, y):
    times = [time.perf_counter()]

    def note(*_):
        times.append(time.perf_counter())
        if times[-1] > times[0] + SECONDS:
            signal.setitimer(signal.ITIMER_REAL, 0)
            raise KeyboardInterrupt

    signal.signal(signal.SIGALRM, note)
    signal.setitimer(signal.ITIMER_REAL, 0.02, 0.02)
    try:
        model.fit(X, y)
    except (KeyboardInterrupt, MemoryError, ValueError):
        pass
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
    return max(b - a for a, b in zip(times, [*times[1:], time.perf_counter()], strict=True))


warnings.simplefilter("ignore")
wanted_names, wanted_inputs = [*sys.argv[1:], "", ""][:2]
for kind, make in INPUTS.items():
    if re.search(wanted_inputs, kind):
        X, y = make()
        for name, model in estimators():
            if re.search(wanted_names, name):
                print(f"{kind:7} {name:22} {longest_wait(model, X, y):.2f} s", flush=True)
