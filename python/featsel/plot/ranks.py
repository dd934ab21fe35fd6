"""Diagrams of methods' mean ranks. Both take what `study.friedman` takes, or its outcome."""

from typing import Any

import numpy as np

from featsel.plot.canvas import CHOSEN, MARK, OTHER, axes, labels, legend
from featsel.runtime.types import Array
from featsel.study import Friedman, friedman

LEVELS = {0.01: "-", 0.05: "--", 0.1: ":"}


def _sorted(scores: Any) -> tuple[Friedman, list[str], Array]:
    test = scores if isinstance(scores, Friedman) else friedman(scores)
    order = np.argsort(test.ranks, kind="stable")
    return test, labels(test.names[at] for at in order), test.ranks[order]


def critical_difference(scores: Any, *, alpha: float = 0.05, ax: Any = None) -> Any:
    """Demšar's (2006) diagram. A bar joins methods that Nemenyi's test cannot tell apart.

    If Friedman's test, in Iman and Davenport's form, finds no difference, one bar joins all.
    """
    test, names, ranks = _sorted(scores)
    count, gap = len(ranks), test.critical_difference(alpha)
    ends = ranks.searchsorted(ranks + (gap if test.f_pvalue <= alpha else np.inf)) - 1
    bars = [
        (first, last)
        for first, last in enumerate(ends)
        if last > max(first, ends[first - 1] * (first > 0))
    ]
    top, half = 0.8 + 0.45 * len(bars), (count + 1) // 2
    ax = axes(ax, 6 + 0.13 * max(map(len, names)), 1.1 + 0.22 * (top + half))
    for at, (name, rank) in enumerate(zip(names, ranks, strict=True)):
        left = at < half
        depth, edge = top + (at if left else count - 1 - at), 1 if left else count
        ax.plot([rank, rank, edge], [0, depth, depth], color=OTHER, linewidth=1, clip_on=False)
        text = f"{name} ({rank:.1f}) " if left else f" ({rank:.1f}) {name}"
        ax.text(edge, depth, text, ha="right" if left else "left", va="center", fontsize="small")
    for at, (first, last) in enumerate(bars):
        ax.plot(
            ranks[[first, last]],
            [0.5 + 0.45 * at] * 2,
            "|-",
            color=CHOSEN,
            linewidth=3,
            clip_on=False,
        )
    ax.set(xlim=(1, count), ylim=(top + half - 0.5, 0), yticks=[])
    ax.set_xticks(range(1, count + 1, 1 + count // 25))
    ax.set_xlabel(f"mean rank (critical difference {gap:.2f} at alpha = {alpha:g})")
    ax.xaxis.set(ticks_position="top", label_position="top")
    for side, spine in ax.spines.items():
        spine.set_visible(side == "top")
    return ax


def dominance(scores: Any, *, ax: Any = None) -> Any:
    """The significant-dominance diagram (Brown et al., 2012), with the best method on top.

    An arc leads from a method to the first one that it beats at 90, 95 or 99% confidence. It beats
    all below that too. Arcs that others imply are left out. No arc means "not shown to differ".
    """
    test, names, ranks = _sorted(scores)
    count = len(ranks)
    links: dict[tuple[int, int], float] = {}
    for alpha in (level for level in LEVELS if test.f_pvalue <= level):
        beaten = np.r_[ranks.searchsorted(ranks + test.critical_difference(alpha)), count]
        for first in np.flatnonzero(beaten[:-1] < beaten[1:]).tolist():
            links.setdefault((first, beaten[first]), alpha)
    ax = axes(ax, 4.5 + 0.07 * max(map(len, names)), 1 + 0.28 * count)
    turn, lines = np.linspace(0, np.pi, 60), {}
    for (first, last), alpha in links.items():
        radius = (last - first) / 2
        arc = radius * np.sin(turn), first + radius * (1 - np.cos(turn))
        color = {0.01: MARK, 0.05: CHOSEN, 0.1: "dimgray"}[alpha]
        (lines[alpha],) = ax.plot(*arc, LEVELS[alpha], color=color, linewidth=1.2)
    ax.plot(np.zeros(count), range(count), "o", color="black", ms=4, clip_on=False)
    ax.set_yticks(
        range(count), [f"{name} ({rank:.1f})" for name, rank in zip(names, ranks, strict=True)]
    )
    ax.set(xlim=(0, 0.75 * count), ylim=(count - 0.5, -0.5), xticks=[])
    ax.set_title("Significant dominance, by mean rank" if links else "No method is shown to differ")
    ax.tick_params(length=0, pad=8)
    ax.spines[:].set_visible(False)
    if lines:
        legend(
            ax,
            list(lines.values()),
            [f"{1 - alpha:.0%} confidence" for alpha in lines],
            loc="upper right",
        )
    return ax
