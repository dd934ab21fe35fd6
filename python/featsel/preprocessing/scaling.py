"""Shifting and scaling columns or rows."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
from sklearn.base import OneToOneFeatureMixin, TransformerMixin

from featsel.base.fitted import NamesColumns
from featsel.base.learner import Learner
from featsel.numerics.summary import summarize
from featsel.problem.containers import in_format_of, with_stored
from featsel.problem.data import Data
from featsel.runtime.parameters import estimator
from featsel.runtime.types import Array, Table

# The largest dense result that centring may make of a sparse matrix.
DENSE_BYTES = 1 << 30


class Scaler(NamesColumns, OneToOneFeatureMixin, TransformerMixin, Learner):
    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


@estimator
class Standardize(Scaler):
    """Gives each column mean 0 and population standard deviation 1.

    A constant column is only centred. NaN is ignored, and stays. float32 stays float32.

    Parameters
    ----------
    n_jobs : int or None, default=None
        The number of threads. None uses all available cores.
    verbose : bool, int or None, default=None
        Show a progress bar. None shows it after three seconds, in a terminal or a notebook.
    center : bool, default=True
        Subtract the mean. That makes sparse data dense, and is refused above 1 GiB; False keeps it
        sparse.

    Attributes
    ----------
    mean_, scale_ : array
        Of each column.

    Examples
    --------
    >>> from featsel.preprocessing import Standardize
    >>> Standardize().fit_transform([[1, 5], [3, 5]])
    array([[-1.,  0.],
           [ 1.,  0.]])
    """

    center: bool = True

    def fit(self, X: Table, y: Any = None) -> Self:
        with self._job() as job:
            data = self._training_data(X, job)
            summary = summarize(data)
        total = summary.total()
        self.mean_ = total.mean + summary.origin
        self.scale_ = np.sqrt(np.where(summary.constant, 1, total.squares / total.count.clip(1)))
        self.scale_[self.scale_ == 0] = 1
        self._remember(data.schema)
        return self

    def transform(self, X: Table) -> Table:
        data = self._new_data(X, self._job())
        return in_format_of(X, rescale(data, self.mean_ if self.center else None, self.scale_))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


@estimator
class Normalize(Scaler):
    """Divides each row by its Euclidean norm.

    A row of zeros stays as it is. Sparse data stays sparse, and float32 stays float32.

    Parameters
    ----------
    n_jobs : int or None, default=None
        The number of threads. None uses all available cores.
    verbose : bool, int or None, default=None
        Show a progress bar. None shows it after three seconds, in a terminal or a notebook.
    center : bool, default=False
        First subtract the row's own mean. That makes sparse data dense, and is refused above 1 GiB.

    Examples
    --------
    >>> from featsel.preprocessing import Normalize
    >>> Normalize().fit_transform([[3, 4], [0, 0]])
    array([[0.6, 0.8],
           [0. , 0. ]])
    """

    center: bool = False

    def fit(self, X: Table, y: Any = None) -> Self:
        data = self._training_data(X, self._job())
        data.require_finite()
        self._remember(data.schema)
        return self

    def transform(self, X: Table) -> Table:
        with self._job() as job:
            data = self._new_data(X, job)
            rows = replace(data, values=data.values.T)
            try:
                summary = summarize(rows, allow_nan=False)
            except ValueError:
                data.refuse_values(allow_nan=False)  # With rows and columns the right way round.
        total = summary.total()
        means = total.mean + summary.origin
        norms = np.sqrt(total.squares if self.center else total.squares + total.count * means**2)
        norms[norms == 0] = 1
        return in_format_of(X, rescale(rows, means if self.center else None, norms).T)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        return tags


def require_room(data: Data, columns: int, way_out: str) -> None:
    """For so many columns of a sparse matrix to fill up."""
    size = data.rows * columns * (4 if data.values.dtype == np.float32 else 8)
    if size > DENSE_BYTES:
        raise ValueError(
            f"shifting this sparse matrix would take {size / 2**30:.1f} GiB; use {way_out}, or "
            "select columns first"
        )


def rescale(data: Data, shift: Array | None, scale: Array) -> Table:
    """(X - shift) / scale by columns, as a new matrix."""
    X = data.values
    dtype = np.dtype(np.float32 if X.dtype == np.float32 else np.float64)
    if data.is_sparse and shift is None:
        divisors = scale[X.indices] if X.format == "csr" else scale.repeat(np.diff(X.indptr))
        return with_stored(X, np.divide(X.data, divisors, out=divisors).astype(dtype, copy=False))
    if data.is_sparse:
        require_room(data, data.columns, f"{data.owner}(center=False)")
        X = out = X.astype(dtype).toarray()
    else:
        out = np.empty_like(X, dtype)
    if shift is not None:
        X = np.subtract(X, shift, out=out)
    return np.divide(X, scale, out=out)
