"""Kernel ridge regression: by one factorisation for one ridge, or by the spectrum for many."""

import numpy as np
from scipy import linalg

from featsel.runtime.types import Array


def solve_ridged(matrix: Array, ridges: Array | float, sides: Array) -> Array:
    """Solves with `ridges` added to the diagonal of a Gram matrix, which it overwrites."""
    # A ridge below the rounding of the diagonal would leave a singular matrix singular.
    matrix.flat[:: len(matrix) + 1] += np.maximum(ridges, 1e-13 * matrix.diagonal())
    solve = linalg.get_lapack_funcs("posv", [matrix])
    _, solution, failed = solve(matrix.T, sides, lower=True, overwrite_a=True)
    if failed:
        raise linalg.LinAlgError("the ridged matrix is not positive definite")
    return solution


def kernel_ridge(kernel: Array, ridges: Array | float, targets: Array) -> tuple[Array, Array]:
    """The duals, rows x outputs, and the unpenalised intercepts. It overwrites `kernel`."""
    solved = solve_ridged(kernel, ridges, np.column_stack([np.ones(len(targets)), targets]))
    for_ones, for_targets = solved[:, :1], solved[:, 1:]
    intercepts = for_targets.sum(axis=0) / for_ones.sum()
    return for_targets - for_ones * intercepts, intercepts


class RidgePath:
    """The fits of `targets`, rows x outputs, at any ridge. There is no intercept."""

    def __init__(self, kernel: Array, targets: Array) -> None:
        values, self.vectors = np.linalg.eigh(kernel)
        # The eigenvalues ascend, and the targets are in the basis of the eigenvectors.
        self.values, self.targets = values.clip(0), self.vectors.T @ targets

    def duals(self, ridge: float) -> Array:
        return self.vectors @ (self.targets / (self.values + ridge)[:, None])

    def left_out_errors(self, ridges: Array) -> Array:
        """For each ridge, the mean squared residual of a row when it is left out of the fit."""
        diagonals = 1 / (self.values + ridges[:, None]) @ (self.vectors**2).T
        residuals = np.array([self.duals(ridge) for ridge in ridges]) / diagonals[:, :, None]
        return (residuals**2).mean(axis=(1, 2))
