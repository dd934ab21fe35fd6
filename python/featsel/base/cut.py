"""The parameters that turn a result into a selection. They may change after `fit`."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Annotated, Any, Literal, TypeAlias

from featsel.runtime.parameters import Share, whole

# How many columns are kept if nothing else sets their number.
DEFAULT_K = 10
Size: TypeAlias = Annotated[int, whole(0)] | Share | Literal["log2", "all"] | None
LIMITS = ("min_score", "pvalue", "fdr", "threshold")


@dataclass(frozen=True)
class Cut:
    # `k` as a count, and `keep` as ascending indices.
    size: int | None = None
    keep: tuple[int, ...] = ()
    min_score: float | None = None
    pvalue: float | None = None
    fdr: float | None = None
    threshold: float | None = None

    @classmethod
    def of(cls, selector: Any, columns: int, keep: Sequence[int] = ()) -> "Cut":
        limits = {name: getattr(selector, name, None) for name in LIMITS}
        return cls(count_of(selector.k, columns), tuple(keep), **limits)


def has_limit(selector: Any) -> bool:
    """Whether the user has said how many columns to keep, or how good they must be."""
    return any(getattr(selector, name, None) is not None for name in ("k", *LIMITS))


def count_of(k: Size, columns: int) -> int | None:
    if k is None:
        return None
    if isinstance(k, str):
        return columns if k == "all" else max(1, int(math.log2(columns)))
    if isinstance(k, Integral):
        return min(int(k), columns)
    # 0.29 * 100 falls just short of 29.
    return max(int(k > 0), int(float(k) * columns + 1e-6))
