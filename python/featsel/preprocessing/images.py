"""Smoothing rows that are images."""

import math
from collections.abc import Callable
from dataclasses import field
from functools import partial
from typing import Annotated, Any, Literal, Self

import numpy as np
from scipy import sparse
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin

from featsel.base.learner import Learner
from featsel.problem.containers import as_dense, in_format_of
from featsel.runtime.memory import batches
from featsel.runtime.parameters import POSITIVE, Rule, estimator, list_of, optional, whole
from featsel.runtime.types import Array, Table


def gauss_kernel(
    dim1: int = 9, dim2: int | None = None, sigma1: float | None = None, sigma2: float | None = None
) -> Array:
    """exp(-t^2 / (2 sigma^2)) along both sides, with t from the centre. It is not normalised.

    `dim2` defaults to `dim1`, and each sigma to a fifth of its side.

    Examples
    --------
    >>> from featsel.preprocessing import gauss_kernel
    >>> gauss_kernel(1, 3, sigma2=1).round(2)
    array([[0.61, 1.  , 0.61]])
    """
    return _kernel(
        lambda t: np.exp(-(t**2) / 2), (dim1, dim1 if dim2 is None else dim2), (sigma1, sigma2)
    )


def exp_kernel(
    dim1: int = 9, dim2: int | None = None, sigma1: float | None = None, sigma2: float | None = None
) -> Array:
    """exp(-|t| / sigma) along both sides, and otherwise as `gauss_kernel`."""
    return _kernel(
        lambda t: np.exp(-np.abs(t)), (dim1, dim1 if dim2 is None else dim2), (sigma1, sigma2)
    )


def _kernel(profile: Callable[[Array], Array], sides: tuple[int, int], sigmas: Any) -> Array:
    if not (all(map(whole(1).accepts, sides)) and all(map(optional(POSITIVE).accepts, sigmas))):
        raise ValueError(f"a kernel needs whole sides and sigmas above 0, not {sides} and {sigmas}")
    down, across = (
        profile((np.arange(side) - (side - 1) / 2) / (sigma or 0.2 * side))
        for side, sigma in zip(sides, sigmas, strict=True)
    )
    return np.outer(down, across)


def _is_kernel(value: Any) -> bool:
    array = np.asarray(value)
    return (
        array.ndim == 2
        and array.size > 0
        and array.dtype.kind in "iuf"
        and np.isfinite(array).all()
    )


@estimator
class Convolve(ClassNamePrefixFeaturesOutMixin, TransformerMixin, Learner):
    """Convolves each row, as an image, with a kernel. Beyond the image's edge lie zeros.

    Parameters
    ----------
    kernel : 2-D array of numbers or None, default=None
        The weights to convolve with. None is `gauss_kernel()`.
    n_jobs : int or None, default=None
        The number of threads. None uses all available cores.
    verbose : bool, int or None, default=None
        Show a progress bar. None shows it after three seconds, in a terminal or a notebook.
    shape : list of ints or None, default=None
        Height and width. None is square.
    order : {"F", "C"}, default="F"
        Whether a row holds its image column by column, as in CLOP, or row by row. With a square
        image and a symmetric kernel, both give the same.

    Examples
    --------
    >>> from featsel.preprocessing import Convolve
    >>> Convolve([[1, 1, 1]], order="C").fit_transform([[0, 0, 0, 0, 2, 0, 0, 0, 0]])
    array([[0., 0., 0., 2., 2., 2., 0., 0., 0.]])
    """

    kernel: Annotated[Any, Rule("a 2-D array of numbers", _is_kernel)] | None = field(
        default=None, kw_only=False
    )
    shape: Annotated[Any, list_of("ints", whole(1).accepts)] | None = None
    order: Literal["F", "C"] = "F"

    def fit(self, X: Table, y: Any = None) -> Self:
        data = self._training_data(X, self._job())
        data.require_finite()
        shape = (math.isqrt(data.columns),) * 2 if self.shape is None else tuple(self.shape)
        if len(shape) != 2 or math.prod(shape) != data.columns:
            raise ValueError(
                f"X has {data.columns} feature(s), which is not an image of {shape}; set shape"
            )
        kernel = np.array(gauss_kernel() if self.kernel is None else self.kernel, np.float64)
        self._shape, self._kernel = (
            (shape, kernel) if self.order == "C" else (shape[::-1], kernel.T)
        )
        self._n_features_out = data.columns
        self._remember(data.schema)
        return self

    def transform(self, X: Table) -> Table:
        data, parts = self._new_data(X, self._job()).by_rows(), []
        data.require_finite()
        convolve = _convolution(self._kernel)
        for rows in batches(data.rows, data.columns):
            images = as_dense(data.values[rows]).astype(np.float64).reshape(-1, *self._shape)
            part = convolve(images).reshape(-1, data.columns)
            parts.append(type(data.values)(part) if data.is_sparse else part)
        return in_format_of(X, sparse.vstack(parts)) if data.is_sparse else np.vstack(parts)


def _convolution(kernel: Array) -> Callable[[Array], Array]:
    """A kernel that is a column times a row, as both of ours are, takes a pass for each."""
    from scipy import ndimage

    row, column = np.unravel_index(np.abs(kernel).argmax(), kernel.shape)
    down, across = kernel[:, column] / (kernel[row, column] or 1), kernel[row]
    if not np.allclose(np.outer(down, across), kernel, rtol=1e-14, atol=0):
        return partial(ndimage.convolve, weights=kernel[None], mode="constant")
    along = partial(ndimage.convolve1d, mode="constant")
    return lambda images: along(along(images, down, 1), across, 2)
