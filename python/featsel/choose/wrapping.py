"""What the selectors that run another selector share."""

from collections.abc import Callable, Sequence
from dataclasses import field
from inspect import signature
from typing import Annotated, Any, TypeVar

from sklearn import get_config
from sklearn.base import MetaEstimatorMixin, clone, is_regressor
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags
from sklearn.utils.parallel import Parallel, delayed

from featsel.base.capabilities import ONE_OUTPUT, Capabilities
from featsel.base.cut import Size
from featsel.base.ranker import Ranker, Tested
from featsel.base.selector import Selector, learn, store
from featsel.problem.problem import Problem
from featsel.problem.target import Target
from featsel.runtime.parameters import Rule, estimator
from featsel.runtime.threads import Job
from featsel.runtime.types import Array

R = TypeVar("R")

SELECTOR = Rule(
    "a selector",
    lambda value: hasattr(value, "get_support") and not isinstance(value, type),
)


@estimator
class Wrapping(MetaEstimatorMixin, Ranker):
    """A selector that runs another, and takes whatever that one takes.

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

    @property
    def capabilities(self) -> Capabilities:  # type: ignore[override]
        inner = self.selector
        if isinstance(inner, Selector):
            takes = inner.capabilities.but(tasks=inner.capabilities.tasks & ONE_OUTPUT)
        else:
            # Another library's selector refuses for itself what its tags do not tell.
            tags = get_tags(inner).input_tags
            takes = Capabilities(
                gaps=tags.allow_nan,
                nominal=True,
                negatives=not tags.positive_only,
                sparse=tags.sparse,
                weights=takes_weights(inner),
                tasks=ONE_OUTPUT,
            )
        is_tested = isinstance(self, Tested)
        return takes.but(pvalues=is_tested, marginal=False, finds_own_size=True, stops_at_k=False)

    def _setting(self, name: str) -> Any:
        return _setting_of(self, name)

    def _method(self) -> str:
        return f"{type(self).__name__}({type(self.selector).__name__})"

    def _inner(self, problem: Problem) -> Any:
        """An unfitted copy of the selector, set to read X and y as the wrapper has."""
        inner = clone(self.selector)
        if isinstance(inner, Selector):
            settings = {name: self._setting(name) for name in ("keep", "categorical", "n_jobs")}
            inner.set_params(**settings, task=problem.target.task)
        return inner


def _setting_of(selector: Any, name: str) -> Any:
    """The outermost value that is set. A regressor to judge by says that y is a quantity."""
    if not isinstance(selector, Selector):
        return None
    if (value := getattr(selector, name)) is not None or not isinstance(selector, Wrapping):
        return value
    value, model = _setting_of(selector.selector, name), getattr(selector, "estimator", None)
    has_regressor = name == "task" and model is not None and is_regressor(model)
    return "regression" if value is None and has_regressor else value


def fit_on(selector: Any, problem: Problem) -> Any:
    """A fitted copy of any library's selector."""
    own, target = clone(selector), problem.target
    if not isinstance(own, Selector):
        return own.fit(problem.given(), target.y, **weight_arguments(own, weights_of(target)))
    if problem.keep and problem.data.names is None:  # Shuffled copies may have moved them.
        own.set_params(keep=problem.keep)
    return store(own, problem, learn(own, problem))


def weights_of(target: Target) -> Array | None:
    return target.weights if target.is_weighted else None


def takes_weights(model: Any) -> bool:
    """A meta-estimator hands any keyword on to the estimator within."""
    parameters = signature(model.fit).parameters.values()
    return any(own.name == "sample_weight" or own.kind is own.VAR_KEYWORD for own in parameters)


def weight_arguments(model: Any, weights: Array | None) -> dict[str, Array]:
    """For the model's `fit`. A pipeline's last step gets them, unless metadata is routed."""
    if weights is None:
        return {}
    if isinstance(model, Pipeline) and not get_config()["enable_metadata_routing"]:
        step, last = model.steps[-1]
        return {f"{step}__{name}": own for name, own in weight_arguments(last, weights).items()}
    if not takes_weights(model):
        raise ValueError(f"{type(model).__name__} takes no sample_weight")
    return {"sample_weight": weights}


def for_workers(problem: Problem) -> Problem:
    """Quick to take rows of, and without the progress bar, which cannot travel."""
    return problem.by_rows().run_by(problem.data.owner, Job(1))


def constant_columns(problem: Problem) -> Array:
    extent = problem.data.extent(allow_nan=True)
    if not problem.target.weights.all():
        return constant_columns(problem.without_weightless())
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
