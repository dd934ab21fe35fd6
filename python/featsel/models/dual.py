"""The core's dual solver on a whole kernel matrix, going on from its last answer."""

import warnings

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from featsel import _featsel
from featsel.runtime.records import Stopping
from featsel.runtime.threads import Job
from featsel.runtime.types import Array


class Duals:
    """Squared-slack SVMs, one for each column of `signs`."""

    def __init__(self, job: Job, signs: Array, tol: float) -> None:
        self.job, self.signs = job, signs.T.copy()
        self.stopping = Stopping(tol, 100_000 + 2000 * len(signs))
        self.values, self.converged = np.zeros_like(self.signs), True

    def solve(self, ridged: Array) -> Array:
        """Machines x rows, each with its row's sign."""
        for signs, values in zip(self.signs, self.values, strict=True):
            self._improve(ridged, signs, signs > 0, values)
        return self.values

    def enclose(self, ridged: Array, shares: Array) -> float:
        """The squared radius of the least sphere around the rows. Updates its centre's `shares`."""
        self._improve(ridged, ridged.diagonal() / 2, np.ones(len(shares), bool), shares)
        return float(shares @ ridged.diagonal() - shares @ ridged @ shares)

    def _improve(self, matrix: Array, linear: Array, positive: Array, values: Array) -> None:
        problem = matrix.ravel(), linear, positive.tolist()
        self.converged &= _featsel.solve_dual(self.job, *problem, values, self.stopping)


def warn_unconverged(owner: str, advice: str) -> None:
    warnings.warn(f"{owner} did not converge; {advice}", ConvergenceWarning, stacklevel=2)
