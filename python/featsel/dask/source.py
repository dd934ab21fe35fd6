"""Getting X's blocks and y from Dask so that their rows belong together.

After a join or a sort, Dask gives a partition's rows in another order each time that it computes
them. So y is computed together with a hash of each row of X, and whenever X is computed again,
the hashes put its rows back in that order.
"""

import re
from dataclasses import dataclass, replace
from typing import Any, NoReturn

import dask
import numpy as np
from dask.delayed import Delayed
from scipy import sparse

from featsel import _featsel
from featsel.dask.tasks import computed, literal, persisted, task
from featsel.problem.cells import cells_of
from featsel.problem.column_types import NOMINAL, TIMES, BadColumn, ColumnType, read_column
from featsel.problem.columns import column_places
from featsel.problem.containers import for_core, matrix_parts
from featsel.problem.frames import numeric_block
from featsel.problem.lazy import header_of, is_lazy
from featsel.problem.read_data import naming_column
from featsel.problem.schema import Schema
from featsel.problem.vectors import require_same_order
from featsel.runtime.threads import Job
from featsel.runtime.types import Array

# In the names of the tasks whose rows arrive in no fixed order.
UNORDERED = re.compile("diskshuffle|shuffle-transfer|hash-join-transfer")
# In the names of what such tasks lead to, which outlast `persist`.
JOINED = re.compile("blockwisemerge|hashjoinp2p|diskshuffle|p2pshuffle")


class RowsChanged(ValueError):
    """A partition was computed again, and had other rows."""


@dataclass
class Source:
    # Bands of rows x stripes of columns, and the size of each band and stripe.
    blocks: list[list[Delayed]]
    heights: list[int]
    widths: list[int]
    schema: Schema
    is_sparse: bool
    # y and the weights, in memory.
    vectors: dict[str, Any]


def source_of(X: Any, vectors: dict[str, Any], categorical: Any, *, held: bool) -> Source:
    """If a frame is `held`, the scheduler keeps its one computation."""
    if X.ndim != 2:
        raise ValueError(f"X must have rows and columns, but it has {X.ndim} dimension(s)")
    schema = Schema.of(header_of(X))
    nominal = column_places(categorical, "categorical", schema.count, schema.names)
    schema = replace(schema, types=dict.fromkeys(nominal, NOMINAL))
    return _of_frame(X, vectors, schema, held) if _is_frame(X) else _of_array(X, vectors, schema)


def _is_frame(value: Any) -> bool:
    """Whether it is a Dask frame or series."""
    return is_lazy(value) and hasattr(value, "divisions")


def _of_array(X: Any, vectors: dict[str, Any], schema: Schema) -> Source:
    from dask.array.utils import meta_from_array

    if any(_tasks(UNORDERED, own) for own in [X, *vectors.values()]):
        _refuse_unpaired()
    _require_one_join(X, *vectors.values())
    X = X.copy().compute_chunk_sizes() if np.isnan(X.shape).any() else X
    vectors = dict(zip(vectors, computed(list(vectors.values())), strict=True))
    heights, widths = map(list, X.chunks)
    is_sparse = sparse.issparse(meta_from_array(X))
    return Source(X.to_delayed().tolist(), heights, widths, schema, is_sparse, vectors)


