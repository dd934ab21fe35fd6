"""The LS-SVM and its Bayesian evidence (Van Gestel et al., 2002), from one eigendecomposition.

The ridge is one over the papers' gamma. Machines that set several classes against the rest
share it, and their log evidences add.
"""

from functools import cached_property

import numpy as np
from scipy import optimize

from featsel.numerics.ridge import RidgePath
from featsel.runtime.types import Array

# Ridges to scan, over the mean eigenvalue.
SCAN = np.geomspace(1e-6, 1e6, 97)


class Spectrum(RidgePath):
    """Ridge fits on the centred kernel matrix, and their evidence. `signs` is rows x machines."""

    def __init__(self, kernel: Array, signs: Array) -> None:
        self.row_means = kernel.mean(axis=1)
        centred = kernel - self.row_means - self.row_means[:, None] + self.row_means.mean()
        self.mean_signs = signs.mean(axis=0)
        super().__init__(centred, signs - self.mean_signs)
        self.values[self.values <= 1e-10 * self.values[-1]] = 0
        self.ridges = SCAN * (self.values.mean() or 1)

    def _terms(self, ridges: Array) -> tuple[Array, Array, Array, Array]:
        """By ridge: the inverse eigenvalues, log determinant, misfits and effective parameters."""
        inverses = 1 / (self.values + ridges[:, None])
        # The constant vector, whose eigenvalue is 0, takes no part.
        log_determinants = -np.log(inverses).sum(axis=1) - np.log(ridges)
        return inverses, log_determinants, inverses @ self.targets**2, 1 + inverses @ self.values

    def _cost(self, log_determinants: Array, misfits: Array) -> Array:
        rows, machines = self.targets.shape
        return machines * log_determinants + (rows - 1) * np.log(misfits.clip(1e-300)).sum(axis=-1)

    def _evidence(self, cost: Array, parameters: Array) -> Array:
        # As published, without the floors, it is infinite for a useless model and for an exact one.
        rows, machines = self.targets.shape
        spreads = np.maximum(parameters - 1, 1) * np.maximum(rows - parameters, 1)
        return -(cost + machines * np.log(spreads)) / 2

    @cached_property
    def best_ridge(self) -> float:
        """The ridge with the highest evidence."""
        best = int(self._cost(*self._terms(self.ridges)[1:3]).argmin())
        around = np.log(self.ridges[[max(best - 1, 0), min(best + 1, len(SCAN) - 1)]])
        found = optimize.minimize_scalar(
            lambda log: self._cost(*self._terms(np.exp([log]))[1:3])[0],
            bounds=around,
            options={"xatol": 1e-4},
        )
        return float(np.exp(found.x))

    def evidence(self, ridge: float | None = None) -> float:
        """The log evidence, up to a constant that depends on the rows alone."""
        _, log_determinant, misfits, parameters = self._terms(np.array([ridge or self.best_ridge]))
        return float(self._evidence(self._cost(log_determinant, misfits), parameters)[0])

    def evidence_with(self, columns: Array, sign: int) -> Array:
        """The evidence after adding (1) or removing (-1) each centred column of a linear kernel.

        These are rank-one updates of the spectrum, at the best ridge of the scan.
        """
        inverses, log_determinants, misfits, parameters = self._terms(self.ridges)
        along = columns.T @ self.vectors
        growth = (1 + sign * along**2 @ inverses.T).clip(1e-300)
        shifts = np.stack([along @ (inverses * target).T for target in self.targets.T], axis=-1)
        costs = self._cost(
            log_determinants + np.log(growth), misfits - sign * shifts**2 / growth[..., None]
        )
        best, each = costs.argmin(axis=1), np.arange(len(along))
        gained = (
            self.ridges[best] * ((along * inverses[best]) ** 2).sum(axis=1) / growth[each, best]
        )
        return self._evidence(costs[each, best], parameters[best] + sign * gained)

    def solve(self, ridge: float) -> tuple[Array, Array]:
        """The duals, rows x machines, and the intercepts."""
        duals = self.duals(ridge)
        return duals, self.mean_signs - self.row_means @ duals
