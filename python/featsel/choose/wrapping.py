"""What the selectors that run another selector share."""

from collections.abc import Callable, Sequence
from dataclasses import field
from typing import Annotated, Any, TypeVar

from sklearn.base import MetaEstimatorMixin, clone
from sklearn.utils import get_tags
from sklearn.utils.parallel import Parallel, delayed

from featsel.base.ranker import Ranker
from featsel.base.selector import Selector, Size
from featsel.problem.data import Data
from featsel.problem.target import Labels
from featsel.runtime.parameters import Rule, estimator
from featsel.runtime.threads import Job
from featsel.runtime.types import Array

R = TypeVar("R")

SELECTOR = Rule(
    "a selector",
    lambda value: hasattr(value, "get_support") and not isinstance(value, type),
)
HANDED_DOWN = ("keep", "categorical", "task", "n_jobs")


@estimator
class Wrapping(MetaEstimatorMixin, Ranker):
    """`_learn` sets `_merits`, by which the columns are ordered.

    Parameters
    ----------
    selector
        The selector to run. Its `keep`, `categorical`, `task` and `n_jobs` hold unless they are set
        here.
    k
        A cap on the columns to keep. It can be changed after `fit`.
    """

    selector: Annotated[Any, SELECTOR] = field(kw_only=False)
    k: Size = None

    # The inner selector refuses what it cannot take.
    _takes_nominal = _takes_numeric_target = True
    _finds_own_size = True

    @property
    def _takes_nan(self) -> bool:  # type: ignore[override]
        return get_tags(self.selector).input_tags.allow_nan

    def _setting(self, name: str) -> Any:
        own = getattr(self, name)
        if own is not None:
            return own
        return self.selector._setting(name) if isinstance(self.selector, Selector) else None

    def _inner(self, target: Any) -> Any:
        """An unfitted copy of the selector. A part of y must not be read as another task."""
        inner = clone(self.selector)
        if not isinstance(inner, Selector):
            return inner
        inner.set_params(**{name: self._setting(name) for name in HANDED_DOWN})
        return inner.set_params(
            task="classification" if isinstance(target, Labels) else "regression"
        )

    def _merit(self) -> Array:
        return self._merits

    def __sklearn_tags__(self) -> Any:
        tags, inner = super().__sklearn_tags__(), get_tags(self.selector).input_tags
        tags.input_tags.sparse, tags.input_tags.positive_only = inner.sparse, inner.positive_only
        return tags


def constant_columns(data: Data) -> Array:
    extent = data.extent(allow_nan=True)
    return (extent.spans == 0) & ~extent.has_gaps


def run_each(
    job: Job, stage: str, work: Callable[..., R], tasks: Sequence[tuple[Any, ...]]
) -> list[R]:
    """One after another, as each has all the cores, unless joblib's `parallel_config` says more."""
    results = []
    calls = (delayed(_run)(f"{stage} {at}", work, task) for at, task in enumerate(tasks, 1))
    for result in Parallel(return_as="generator")(calls):
        results.append(result)
        job.report(stage, len(results), len(tasks))
    return results


def _run(place: str, work: Callable[..., R], task: tuple[Any, ...]) -> R:
    try:
        return work(*task)
    except ValueError as error:
        raise ValueError(f"on the rows of {place}: {error}") from error
