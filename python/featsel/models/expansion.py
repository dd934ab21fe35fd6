"""CLOP's kernel, and the decisions of machines that sum it over stored rows."""

from typing import Any

import numpy as np

from featsel import _featsel
from featsel.base.learner import as_decisions
from featsel.problem.containers import for_core, matrix_parts
from featsel.problem.data import Data
from featsel.runtime.records import Kernel, Space
from featsel.runtime.types import Array, Table


def clop_kernel(model: Any) -> Kernel:
    if model.degree == 0 and model.gamma == 0:
        raise ValueError("degree=0 with gamma=0 makes the kernel a constant; set one")
    return Kernel(float(model.coef0), int(model.degree), float(model.gamma))


def kernel_space(shift: Array, scale: Array | None = None) -> Space:
    return Space(np.ascontiguousarray(shift), np.ones(len(shift)) if scale is None else scale)


def expansion(
    data: Data,
    kernel: Kernel,
    shift: Array,
    basis: Table,
    duals: Array,
    intercepts: Array | float,
    scale: Array | None = None,
) -> Array:
    """The decisions of machines that sum a kernel over the rows of `basis`."""
    data = data.by_rows()
    data.require_finite()
    rows = matrix_parts(for_core(basis) if isinstance(basis, np.ndarray) else basis)
    space = kernel_space(shift, scale)
    sums = _featsel.kernel_expansion(data.job, data.matrix, space, kernel, rows, duals.ravel())
    if not np.isfinite(sums).all():
        raise ValueError("the kernel overflows: X is far larger than the training data")
    return as_decisions(sums.reshape(data.rows, -1) + intercepts)
