"""Times featsel beside its peers, and prints a Markdown table.

`python benches/compare` runs every row. Arguments are regular expressions that must all match
"job input peer", as in `python benches/compare Relief 'gisette|dorothea'`.
"""

import math
import re
import sys
from functools import lru_cache, partial

from inputs import INPUTS
from jobs import JOBS
from measure import measure
from peers import Absent


@lru_cache(maxsize=1)
def load(name):
    return INPUTS[name]()


def row(job):
    X, y = load(job.input)
    ours = measure(partial(job.ours, X, y))
    start = (
        f"| {job.name} | {job.input} | {ours.seconds:.3g} | {ours.megabytes:.0f} | {job.peer_name}"
    )
    try:
        peer = measure(partial(job.peer, X, y))
    except Absent as how:
        return f"{start}: absent ({how}) | | | | |"
    memory = "" if math.isnan(peer.megabytes) else f"{peer.megabytes:.0f}"
    agreement = job.agreement(ours.answer, peer.answer, X)
    return (
        f"{start} | {peer.seconds:.3g} | {memory} | {agreement:.0%} "
        f"| {peer.seconds / ours.seconds:.1f}x |"
    )


print("| Job | Input | Seconds | Extra MB | Peer | Its seconds | Its MB | Agreement | Ratio |")
print("|---|---|--:|--:|---|--:|--:|--:|--:|")
for job in JOBS:
    if all(re.search(word, f"{job.name} {job.input} {job.peer_name}") for word in sys.argv[1:]):
        print(row(job), flush=True)