def _of_frame(X: Any, vectors: dict[str, Any], schema: Schema, held: bool) -> Source:
    import pandas

    # Optimised apart, X and y would each get a join of their own.
    parts = X.to_delayed(optimize_graph=False)
    columns = {
        name: own.to_delayed(optimize_graph=False)
        for name, own in vectors.items()
        if _is_frame(own)
    }
    for name, own in vectors.items():
        collection = columns[name][0] if name in columns else own
        if own is not None and _tasks(UNORDERED, collection) != _tasks(UNORDERED, parts[0]):
            _refuse_unpaired()
    _require_one_join(parts[0], *(own[0] for own in columns.values()))
    if held:
        parts, columns = dask.persist(parts, columns)
    given = {
        name: task(_joined, *columns[name])
        if name in columns
        else own
        if is_lazy(own)
        else literal(own)
        for name, own in vectors.items()
    }
    hashes, indexes, vectors, types = dask.compute(
        [task(_hashes, part) for part in parts],
        [part.index for part in parts],
        given,
        _types(header_of(X), parts, schema),
    )
    require_same_order(pandas.DataFrame(index=indexes[0].append(indexes[1:])), **vectors)
    # A y from elsewhere is in an order that only a frame with a fixed order can share.
    may_move = all(own is None or name in columns for name, own in vectors.items())
    known = persisted([*map(literal, hashes)])
    blocks = [[task(_in_order, *pair, may_move)] for pair in zip(parts, known, strict=True)]
    schema = replace(schema, types={at: own for at, own in types.items() if own.kind != "number"})
    return Source(blocks, [*map(len, hashes)], [schema.count], schema, False, vectors)


def _require_one_join(*collections: Any) -> None:
    """Collections that were persisted apart each hold the rows of a join of their own."""
    joins = [found for own in collections if (found := _tasks(JOINED, own))]
    if joins and not set.intersection(*joins):
        _refuse_unpaired()


def _tasks(pattern: re.Pattern[str], collection: Any) -> set[str]:
    """The names of a collection's tasks that match."""
    keys = collection.__dask_graph__() if is_lazy(collection) else ()
    names = {str(key[0] if isinstance(key, tuple) else key) for key in keys}
    return set(filter(pattern.search, names))


def _refuse_unpaired() -> NoReturn:
    raise ValueError(
        "the rows of X cannot be paired with y and the weights: one of them rests on a join, a "
        "sort or a shuffle that the others do not share, and that gives another order each time. "
        "Put them in one Dask frame and pass its columns, after persist() if they must be arrays"
    )


def _joined(*parts: Any) -> Any:
    """An empty partition may have other dtypes than the rest."""
    from dask.dataframe.dispatch import concat

    return concat([part for part in parts if len(part)] or list(parts[:1]))


def _types(header: Any, parts: list[Delayed], schema: Schema) -> dict[int, Any]:
    """Each column's type. Where its dtype does not tell, a task reads the whole column."""
    types = dict(schema.types or {})
    for at, dtype in enumerate(header.dtypes):
        if at in types or dtype.kind in "biuf":
            continue
        if dtype.kind in "mM":
            types[at] = TIMES[dtype.kind]
        elif getattr(dtype, "ordered", None) is False:
            types[at] = NOMINAL
        else:
            pieces = (task(_column, part, at) for part in parts)
            types[at] = task(_type_of, at, literal(schema.names), *pieces)
    return types


def _column(part: Any, at: int) -> Any:
    return part.iloc[:, at]


def _type_of(at: int, names: Array | None, *pieces: Any) -> ColumnType:
    with naming_column(at, names):
        try:
            column = _joined(*pieces)
        except TypeError:
            raise BadColumn("has other ordered categories in each partition; set them") from None
        found = read_column(cells_of(column), None)[1]
    return NOMINAL if found.kind == "nominal" else found


def _hashes(part: Any) -> Array:
    from pandas.util import hash_pandas_object

    plain, block = numeric_block(part)
    hashes = _featsel.row_hashes(Job(1), matrix_parts(for_core(block)))
    if not plain.all():
        hashes ^= hash_pandas_object(part.iloc[:, ~plain], index=False, categorize=False).to_numpy()
    return hashes


def _in_order(part: Any, known: Array, may_move: bool) -> Any:
    """Rows with equal hashes are equal, so it does not matter which goes where."""
    hashes = _hashes(part)
    if np.array_equal(hashes, known):
        return part
    if not may_move:
        _refuse_unpaired()
    if len(hashes) == len(known):
        rows = np.argsort(hashes)[np.argsort(np.argsort(known))]
        if np.array_equal(hashes[rows], known):
            return part.take(rows)
    raise RowsChanged("a partition of X had other rows when it was computed again")
