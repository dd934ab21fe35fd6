"""Selectors whose statistics add up over batches of rows."""

from abc import abstractmethod
from typing import Any, Self

import numpy as np

from featsel.base.ranker import Ranker
from featsel.base.selector import Weighted
from featsel.numerics.tally import Tally
from featsel.problem.containers import as_container
from featsel.problem.data import Data
from featsel.problem.lazy import refuse_lazy
from featsel.problem.target import Labels, TooFewRows
from featsel.problem.vectors import require_same_order
from featsel.runtime.parameters import check_parameters
from featsel.runtime.types import Array, Table


class Mergeable(Weighted, Ranker):
    """A subclass turns a `Tally` into scores, and may count more into it."""

    _takes_nan = _is_marginal = True

    @abstractmethod
    def _scores(self, tally: Tally) -> Array: ...

    def _count(self, data: Data, target: Any, backgrounds: Any = None) -> Tally:
        """To add it to an earlier tally, pass that one's `backgrounds`."""
        return Tally.of(data, target)

    def _learn(self, data: Data, target: Any) -> tuple[Array, Array]:
        return self._conclude(self._count(data, target))

    def _conclude(self, tally: Tally) -> tuple[Array, Array]:
        scores = self._scores(tally)
        self._tally = tally.plain()
        return scores, tally.summary.constant

    def partial_fit(
        self, X: Table, y: Any, sample_weight: Any = None, *, classes: Any = None
    ) -> Self:
        """Adds a batch of rows to those seen so far. The result is that of one `fit` on them all.

        A batch may lack classes. Until the rows so far could be fitted, there are no results. The
        first batch tells whether y is numeric, unless `task` does. `classes` says that it is not.
        """
        check_parameters(self)
        refuse_lazy(X)
        X, earlier = as_container(X), None
        require_same_order(X, y=y, sample_weight=sample_weight)
        if np.shape(sample_weight) == X.shape[:1] and not np.any(sample_weight):
            return self
        task = "classification" if classes is not None else self.task
        if hasattr(self, "_tally"):
            self._require_columns(X)
            earlier = Tally.from_plain(self._tally)
        with self._job() as job:
            data = self._data(X, job, self._schema if earlier else None)
            target = self._batch(y, sample_weight, data.rows, task, earlier)
            if classes is not None and isinstance(target, Labels):
                _require_among(target, classes)
            tally = self._count(data, target, earlier.backgrounds if earlier else None)
        tally = earlier + tally if earlier else tally
        try:
            tally.require_variety(data.owner)
            return self._finish(X, data, *self._conclude(tally))
        except TooFewRows as error:
            self._shortfall = f"%(name)s needs more batches: {str(error).replace('%', '%%')}"
            self._remember(data.schema)
            self._tally = tally.plain()
            return self

    def _batch(
        self, y: Any, weights: Any, rows: int, task: str | None, earlier: Tally | None
    ) -> Any:
        if earlier is None:
            return self._target(y, weights, rows, task)
        own = "regression" if earlier.classes is None else "classification"
        target = self._target(y, weights, rows, own)
        # Whole numbers were taken for classes, unless the user said so.
        is_guess = task is None and isinstance(target, Labels) and earlier.classes is not None
        if is_guess and _has_fractions(target.classes) and not _has_fractions(earlier.classes):
            raise ValueError(
                "y has fractions, but earlier rows were taken for classes; fit again with task set"
            )
        return target


def _require_among(labels: Labels, classes: Any) -> None:
    if not (known := np.isin(labels.classes, classes)).all():
        raise ValueError(
            f"y has the label {labels.name(int(known.argmin()))}, which is not in classes"
        )


def _has_fractions(classes: Any) -> bool:
    return classes.dtype.kind == "f" and bool((np.rint(classes) != classes).any())
