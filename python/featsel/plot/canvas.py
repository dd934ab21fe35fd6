"""What the pictures share."""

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


def label(name: Any) -> str:
    """A user's name as plain text of a length that fits. Long names often differ at the end."""
    text, half = " ".join(str(name).split()), LONGEST_LABEL // 2
    if len(text) > LONGEST_LABEL:
        text = f"{text[:half]}…{text[1 - half :]}"
    return text.replace("$", r"\$")


def legend(ax: Any, lines: list[Any], names: list[Any], **place: Any) -> None:
    # matplotlib hides a label that starts with an underscore.
    ax.legend(
        lines, [f" {label(name)}" for name in names], frameon=False, fontsize="small", **place
    )
