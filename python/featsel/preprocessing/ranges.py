"""Scaling by the least and the greatest value."""

from typing import Annotated, Any, Self

import numpy as np
from scipy import sparse

from featsel.preprocessing.scaling import Scaler, require_room, rescale
from featsel.problem.containers import in_format_of
from featsel.problem.data import Data
from featsel.problem.extent import range_divisors
from featsel.runtime.parameters import Positive, estimator, real
from featsel.runtime.types import Array, Table


class Affine(Scaler):
    """NaN is ignored, and stays. In sparse data, only the columns that are shifted fill up."""

    def _apply(self, data: Data, shift: Array, scale: Array) -> Table:
        data.extent(allow_nan=True)
        if not data.is_sparse:
            return rescale(data, shift, scale)
        X, moved = rescale(data, None, scale), np.flatnonzero(shift / scale)
        if not len(moved):
            return X
        require_room(data, len(moved), "scikit-learn's MaxAbsScaler")
        offsets = type(X)((shift / scale).astype(X.dtype)[None])
        return X - type(X)(np.ones((data.rows, 1), X.dtype)) @ offsets

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


@estimator
class RangeScale(Affine):
    """Maps each column's training range to [0, 1].

    A column that was constant in training is 0 on new data too. NaN is ignored, and stays.
    Sparse data stays sparse, though a column with negative values fills up.

    Parameters
    ----------
    n_jobs : int or None, default=None
        The number of threads. None uses all available cores.
    verbose : bool, int or None, default=None
        Show a progress bar. None shows it after three seconds, in a terminal or a notebook.

    Attributes
    ----------
    min_, range_ : array
        Of each column.

    Examples
    --------
    >>> from featsel.preprocessing import RangeScale
    >>> RangeScale().fit([[1, 5], [3, 5]]).transform([[2, 9]])
    array([[0.5, 0. ]])
    """

    def fit(self, X: Table, y: Any = None) -> Self:
        with self._job() as job:
            data = self._training_data(X, job)
            extent = data.extent(allow_nan=True)
        self.min_, self.range_ = extent.least.copy(), extent.spans
        self._remember(data.schema)
        return self

    def transform(self, X: Table) -> Table:
        data = self._new_data(X, self._job())
        return in_format_of(X, self._apply(data, self.min_, range_divisors(self.range_)))


@estimator
class ShiftScale(Affine):
    """(X - offset) / factor, with the same two numbers for all columns.

    NaN is ignored, and stays. Sparse data stays sparse if the offset is 0.

    Parameters
    ----------
    n_jobs : int or None, default=None
        The number of threads. None uses all available cores.
    verbose : bool, int or None, default=None
        Show a progress bar. None shows it after three seconds, in a terminal or a notebook.
    offset : float or None, default=None
        What to subtract. None is the least training value.
    factor : float or None, default=None
        What to divide by. None is the distance from the offset to the greatest training value.
    log : bool, default=False
        Then take log(1 + x).

    Attributes
    ----------
    offset_, factor_ : float

    Examples
    --------
    >>> from featsel.preprocessing import ShiftScale
    >>> ShiftScale().fit_transform([[1, 2], [3, 5]])
    array([[0.  , 0.25],
           [0.5 , 1.  ]])
    """

    offset: Annotated[float, real()] | None = None
    factor: Positive | None = None
    log: bool = False

    def fit(self, X: Table, y: Any = None) -> Self:
        with self._job() as job:
            data = self._training_data(X, job)
            extent = data.extent(allow_nan=True)
        # A column of gaps alone has no values, and must not count as zeros.
        is_empty = (extent.nonzeros == data.rows) & (extent.least == 0)
        ends = np.r_[extent.least[~is_empty], extent.greatest[~is_empty]]
        least, greatest = (ends.min(), ends.max()) if len(ends) else (0, 0)
        self.offset_ = float(least if self.offset is None else self.offset)
        self.factor_ = float(self.factor or abs(greatest - self.offset_) or 1)
        self._remember(data.schema)
        return self

    def transform(self, X: Table) -> Table:
        data = self._new_data(X, self._job())
        out = self._apply(
            data, *(np.full(data.columns, value) for value in (self.offset_, self.factor_))
        )
        if self.log:
            values = out.data if sparse.issparse(out) else out
            if (values <= -1).any():
                bound = self.offset_ - self.factor_
                raise ValueError(
                    f"X has values of {bound:g} or less, for which log=True has no result"
                )
            np.log1p(values, out=values)
        return in_format_of(X, out)
