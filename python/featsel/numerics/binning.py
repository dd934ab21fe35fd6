"""The `bins` parameter, and discretising X and y for the core."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any, Literal, TypeAlias

import numpy as np

from featsel import _featsel
from featsel.problem.columns import column_label
from featsel.problem.containers import matrix_parts
from featsel.problem.data import Data
from featsel.problem.target import Numbers, Target, one_group
from featsel.runtime.parameters import Rule, one_of, whole
from featsel.runtime.records import Binning, Grouping


def _is_count(value: Any) -> bool:
    return whole(2).accepts(value) and value <= _featsel.MOST_BINS


def _is_pair(value: Any) -> bool:
    is_pair = isinstance(value, tuple | list) and len(value) == 2
    return is_pair and one_of("quantile", "uniform").accepts(value[0]) and _is_count(value[1])


Bins: TypeAlias = (
    Literal["quantile", "uniform", "mdl"]
    | Annotated[int, Rule(f"an int from 2 to {_featsel.MOST_BINS}", _is_count)]
    | Annotated[tuple[Literal["quantile", "uniform"], int], Rule("('uniform', int)", _is_pair)]
    | None
)


def binning_of(bins: Any, textbook: bool) -> Binning:
    if bins is None or isinstance(bins, str):
        return Binning(bins, None, bool(textbook))
    method, count = ("quantile", bins) if _is_count(bins) else bins
    return Binning(method, int(count), bool(textbook))


def classes_of(target: Target, data: Data, textbook: bool = False) -> Grouping:
    """A numeric target's classes are its quantile bins."""
    if not isinstance(target, Numbers):
        return target.grouping
    column = matrix_parts(target.values[:, None])
    rows = one_group(target.weights)
    cuts = _featsel.find_cuts(data.job, column, rows, binning_of("quantile", textbook))["values"]
    return Grouping(cuts.searchsorted(target.values).astype(np.uint32), len(cuts) + 1, rows.weights)


@contextmanager
def naming_columns(data: Data) -> Iterator[None]:
    try:
        yield
    except FloatingPointError:
        data.refuse_values(allow_nan=True)
    except ValueError as error:
        named = re.sub(
            r"^column (\d+)", lambda at: column_label(int(at[1]), data.names), str(error)
        )
        raise ValueError(named) from None
