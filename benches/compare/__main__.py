"""Times featsel beside its peers, and prints a Markdown table.

`python benches/compare` runs every row. Arguments are regular expressions that must all match
"job input peer", as in `python benches/compare Relief 'gisette|dorothea'`.
"""

import math
import re
import sys
from functools import lru_cache, partial

import numpy as np

from inputs import INPUTS
from jobs import JOBS
from measure import measure
from peers import Absent


@lru_cache(maxsize=1)
def load(name):
    return INPUTS[name]()


def memory(measured):
    return "" if math.isnan(measured.megabytes) else f"{measured.megabytes:.0f}"


def row(job):
    X, y = load(job.input)
    ours = measure(partial(job.ours, X, y))
    start = f"| {job.name} | {job.input} | {ours.seconds:.3g} | {memory(ours)} | {job.peer_name}"
    try:
        peer = measure(partial(job.peer, X, y))
    except Absent as how:
        return f"{start}: absent ({how}) | | | | |"
    agreement, ratio = job.agreement(ours.answer, peer.answer, X), peer.seconds / ours.seconds
    return (
        f"{start} | {peer.seconds:.3g} | {memory(peer)} | {agreement:.0%} "
        f"| {ratio:.{1 + (ratio < 1)}f}x |"
    )


def machine():
    """The two limits that most rows are held against."""
    values, square = np.ones((4096, 8192)), np.ones((2000, 2000))
    read = values.nbytes / measure(lambda: values @ values[0]).seconds
    flops = 2 * len(square) ** 3 / measure(lambda: square @ square).seconds
    return f"BLAS reads {read / 1e9:.0f} GB/s, and multiplies at {flops / 1e9:.0f} GFLOP/s.\n"


print(machine())
print("| Job | Input | Seconds | Extra MB | Peer | Its seconds | Its MB | Agreement | Ratio |")
print("|---|---|--:|--:|---|--:|--:|--:|--:|")
for job in JOBS:
    if all(re.search(word, f"{job.name} {job.input} {job.peer_name}") for word in sys.argv[1:]):
        print(row(job), flush=True)
