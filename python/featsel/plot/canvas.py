"""What the pictures share."""

from collections.abc import Iterable
from typing import Any

LONGEST_LABEL = 36
CHOSEN, OTHER, MARK = "#1f6fb4", "#b4b9c0", "#c4452c"


def pyplot() -> Any:
    try:
        from matplotlib import pyplot
    except ImportError:
        raise ImportError("plots need matplotlib: pip install matplotlib") from None
    return pyplot


def axes(ax: Any, width: float, height: float) -> Any:
    if ax is not None:
        return ax
    ax = pyplot().subplots(figsize=(width, height), layout="constrained")[1]
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def labels(names: Iterable[Any]) -> list[str]:
    """Users' names as plain text. Long ones lose their middle, unless that makes two alike."""
    texts, half = [" ".join(str(name).split()) for name in names], LONGEST_LABEL // 2
    short = [
        f"{own[:half]}…{own[1 - half :]}" if len(own) > LONGEST_LABEL else own for own in texts
    ]
    return [
        own.replace("$", r"\$") for own in (short if len(set(short)) == len(set(texts)) else texts)
    ]


def style(number: int) -> str:
    """Of one of many lines."""
    return f"C{number % 10}" + ["-", "--", ":"][number // 10 % 3]


def legend(ax: Any, lines: list[Any], texts: list[str], **place: Any) -> None:
    """Beside the Axes, unless a `place` is given."""
    place = place or {"loc": "center left", "bbox_to_anchor": (1, 0.5)}
    # matplotlib hides a label that starts with an underscore.
    ax.legend(lines, [f" {text}" for text in texts], frameon=False, fontsize="small", **place)
