"""Selection by the Bayesian evidence of a least-squares SVM."""

from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np

from featsel import _featsel
from featsel.base.capabilities import Capabilities
from featsel.base.result import Result
from featsel.base.search import Search, path_of, plan_of
from featsel.models.evidence import SCAN, Spectrum
from featsel.numerics.kernels import Kernelized, kernel_values, require_kernel_memory
from featsel.numerics.scaled import Scaled, standardized
from featsel.numerics.ties import best_of
from featsel.problem.problem import Problem
from featsel.runtime.blas import ONE_BLAS_THREAD
from featsel.runtime.memory import batches
from featsel.runtime.parameters import NonNegative, estimator
from featsel.runtime.records import Schedule
from featsel.runtime.threads import Job
from featsel.runtime.types import Array
from featsel.selectors.schedule import Step, schedule


@estimator
class EvidenceSearch(Kernelized, Search):
    """The columns that give a least-squares SVM the greatest evidence (Van Gestel et al., 2002).

    Forwards (Lu et al., 2003), it adds the best column until the evidence stops rising.
    Backwards, it removes columns down to one and takes the best set on the way, and so sees
    columns that matter only together, given a nonlinear kernel.
    With a linear kernel all candidates share one
    decomposition. With another, each needs its own, so filter wide data first.

    Parameters
    ----------
    k : int, float, {"log2", "all"} or None, default=None
        How many columns to keep, as a count or a fraction. None is 10, unless another limit or the
        method itself sets the size. It can be changed after `fit`.
    n_jobs : int or None, default=None
        The number of threads. None uses all available cores.
    verbose : bool, int or None, default=None
        Show a progress bar. None shows it after three seconds, in a terminal or a notebook.
    keep : names, positions, mask or None, default=None
        Columns that are always kept. They count towards `k`.
    categorical : names, positions, mask or None, default=None
        More columns to read as unordered categories, beside those that hold text.
    task : {"classification", "regression"} or None, default=None
        Whether y holds classes or a quantity. None tells from its values.
    textbook : bool, default=False
        Follow the published formula exactly, without featsel's corrections to it.
    kernel : {"linear", "poly", "rbf"}, default="linear"
        The kernel: x.z; (x.z + coef0)**degree; or exp(-gamma |x - z|**2).
    degree : int, default=3
        The polynomial kernel's degree.
    coef0 : float or None, default=None
        The polynomial kernel's constant. None is the rows' mean squared distance from their centre,
        so that the highest power does not drown the others on wide data.
    gamma : float or None, default=None
        The Gaussian kernel's factor. None sets it from the data.
    direction : {"forward", "backward"}, default="forward"
        Whether to add columns or to remove them.
    step : int, float or {"halving"}, default=1
        What a round drops: a count, or a fraction of what remains. 'halving' is CLOP's schedule: to
        the next power of two, and then by halves.
    column_cost : float or None, default=None
        The log evidence that each column must add. None is the logarithm of the number of columns,
        which allows for the best of many being noise. 0 is the papers' rule.
    scale : bool, default=True
        Give each column unit variance. Columns are always centred.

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

    direction: Literal["forward", "backward"] = "forward"
    step: Step = 1
    column_cost: NonNegative | None = None
    scale: bool = True

    @property
    def capabilities(self) -> Capabilities:  # type: ignore[override]
        return Capabilities(finds_own_size=True, stops_at_k=self.direction == "forward")

    @ONE_BLAS_THREAD
    def _learn(self, problem: Problem) -> Result:
        data, target = problem.data, problem.labels
        require_kernel_memory(data.rows, data.owner)
        (Z, spread, _), signs = standardized(data, self.scale), target.signs()
        nothing = Spectrum(np.zeros((data.rows, data.rows)), signs)
        judge, plan, constant = (
            Evidence(self._spectrum_of, self.kernel == "linear", signs),
            plan_of(self, problem),
            spread.constant,
        )
        cost = np.log(data.columns) if self.column_cost is None else self.column_cost
        if self.direction == "forward":
            picks = _featsel.search(data.job, Forward(judge, Z, ~constant, cost), plan)
        else:
            rounds = schedule(self.step, constant, plan.keep)
            picks = _backward(data.job, judge, Z, rounds, cost)
        if constant.all() and not plan.keep:
            picks = _first(picks, 0)
        varied, scores = np.flatnonzero(~spread.constant), np.zeros(data.columns)
        scores[varied] = _updated(nothing, Z.take(varied), 1) - nothing.evidence()
        return path_of(self, problem, picks, scores.clip(0), constant)

    def _spectrum_of(self, products: Array, signs: Array) -> Spectrum:
        kernels = self._kernels(products, (0.25, 1, 4))
        spectra = (Spectrum(kernel_values(kernel, products), signs) for kernel in kernels)
        return max(spectra, key=Spectrum.evidence)


class Evidence(NamedTuple):
    """Weighs sets of columns, each given by the products of its rows."""

    spectrum_of: Callable[[Array, Array], Spectrum]
    is_linear: bool
    signs: Array

    def spectrum(self, products: Array) -> Spectrum:
        return self.spectrum_of(products, self.signs)

    def changed(self, products: Array, spectrum: Spectrum, candidates: Scaled, sign: int) -> Array:
        """The evidence with each candidate added (1) or removed (-1)."""
        if self.is_linear:
            return _updated(spectrum, candidates, sign)
        blocks = (candidates.take(block).dense() for block in candidates.blocks())
        changed = (products + sign * np.outer(x, x) for block in blocks for x in block.T)
        return np.array([self.spectrum(own).evidence() for own in changed])


class Forward:
    """Proposes the column that raises the evidence most, if that is more than its `cost`."""

    def __init__(self, judge: Evidence, Z: Scaled, is_open: Array, cost: float) -> None:
        self.judge, self.Z, self.is_open, self.cost = judge, Z, is_open, cost
        self.products, self.is_empty = np.zeros((Z.shape[0],) * 2), True
        self.spectrum = judge.spectrum(self.products)
        # The last proposal's products and spectrum, which `accept` would compute again.
        self.trials: dict[int, tuple[Array, Spectrum]] = {}

    def propose(self) -> int | None:
        if not len(left := np.flatnonzero(self.is_open)):
            return None
        evidences = self.judge.changed(self.products, self.spectrum, self.Z.take(left), 1)
        column = int(left[best_of(evidences, 1)[0]])
        self.trials = {column: self._with(column)}
        rise = self.trials[column][1].evidence() - self.spectrum.evidence()
        return column if self.is_empty or rise > self.cost + 1e-6 else None

    def accept(self, column: int) -> float:
        before = self.spectrum.evidence()
        self.products, self.spectrum = self.trials.get(column) or self._with(column)
        self.is_open[column] = self.is_empty = False
        return self.spectrum.evidence() - before

    def _with(self, column: int) -> tuple[Array, Spectrum]:
        products = self.products + self.Z.take([column]).row_products()
        return products, self.judge.spectrum(products)


def _backward(
    job: Job, judge: Evidence, Z: Scaled, rounds: Schedule, cost: float
) -> "_featsel.Picks":
    """The best set on the way down to one column."""
    path = {}

    def weigh(columns: Array) -> Array:
        part = Z.take(columns)
        products = part.row_products()
        spectrum = judge.spectrum(products)
        path[len(columns)] = spectrum.evidence()
        return path[len(columns)] - judge.changed(products, spectrum, part, -1)

    picks = _featsel.eliminate(job, weigh, rounds)["picks"]
    return _first(picks, max(sorted(path), key=lambda size: path[size] - size * cost))


def _first(picks: "_featsel.Picks", count: int) -> "_featsel.Picks":
    return {"order": picks["order"][:count], "gains": picks["gains"][:count]}


def _updated(spectrum: Spectrum, candidates: Scaled, sign: int) -> Array:
    rows, columns = candidates.shape
    parts = map(candidates.take, batches(columns, rows + len(SCAN) * spectrum.targets.shape[1]))
    return np.concatenate([[], *(spectrum.evidence_with(part.dense(), sign) for part in parts)])
