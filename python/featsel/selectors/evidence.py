"""Selection by the Bayesian evidence of a least-squares SVM."""

from typing import Any

import numpy as np

from featsel import _featsel
from featsel.base.search import Search
from featsel.models.evidence import SCAN, Spectrum
from featsel.numerics.kernels import (
    Kernelized,
    kernel_values,
    require_kernel_memory,
    scale_parameter,
)
from featsel.numerics.scaled import Scaled, standardized
from featsel.numerics.ties import best_of
from featsel.problem.data import Data
from featsel.problem.target import Labels
from featsel.runtime.memory import batches
from featsel.runtime.parameters import estimator, one_of, optional, parameter, real
from featsel.runtime.types import Array
from featsel.selectors.schedule import copies_of, schedule, step_parameter


@estimator("featsel")
class EvidenceSearch(Kernelized, Search):
    """The columns that give a least-squares SVM the greatest evidence (Van Gestel et al., 2002).

    Forwards (Lu et al., 2003), it adds the best column until the evidence stops rising.
    Backwards, it removes columns down to one and takes the best set on the way, and so sees
    columns that matter only together, given a nonlinear kernel.
    With a linear kernel all candidates share one
    decomposition. With another, each needs its own, so filter wide data first.

    Attributes
    ----------
    scores_ : array
        The log evidence of each column alone with a linear kernel, over that of no column.
    gains_ : array
        Each pick's rise in log evidence.

    Examples
    --------
    >>> import numpy as np
    >>> from featsel import EvidenceSearch
    >>> X = np.random.default_rng(0).normal(size=(100, 6))
    >>> search = EvidenceSearch(direction="backward", kernel="poly", degree=2)
    >>> search.fit(X, X[:, 3] * X[:, 5] > 0).get_support(indices=True)
    array([3, 5])
    """

    direction: str = parameter(one_of("forward", "backward"), "Of the search.", default="forward")
    step: Any = step_parameter(1)
    column_cost: float | None = parameter(
        optional(real(0)),
        "The log evidence that each column must add. None is the logarithm of the number of "
        "columns, which allows for the best of many being noise. 0 is the papers' rule.",
        default=None,
    )
    scale: bool = scale_parameter()

    _finds_own_size = True

    def _stops_at_k(self) -> bool:
        return self.direction == "forward"

    def _learn(self, data: Data, target: Labels) -> tuple[Array, Array]:
        require_kernel_memory(data.rows, data.owner)
        (Z, spread, _), signs = standardized(data, self.scale), target.signs()
        nothing = Spectrum(np.zeros((data.rows, data.rows)), signs)
        search = self._forward if self.direction == "forward" else self._backward
        picks, gains = search(data, Z, signs, spread.constant)
        self._record(data, picks, gains, spread.constant)
        varied, scores = np.flatnonzero(~spread.constant), np.zeros(data.columns)
        scores[varied] = _updated(nothing, Z.take(varied), 1) - nothing.evidence()
        return scores.clip(0), spread.constant

    def _cost(self, data: Data) -> float:
        return np.log(data.columns) if self.column_cost is None else self.column_cost

    def _spectrum_of(self, products: Array, signs: Array) -> Spectrum:
        kernels = self._kernels(products, (0.25, 1, 4))
        spectra = (Spectrum(kernel_values(kernel, products), signs) for kernel in kernels)
        return max(spectra, key=Spectrum.evidence)

    def _changed(
        self, products: Array, spectrum: Spectrum, signs: Array, candidates: Scaled, sign: int
    ) -> Array:
        """The evidence with each candidate added (1) or removed (-1)."""
        if self.kernel == "linear":
            return _updated(spectrum, candidates, sign)
        columns = (
            column for block in candidates.blocks() for column in candidates.take(block).dense().T
        )
        changed = (products + sign * np.outer(x, x) for x in columns)
        return np.array([self._spectrum_of(own, signs).evidence() for own in changed])

    def _forward(
        self, data: Data, Z: Scaled, signs: Array, constant: Array
    ) -> tuple[list[int], list[float]]:
        keep, size = self._plan(data)
        products, is_open = np.zeros((data.rows, data.rows)), ~constant
        spectrum = self._spectrum_of(products, signs)
        picks, evidences = list[int](), [spectrum.evidence()]
        while len(picks) < len(keep) or (len(picks) < size and is_open.any()):
            if len(picks) < len(keep):
                pick = keep[len(picks)]
            else:
                left = np.flatnonzero(is_open)
                pick = left[
                    best_of(self._changed(products, spectrum, signs, Z.take(left), 1), 1)[0]
                ]
            products = products + Z.take([pick]).row_products()
            spectrum = self._spectrum_of(products, signs)
            evidence = spectrum.evidence()
            if (
                len(picks) >= max(len(keep), 1)
                and evidence <= evidences[-1] + self._cost(data) + 1e-6
            ):
                break
            picks.append(pick)
            evidences.append(evidence)
            is_open[pick] = False
            data.job.report("selecting", len(picks))
        return picks, np.diff(evidences).tolist()

    def _backward(
        self, data: Data, Z: Scaled, signs: Array, constant: Array
    ) -> tuple[list[int], list[float]]:
        path = {}

        def weigh(columns: Array) -> Array:
            part = Z.take(columns)
            products = part.row_products()
            spectrum = self._spectrum_of(products, signs)
            path[len(columns)] = spectrum.evidence()
            return path[len(columns)] - self._changed(products, spectrum, signs, part, -1)

        keep = self._plan(data)[0]
        plan = schedule(self.step, constant | copies_of(keep, data), keep)
        order, gains, _ = _featsel.eliminate(data.job, weigh, plan)
        best = max(sorted(path), key=lambda size: path[size] - size * self._cost(data))
        best *= bool(keep) or not constant.all()
        return order[:best].tolist(), gains[:best].tolist()


def _updated(spectrum: Spectrum, candidates: Scaled, sign: int) -> Array:
    rows, columns = candidates.shape
    parts = map(candidates.take, batches(columns, rows + len(SCAN) * spectrum.targets.shape[1]))
    return np.concatenate([[], *(spectrum.evidence_with(part.dense(), sign) for part in parts)])
