"""Draws the table of `docs/performance.md`, a dot for each row that has a peer."""

from pathlib import Path

from matplotlib import pyplot

from featsel.plot.canvas import CHOSEN, MARK, OTHER

DOCS = Path(__file__).parents[2] / "docs"
KINDS = {"2x or more": (2, CHOSEN), "1x to 2x": (1, "#d99a1c"), "a loss": (0, MARK)}

jobs = {}
for line in (DOCS / "performance.md").read_text("utf-8").splitlines():
    cells = [cell.strip() for cell in line.split("|")[1:-1]]
    # A peer that starts with "one" does another job, and only gives the scale.
    if len(cells) == 9 and cells[8].endswith("x") and not cells[4].startswith("one "):
        jobs.setdefault(cells[0], []).append(float(cells[8][:-1]))

figure, ax = pyplot.subplots(figsize=(8, 1.4 + 0.24 * len(jobs)), layout="constrained")
dots = [(ratio, place) for place, ratios in enumerate(jobs.values()) for ratio in ratios]
for label, (least, color) in KINDS.items():
    own, dots = [dot for dot in dots if dot[0] >= least], [dot for dot in dots if dot[0] < least]
    ax.scatter([x for x, _ in own], [y for _, y in own], 22, color, label=label, zorder=2)
ax.axvline(1, color="black", linewidth=0.8)
ax.set(xscale="log", ylim=(len(jobs) - 0.3, -0.7), title="A dot for each input and peer")
ax.set_xlabel("the peer's time over featsel's")
ax.set_yticks(range(len(jobs)), jobs)
ax.xaxis.set_major_formatter("{x:,g}x")
ax.grid(color=OTHER, linewidth=0.4)
ax.spines[["top", "right"]].set_visible(False)
ax.legend(loc="lower right")
figure.savefig(DOCS / "pictures" / "performance.png", dpi=110)
