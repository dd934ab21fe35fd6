"""The same numbers give the same answer, and come back in the container that brought them."""

import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from support import basic, chosen, counts, finds_the_signal, is_ranker, selectors, takes_nan


def named(X):
    return {f"c{i}": column for i, column in enumerate(X.T)}


def unaligned(X):
    out = np.ndarray(X.shape, X.dtype, bytearray(X.nbytes + 1), offset=1)
    out[:] = X
    return out


def wide_indices(X):
    X = sparse.csr_array(X)
    X.indices, X.indptr = X.indices.astype(np.int64), X.indptr.astype(np.int64)
    return X


def unsorted(X):
    X = sparse.csr_array(X[:, ::-1])
    X = sparse.csr_array((X.data, X.shape[1] - 1 - X.indices, X.indptr), X.shape)
    X.has_canonical_format = True  # scipy's flags are not to be trusted.
    return X


def stored_zeros(X):
    X = sparse.csc_array(X + 1)
    X.data -= 1
    return X


def duplicated(X):
    """One entry of 1 for each count."""
    X = sparse.csr_array(X.astype(int))
    starts = np.r_[0, X.data.cumsum()][X.indptr]
    return sparse.csr_array(
        (np.ones(starts[-1], np.uint8), X.indices.repeat(X.data), starts), X.shape
    )


def partly_sparse_frame(X):
    thin = pd.SparseDtype(float, 0)
    return pd.DataFrame(named(X)).astype({"c0": thin, "c3": thin, "c30": thin, "c5": "Int64"})


