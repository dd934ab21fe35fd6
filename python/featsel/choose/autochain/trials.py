"""Cross-validating many chains at the cost of few.

A fold ranks the columns once for each selector. One product of rows serves all sizes, and one
matrix of distances all kernels. A first round, on few rows, finds the views that deserve the
second. Within a round, losers drop out once enough rows have been held out to tell.
"""

import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import chain
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from scipy import special

from featsel.choose.autochain.chains import SIZES, Setting, View, held_out, rank, selectors_for
from featsel.choose.gaussian import SCALINGS
from featsel.metrics.predictions import area_under_roc
from featsel.problem.data import Data
from featsel.problem.folds import Split, even_sample, splits_of
from featsel.problem.target import Labels, class_targets
from featsel.runtime.types import Array, Table

FIRST_KERNELS: list[Setting] = [(0.25, 0.1), (4.0, 0.1)]
KERNELS: list[Setting] = [(gamma, ridge) for gamma in (0.1, 0.5, 2, 8) for ridge in (0.01, 0.1, 1)]
# The most rows that train a kernel in each round, and that a fold holds out.
FIRST_ROWS, SECOND_ROWS, TEST_ROWS = 250, 2000, 500
# The held-out rows after which losers drop out, as counted among balanced classes.
ENOUGH_ROWS = 100


# The most held-out outputs that are kept. Beyond them, the members' are computed again.
KEPT_OUTPUTS = 1 << 23

Key = tuple[View, Setting]


class Trial(NamedTuple):
    view: View
    kernel: Setting
    loss: float
    # The root mean square of its held-out outputs.
    spread: float


def folds_of(
    cv: Any, X: Table, labels: Labels, groups: Any, rng: np.random.RandomState
) -> list[Split]:
    """Those whose training rows have two classes, with no more held-out rows than are needed."""
    # Few rows give noisy estimates and quick fits, so their folds are dealt several times.
    is_dealt = isinstance(cv, Integral) and groups is None
    times = int(np.clip(200 // len(labels.class_of), 1, 3)) if is_dealt else 1
    splits = [
        (train, test[even_sample(labels.class_of[test], TEST_ROWS)])
        for _ in range(times)
        for train, test in splits_of(cv, X, labels, groups, rng, pooled=True)
        if len(train) and len(test) and np.ptp(labels.class_of[train])
    ]
    if len({own for _, test in splits for own in labels.class_of[test].tolist()}) < 2:
        raise ValueError("cv must hold out two classes, in splits that also train on two")
    return splits


class Tournament:
    def __init__(self, data: Data, labels: Labels, splits: list[Split], deadline: float) -> None:
        self.data, self.labels, self.splits, self.deadline = data, labels, splits, deadline
        # The classes of the held-out rows, fold after fold.
        self.truth = np.concatenate([labels.class_of[test] for _, test in self.splits])
        self._orders: dict[tuple[str, int], Array] = {}
        # Of the last round: the rows that trained a kernel, its folds, and any outputs it kept.
        self._rows = self._folds = 0
        self._kept: dict[tuple[Key, int], Array] = {}

    def mean_outputs(self, trials: list[Trial]) -> Array:
        """Held-out rows x machines, averaged over some trials of the last round."""
        spreads, parts = {trial[:2]: trial.spread for trial in trials}, []
        for fold in range(self._folds):
            kept = [(key, self._kept[key, fold]) for key in spreads if (key, fold) in self._kept]
            lacking = [key for key in spreads if (key, fold) not in self._kept]
            outputs = chain(kept, self._outputs(lacking, fold))
            parts.append(sum(own.astype(np.float64) / spreads[key] for key, own in outputs))
        return np.concatenate(parts) / len(trials)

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
        finalists = _best_of_each_view(first, 1)[:count]
        if time.monotonic() > self.deadline:
            return finalists
        views = [trial.view for trial in finalists]
        second = self._round(
            views, KERNELS, SECOND_ROWS, lambda trials: _best_of_each_view(trials, 2)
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
        margins: dict[Key, list[Array]] = {
            (view, kernel): [] for view in views for kernel in (kernels if view.scaling else [None])
        }
        seen, classes, room = 0, len(np.unique(self.truth)), KEPT_OUTPUTS
        self._rows, self._kept = rows, {}
        for fold, (_, test) in enumerate(self.splits):
            for key, outputs in self._outputs(list(margins), fold):
                margins[key].append(_margins(outputs, self.labels.class_of[test]))
                if (room := room - outputs.size) >= 0:
                    self._kept[key, fold] = outputs
            self.data.job.report(f"trying {len(views)} chains", fold + 1, len(self.splits))
            seen, self._folds = seen + len(test), fold + 1
            sizes = np.unique(self.truth[:seen], return_counts=True)[1]
            if len(sizes) == classes and time.monotonic() > self.deadline:
                break
            if len(sizes) == classes and classes**2 / np.sum(1 / sizes) >= ENOUGH_ROWS:
                margins = {own[:2]: margins[own[:2]] for own in survivors(self._judge(margins))}
        return self._judge(margins)

    def _outputs(self, keys: list[Key], fold: int) -> Iterator[tuple[Key, Array]]:
        """Some chains' outputs on a fold's held-out rows."""
        plans: dict[str, dict[View, list[Setting]]] = defaultdict(lambda: defaultdict(list))
        for view, kernel in keys:
            plans[view.selector][view].append(kernel)
        train, test = self.splits[fold]
        basis = train[even_sample(self.labels.class_of[train], self._rows, fold)]
        for selector, plan in plans.items():
            columns = self._order(selector, fold)[: max(view.k for view in plan)]
            data = self.data.take_columns(columns)
            for view, kernel, outputs in held_out(data, self.labels, plan, (train, basis, test)):
                yield (view, kernel), outputs

    def _judge(self, margins: dict[Key, list[Array]]) -> list[Trial]:
        stack = np.array([np.hstack(parts) for parts in margins.values()])
        truth = self.truth[: stack.shape[2]]
        weights, is_binary = class_targets(truth, 2)[1] / len(truth), len(self.labels.classes) == 2
        trials = [
            Trial(*key, _loss(ahead, truth, weights, is_binary), np.sqrt(squares @ weights) or 1.0)
            for key, (ahead, squares) in zip(margins, stack, strict=True)
        ]
        # Between near equals, the one with fewer columns.
        toll = 0.05 * self.error(min(trial.loss for trial in trials))
        return sorted(trials, key=lambda trial: round(trial.loss + toll * np.log2(trial.view.k), 9))


def _margins(outputs: Array, truth: Array) -> Array:
    """Two numbers for each row: its one output, or its class's lead; and its mean square."""
    outputs = outputs.astype(np.float64)
    ahead = outputs[:, 0]
    if outputs.shape[1] > 1:
        is_own = truth[:, None] == np.arange(outputs.shape[1])
        ahead = outputs[is_own] - np.where(is_own, -np.inf, outputs).max(axis=1)
    return np.array([ahead, (outputs**2).mean(axis=1)])


def _best_of_each_view(trials: list[Trial], count: int) -> list[Trial]:
    seen: dict[View, int] = defaultdict(int)
    best = []
    for trial in trials:
        seen[trial.view] += 1
        best += [trial] * (seen[trial.view] <= count)
    return best


def _loss(ahead: Array, truth: Array, weights: Array, is_binary: bool) -> float:
    """1 less the AUC; or with more classes, a balanced error that counts near misses in part."""
    if is_binary:
        return 1 - area_under_roc(ahead, truth == 1)
    return float(weights @ special.ndtr(-4 * ahead / (np.sqrt(weights @ ahead**2) or 1)))
