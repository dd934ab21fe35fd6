"""From any container to typed columns."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from scipy import sparse

from featsel.problem.cells import Cells, cells_of
from featsel.problem.column_types import NOMINAL, NUMBER, BadColumn, ColumnType, read_column
from featsel.problem.columns import column_label, column_places
from featsel.problem.containers import as_container, canonical, for_core
from featsel.problem.data import Data
from featsel.problem.frames import frame_series, numeric_block, sparse_array_of
from featsel.problem.schema import Schema
from featsel.runtime.memory import require_memory
from featsel.runtime.threads import Job
from featsel.runtime.types import Array, Table

# An estimate of what a method keeps for each row and column of a sparse X.
NUMBERS_PER_LANE = 24


def read_data(
    X: Table, job: Job, owner: str, *, categorical: Any = None, known: Schema | None = None
) -> Data:
    """Checks all but the sizes of the values, which the first pass over them checks.

    New rows for a fitted estimator are read by the types that it has `known` since its fit.
    """
    X = as_container(X)
    _refuse_empty(X, owner)
    schema = Schema.of(X)
    types = dict(known.types or {}) if known else {}
    types |= dict.fromkeys(
        column_places(categorical, "categorical", schema.count, schema.names), NOMINAL
    )
    if sparse.issparse(X):
        # Its shape costs nothing until a method keeps something for each row and column.
        shape = f"{owner} on {X.shape[0]:,} x {X.shape[1]:,}"
        require_memory(NUMBERS_PER_LANE * sum(X.shape), shape, "drop the empty columns and rows")
    else:
        otherwise = NUMBER if known and known.types is not None else None
        X, types = _read_columns(X, schema, types, otherwise)
    nominal = np.zeros(schema.count, bool)
    nominal[[at for at, own in types.items() if own.kind == "nominal"]] = True
    values = canonical(X, job) if sparse.issparse(X) else for_core(X)
    return Data(values, Schema(schema.count, schema.labels, types), nominal, job, owner)


def _refuse_empty(X: Table, owner: str) -> None:
    for size, unit in zip(X.shape, ["sample", "feature"], strict=True):
        if size == 0:
            hint = f" Did a selector before {owner} keep nothing?" if unit == "feature" else ""
            raise ValueError(
                f"X has 0 {unit}(s) (shape={X.shape}) while a minimum of 1 is required.{hint}"
            )


def _read_columns(
    X: Table, schema: Schema, types: dict[int, ColumnType], otherwise: ColumnType | None
) -> tuple[Table, dict[int, ColumnType]]:
    """An array, or CSC for sparse columns. Columns that `types` lacks are read `otherwise`."""
    is_array = isinstance(X, np.ndarray)
    if is_array and X.dtype.kind in "biuf" and not types:
        return X, types
    if is_array:
        plain = np.full(schema.count, X.dtype.kind in "biufc")
        block = X if plain[0] else np.empty((len(X), 0), bool)
    else:
        plain, block = numeric_block(X)
    # Numbers where the fit had dates or ordered categories are not yet what they stand for.
    is_read = ~plain
    is_read[[at for at, own in types.items() if own.kind != "nominal"]] = True
    if not is_read.any():
        return block, types

    columns, dense, thin, found = np.flatnonzero(is_read), {}, {}, dict(types)
    sources = (X[:, at] for at in columns) if is_array else frame_series(X, columns)
    for at, source in zip(columns.tolist(), sources, strict=True):
        if (array := sparse_array_of(source)) is not None:
            thin[at] = array
            continue
        with naming_column(at, schema.names):
            cells = Cells(source) if is_array else cells_of(source)
            dense[at], own = read_column(cells, types.get(at, otherwise), is_typed=not is_array)
        if own.kind != "number":
            found[at] = own
    return _assembled(block, plain, dense, thin), found


@contextmanager
def naming_column(column: int, names: Array | None) -> Iterator[None]:
    try:
        yield
    except BadColumn as error:
        kind = TypeError if isinstance(error, TypeError) else ValueError
        raise kind(f"{column_label(column, names)} {error}{error.advice}") from None


def _assembled(block: Array, plain: Array, dense: dict[int, Array], thin: dict[int, Any]) -> Table:
    """`block` holds the `plain` columns. A column in `dense` takes the place of its own there."""
    dtype = np.result_type(block.dtype, *{own.dtype for own in dense.values()})
    full = np.setdiff1d(np.arange(len(plain)), list(thin))
    values = np.empty((len(block), len(full)), dtype, order="F")
    values[:, plain[full]] = block
    for place, own in zip(full.searchsorted(list(dense)).tolist(), dense.values(), strict=True):
        values[:, place] = own
    if not thin:
        return values
    arrays = list(thin.values())
    starts = np.cumsum([0, *(array.npoints for array in arrays)])
    stored = np.concatenate([array.sp_values for array in arrays])
    rows = np.concatenate([array.sp_index.indices for array in arrays])
    parts = [
        sparse.csc_array(for_core(values)),
        sparse.csc_array((stored, rows, starts), (len(block), len(thin))),
    ]
    return sparse.hstack(parts, "csc")[:, np.argsort([*full, *thin])]
