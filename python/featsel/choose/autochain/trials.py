"""Cross-validating many chains at the cost of few.

A fold ranks the columns once for each selector. One product of rows serves all sizes, and one
matrix of distances all kernels. A first round, on few rows, finds the views that deserve the
second. Within a round, losers drop out once enough rows have been held out to tell.
"""

import time
from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import special

from featsel.choose.autochain.chains import SIZES, Setting, View, held_out, rank, selectors_for
from featsel.choose.gaussian import SCALINGS
from featsel.metrics.predictions import area_under_roc
from featsel.problem.data import Data
from featsel.problem.folds import dealt_folds, even_sample
from featsel.problem.target import Labels, class_targets
from featsel.runtime.types import Array

FIRST_KERNELS: list[Setting] = [(0.25, 0.1), (4.0, 0.1)]
KERNELS: list[Setting] = [(gamma, ridge) for gamma in (0.1, 0.5, 2, 8) for ridge in (0.01, 0.1, 1)]
# The most rows that train a kernel in each round, and that a fold holds out.
FIRST_ROWS, SECOND_ROWS, TEST_ROWS = 250, 2000, 500
# The held-out rows after which losers drop out, as counted among balanced classes.
ENOUGH_ROWS = 100


class Trial(NamedTuple):
    view: View
    kernel: Setting
    loss: float
    # Held-out rows x machines, and their root mean square.
    outputs: Array
    spread: float


class Tournament:
    def __init__(
        self, data: Data, labels: Labels, folds: int, rng: np.random.RandomState, deadline: float
    ) -> None:
        self.data, self.labels, self.deadline = data, labels, deadline
        # Few rows give noisy estimates and quick fits, so their folds are dealt several times.
        self.splits = [
            (train, test[even_sample(labels.class_of[test], TEST_ROWS)])
            for _ in range(int(np.clip(200 // data.rows, 1, 3)))
            for train, test in dealt_folds(labels, folds, rng)
        ]
        # The classes of the held-out rows, fold after fold.
        self.truth = np.concatenate([labels.class_of[test] for _, test in self.splits])
        self._orders: dict[tuple[str, int], Array] = {}

    def run(self) -> list[Trial]:
        """The finalists, best first, each with its best kernel."""
        views = self._views()
        # Fewer finalists where each costs more.
        count = int(np.clip(12_000 // min(self.data.rows, SECOND_ROWS), 1, 20))
        first = self._round(
            views,
            FIRST_KERNELS,
            FIRST_ROWS,
            lambda trials: trials[: max(4 * count, len(trials) // 2)],
        )
        finalists = [trial.view for trial in _best_of_each_view(first, 1)[:count]]
        if time.monotonic() > self.deadline:
            return _best_of_each_view(first, 1)[:count]
        second = self._round(
            finalists, KERNELS, SECOND_ROWS, lambda trials: _best_of_each_view(trials, 2)
        )
        return _best_of_each_view(second, 1)

    def error(self, loss: float) -> float:
        """About the standard error of a loss."""
        return float(np.sqrt(max(loss, 1 / self.data.rows) / min(self.data.rows, len(self.truth))))

    def _views(self) -> list[View]:
        # On zeros and ones, roots change nothing.
        is_binary = all(np.isin(part, [0, 1]).all() for part in np.split(self.data.stored, [100]))
        return [
            View(selector, k, scaling)
            for selector in selectors_for(self.labels)
            for k in sorted({min(size, len(self._order(selector, 0))) for size in SIZES})
            for scaling in [None, *SCALINGS[: -1 if is_binary else None]]
        ]

    def _order(self, selector: str, fold: int) -> Array:
        if (selector, fold) not in self._orders:
            train = self.splits[fold][0]
            order = rank(selector, self.data.take_rows(train), self.labels.class_of[train])
            self._orders[selector, fold] = order
        return self._orders[selector, fold]

    def _round(
        self,
        views: list[View],
        kernels: list[Setting],
        rows: int,
        survivors: Callable[[list[Trial]], list[Trial]],
    ) -> list[Trial]:
        """The trials that lasted, best first."""
        outputs: dict[tuple[View, Setting], list[Array]] = {
            (view, kernel): [] for view in views for kernel in (kernels if view.scaling else [None])
        }
        seen, classes = 0, len(np.unique(self.truth))
        for fold, (train, test) in enumerate(self.splits):
            plans: dict[str, dict[View, list[Setting]]] = defaultdict(lambda: defaultdict(list))
            for view, kernel in outputs:
                plans[view.selector][view].append(kernel)
            basis = train[even_sample(self.labels.class_of[train], rows, fold)]
            for selector, plan in plans.items():
                data = self.data.take_columns(
                    self._order(selector, fold)[: max(view.k for view in plan)]
                )
                for view, kernel, new in held_out(data, self.labels, plan, (train, basis, test)):
                    outputs[view, kernel].append(new)
            self.data.job.report(f"trying {len(views)} chains", fold + 1, len(self.splits))
            seen += len(test)
            sizes = np.unique(self.truth[:seen], return_counts=True)[1]
            if len(sizes) == classes and time.monotonic() > self.deadline:
                break
            if len(sizes) == classes and classes**2 / np.sum(1 / sizes) >= ENOUGH_ROWS:
                outputs = {
                    trial[:2]: outputs[trial[:2]] for trial in survivors(self._judge(outputs))
                }
        return self._judge(outputs)

    def _judge(self, outputs: dict[tuple[View, Setting], list[Array]]) -> list[Trial]:
        stack = np.array([np.concatenate(parts) for parts in outputs.values()], np.float64)
        truth = self.truth[: stack.shape[1]]
        weights = class_targets(truth, 2)[1] / len(truth)
        spreads = np.sqrt((stack**2).mean(axis=2) @ weights)
        trials = [
            Trial(*key, _loss(own, truth, weights), own, spread or 1.0)
            for key, own, spread in zip(outputs, stack, spreads, strict=True)
        ]
        # Between near equals, the one with fewer columns.
        toll = 0.05 * self.error(min(trial.loss for trial in trials))
        return sorted(trials, key=lambda trial: round(trial.loss + toll * np.log2(trial.view.k), 9))


def _best_of_each_view(trials: list[Trial], count: int) -> list[Trial]:
    seen: dict[View, int] = defaultdict(int)
    best = []
    for trial in trials:
        seen[trial.view] += 1
        best += [trial] * (seen[trial.view] <= count)
    return best


def _loss(outputs: Array, truth: Array, weights: Array) -> float:
    """1 less the AUC; or with more classes, a balanced error that counts near misses in part."""
    if outputs.shape[1] == 1:
        return 1 - area_under_roc(outputs[:, 0], truth == 1)
    is_own = truth[:, None] == np.arange(outputs.shape[1])
    ahead = outputs[is_own] - np.where(is_own, -np.inf, outputs).max(axis=1)
    return float(weights @ special.ndtr(-4 * ahead / (np.sqrt(weights @ ahead**2) or 1)))