CONTAINERS = {
    "fortran": np.asfortranarray,
    "strided": lambda X: X.repeat(2, axis=1)[:, ::2],
    "reversed": lambda X: X[::-1].copy()[::-1],
    "unaligned": unaligned,
    "byte-swapped": lambda X: X.astype(">f8"),
    "object": lambda X: X.astype(object),
    **{
        dtype: lambda X, dtype=dtype: X.astype(dtype)
        for dtype in ["f2", "f4", "g", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8"]
    },
    "csr": sparse.csr_array,
    "csr-matrix-uint8": lambda X: sparse.csr_matrix(X.astype(np.uint8)),
    "csc-float32": lambda X: sparse.csc_array(X.astype(np.float32)),
    "coo": sparse.coo_array,
    "lil": sparse.lil_array,
    "csr-int64-indices": wide_indices,
    "csr-unsorted": unsorted,
    "csc-stored-zeros": stored_zeros,
    "csr-duplicates": duplicated,
    "coo-duplicates": lambda X: duplicated(X).tocoo(),
    "pandas": lambda X: pd.DataFrame(named(X)),
    "pandas-unnamed": pd.DataFrame,
    "pandas-mixed": lambda X: pd.DataFrame(named(X)).astype(
        {"c0": "u1", "c39": "Int32", "c38": object}
    ),
    "pandas-sparse": lambda X: pd.DataFrame(named(X)).astype(pd.SparseDtype(float, 0)),
    "pandas-partly-sparse": partly_sparse_frame,
    "polars": lambda X: pl.DataFrame(named(X)).cast({"c0": pl.UInt8, "c39": pl.Float32}),
    "arrow": lambda X: pa.table(named(X)),
}


def dense(X):
    return np.asarray(X.toarray() if sparse.issparse(X) else X, dtype=float)


def stored(X):
    parts = [getattr(X, part, None) for part in ("data", "indices", "indptr")]
    return [np.array(part) for part in parts] if hasattr(X, "indptr") else [dense(X).copy()]


@selectors()
@pytest.mark.parametrize("container", CONTAINERS)
def test_every_container_gives_the_same_answer(cls, container):
    X, y = counts()
    given, expected = CONTAINERS[container](X), cls(7).fit(X, y)
    before = stored(given)
    selector = cls(7).fit(given, y)
    assert_allclose(selector.scores_, expected.scores_, rtol=1e-9, atol=1e-12)
    assert_array_equal(selector.order_, expected.order_)
    assert_array_equal(selector.ranking_, expected.ranking_)

    out = selector.transform(given)
    assert type(out) is type(given)
    assert getattr(out, "dtype", None) == getattr(given, "dtype", None)
    assert_array_equal(dense(out), X[:, expected.get_support()])
    for now, then in zip(stored(given), before, strict=True):
        assert_array_equal(now, then)


@selectors()
@pytest.mark.parametrize("container", ["fortran", "csr", "csc-float32", "coo", "pandas", "polars"])
def test_k_of_zero_gives_an_empty_container(cls, container):
    X, y = counts()
    given = CONTAINERS[container](X)
    out = cls(0).fit_transform(given, y)
    assert type(out) is type(given)
    assert out.shape[1] == 0


@selectors()
def test_a_read_only_memmap_is_read_in_place(cls, tmp_path):
    X, y = counts()
    np.save(tmp_path / "X.npy", X)
    mapped = np.load(tmp_path / "X.npy", mmap_mode="r")
    assert_array_equal(cls(7).fit_transform(mapped, y), cls(7).fit_transform(X, y))


@selectors()
@pytest.mark.parametrize("convert", [np.asarray, sparse.csr_array, sparse.csc_array])
def test_thread_counts_give_the_same_bits(cls, convert):
    X, y = counts(rows=300, columns=900)
    X = convert(X * np.random.default_rng(1).uniform(1, 2, X.shape))
    one, many = (cls(7, n_jobs=n_jobs).fit(X, y) for n_jobs in (1, 5))
    assert_array_equal(one.scores_, many.scores_)
    assert_array_equal(one.order_, many.order_)


@selectors()
def test_bool_is_zero_and_one(cls):
    X, y = counts()
    expected = cls(3).fit((X > 1).astype(float), y).scores_
    for given in (X > 1, sparse.csr_array(X > 1), pd.DataFrame(X > 1), pl.DataFrame(X > 1)):
        assert_allclose(cls(3).fit(given, y).scores_, expected, rtol=1e-9, atol=1e-12)


@selectors()
def test_frames_keep_their_dtypes_and_index(cls):
    X, y = counts()
    columns = {
        "a": X[:, 30].astype("u1"),
        "b": X[:, 31].astype("f4"),
        "c": X[:, 20] > 0,
        "d": X[:, 0],
    }
    selector = cls(3, keep=["c", "b", "a"])
    frame = pl.DataFrame(columns)
    assert selector.fit_transform(frame, y).equals(frame.drop("d"))
    assert selector.transform(frame).schema == frame.drop("d").schema
    frame = pd.DataFrame(columns, index=np.arange(120)[::-1])
    pd.testing.assert_frame_equal(selector.fit_transform(frame, y), frame.drop(columns="d"))


@selectors(takes_nan)
def test_every_spelling_of_a_gap_is_the_same(cls):
    # In 60 rows, one row's own level can sway a search's second pick.
    X, y = basic(cls, rows=60 if is_ranker(cls) else 600)
    X[7, 1] = np.nan
    objects = X.astype(object)
    objects[7, 1] = pd.NA
    expected = cls(2).fit(X, y)
    for given in (
        sparse.csr_array(X),
        objects,
        np.ma.masked_equal(np.nan_to_num(X, nan=-999), -999),
        pd.DataFrame(X).astype("Float64"),
        pd.DataFrame(objects),
        pl.DataFrame(X).fill_nan(None),
    ):
        assert_allclose(cls(2).fit(given, y).scores_, expected.scores_, rtol=1e-9)
    assert finds_the_signal(cls(2), X, y)
    assert np.isnan(expected.transform(X)[7, 0])


@selectors()
@pytest.mark.parametrize(
    ("part", "place", "value", "message"),
    [
        ("indices", 5, 6, "row . has column index 6"),
        ("indices", 5, -1, "column index -1"),
        ("indptr", 3, 0, "indptr falls .* row 2"),
        ("indptr", -1, 10**6, "indptr"),
    ],
)
def test_corrupt_indices_raise(cls, part, place, value, message):
    X, y = basic(cls)
    fitted, X = cls(2).fit(X, y), sparse.csr_array(X)
    getattr(X, part)[place] = value
    with pytest.raises(ValueError, match=message):
        cls(2).fit(X, y)
    with pytest.raises(ValueError, match=message):
        fitted.transform(X)


@selectors()
def test_corrupt_coordinates_raise(cls):
    X, y = basic(cls)
    X = sparse.coo_array(X)
    X.row[3] = 10**6
    with pytest.raises(ValueError, match="corrupt sparse matrix"):
        cls(2).fit(X, y)


@selectors()
def test_a_matrix_too_large_to_make_dense(cls):
    rng, rows, columns = np.random.default_rng(0), 300, 2_000_000
    y = np.arange(rows) % 2
    places = (
        np.r_[np.flatnonzero(y), np.arange(rows)],
        np.r_[[77] * (rows // 2), rng.integers(columns, size=rows)],
    )
    X = sparse.coo_array((np.ones(len(places[0])), places), shape=(rows, columns))
    tracemalloc.start()
    try:
        assert chosen(cls(1), X, y) == [77]
        assert tracemalloc.get_traced_memory()[1] < rows * columns
    finally:
        tracemalloc.stop()


@selectors()
@pytest.mark.parametrize("convert", [np.asarray, sparse.csr_array, pd.DataFrame])
def test_inverse_transform_puts_zeros_in_place_of_the_rest(cls, convert):
    X, y = basic(cls)
    selector = cls(2, keep=[1, 4]).fit(X, y)
    X[3, 4] = np.nan
    restored = selector.inverse_transform(convert(X[:, [1, 4]]))
    assert_array_equal(dense(restored), np.where(selector.get_support(), X, 0))
