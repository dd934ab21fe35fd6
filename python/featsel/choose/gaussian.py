"""Gaussian kernel ridge: the quick model by which a choice of columns is judged.

`gamma` is in units of the mean squared distance between rows, and `ridge` in units of the
kernel's variance, so that one grid suits any data. A small `gamma` is nearly linear.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

import numpy as np
from scipy import linalg

from featsel import _featsel
from featsel.models.expansion import expansion, kernel_space
from featsel.numerics.kernels import LINEAR
from featsel.numerics.ridge import kernel_ridge
from featsel.numerics.scaled import spread_of
from featsel.preprocessing.scaling import Normalize
from featsel.problem.data import Data
from featsel.runtime.records import Kernel, Space
from featsel.runtime.types import Array

SCALINGS = ("standard", "range", "unit rows", "unit rows of roots")


def _values(data: Data, scaling: str) -> Data:
    if not scaling.endswith("roots"):
        return data
    X = data.values.astype(np.float64)
    stored = X.data if data.is_sparse else X
    np.copysign(np.sqrt(np.abs(stored)), stored, out=stored)
    return replace(data, values=X)


def _space(basis: Data, scaling: str) -> tuple[Array, Array]:
    if scaling == "standard":
        spread = spread_of(basis)
        return spread.mean, spread.unit_variance(basis.rows)
    if scaling == "range":
        extent = basis.extent()
        return extent.mean, extent.to_unit_range
    return np.zeros(basis.columns), np.ones(basis.columns)


def squared_distances(
    data: Data, count: int, scaling: str, sizes: Sequence[int]
) -> Iterator[Array]:
    """From every row to the first `count`, which alone set the scaling, over the first columns.

    Each of the ascending `sizes` adds to the products of the last.
    """
    data = _values(data, scaling)
    shift, scale = _space(data.take_rows(slice(count)), scaling)
    products, norms, start = np.zeros((data.rows, count)), np.zeros(data.rows), 0
    for size in sizes:
        block = data.take_columns(part := slice(start, size))
        space = kernel_space(shift[part], scale[part])
        new = _featsel.kernel_matrix(data.job, block.matrix, space, LINEAR).reshape(data.rows, -1)
        products += new[:, :count]
        norms, start = norms + new.diagonal(), size
        if scaling.startswith("unit"):
            own, factors = 1.0 * (norms > 0), 1 / np.sqrt(np.where(norms > 0, norms, 1))
            distances = products * (-2 * factors[:count])
            distances *= factors[:, None]
        else:
            distances, own = -2 * products, norms
        distances += own[:count]
        distances += own[:, None]
        mean = distances[:count].mean()
        distances *= 1 / mean if mean > 1e-12 * own[:count].mean() else 0
        yield distances.clip(0, 1e6, out=distances).astype(np.float32)


def solve(kernel: Array, targets: Array, weights: Array, ridge: float) -> tuple[Array, Array]:
    """The duals, rows x outputs, and the intercepts. Single precision is ample under a ridge."""
    matrix = kernel.astype(np.float32)
    try:
        return kernel_ridge(matrix, ridge * max(1 - float(matrix.mean()), 0.05) / weights, targets)
    except linalg.LinAlgError:
        return solve(kernel, targets, weights, 10 * ridge)


def try_each(
    distances: Array, targets: Array, weights: Array, kernels: list[tuple[float, float]]
) -> Iterator[Array]:
    """For each gamma and ridge, the outputs on the rows that follow the training rows."""
    for gamma, ridges in groupby(kernels, key=lambda pair: pair[0]):
        # Subnormal numbers would be slow.
        values = np.maximum(distances * np.float32(-gamma), -20)
        known, new = np.split(np.exp(values, out=values), [len(targets)])
        for _, ridge in ridges:
            duals, intercepts = solve(known, targets, weights, ridge)
            yield new @ duals + intercepts


def _points(data: Data, scaling: str) -> Data:
    data = _values(data, scaling)
    return (
        replace(data, values=Normalize().transform(data.values.astype(np.float64)))
        if scaling.startswith("unit")
        else data
    )


def train(
    basis: Data, targets: Array, weights: Array, scaling: str, gamma: float, ridge: float
) -> dict[str, Any]:
    """What `outputs` needs beside the rows, as plain values."""
    basis = _points(basis, scaling)
    spread, scale = spread_of(basis), _space(basis, scaling)[1]
    kernel = Kernel(gamma=gamma / (2 * float(spread.squares @ scale**2) / basis.rows or np.inf))
    values = _featsel.kernel_matrix(basis.job, basis.matrix, Space(spread.mean, scale), kernel)
    duals, intercepts = solve(values.reshape(basis.rows, -1), targets, weights, ridge)
    return {
        "scaling": scaling,
        "kernel": tuple(kernel),
        "space": (spread.mean, scale),
        "duals": np.ascontiguousarray(duals.T, np.float64),
        "intercepts": intercepts.astype(np.float64),
    }


def outputs(machine: dict[str, Any], basis: Data, data: Data) -> Array:
    """Rows x outputs."""
    data, basis = (_points(part, machine["scaling"]) for part in (data, basis))
    (shift, scale), parts = machine["space"], (machine["duals"], machine["intercepts"])
    return expansion(
        data, Kernel._make(machine["kernel"]), shift, basis.values, *parts, scale
    ).reshape(data.rows, -1)
