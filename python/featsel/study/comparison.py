"""Running a study."""

import time
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone, is_classifier
from sklearn.metrics import check_scoring
from sklearn.utils import check_random_state

from featsel.base.cut import Size, count_of
from featsel.base.printable import Printable
from featsel.base.selector import Selector
from featsel.choose.curve import Rows, best_columns, ranking_up_to, score_choices
from featsel.choose.judge import SCORINGS
from featsel.choose.wrapping import SELECTOR, run_each
from featsel.problem.containers import as_container
from featsel.problem.folds import Folds, Split, splits_of, take_rows
from featsel.problem.read_target import read_target
from featsel.problem.task import Task
from featsel.problem.vectors import require_same_order
from featsel.runtime.parameters import list_of, optional, require, rule_of
from featsel.runtime.threads import Job
from featsel.runtime.types import Array, Table

FIELDS = ("dataset", "selector", "k", "classifier", "split", "n_selected", "seconds", "score")


class Results(Printable):
    """A tidy table, with a row for each data set, selector, `k`, classifier and split.

    `n_selected` counts the columns, `seconds` is the time of the selector's fit, and a larger
    `score` is better. `results["score"]` is a column as an array; `to_pandas` and `to_polars`
    give all.
    """

    def where(self, **values: Any) -> "Results":
        """The rows with these values, as in `results.where(classifier="SVC")`."""
        rows = np.all([self[name] == value for name, value in values.items()], axis=0)
        if not rows.any():
            raise ValueError(f"no result has {values}")
        return Results(self.title, {name: self[name][rows] for name in self.columns})

    def means(
        self, rows: str = "dataset", columns: str = "selector", of: str = "score"
    ) -> tuple[list[Any], list[Any], Array]:
        """The values of two fields as they first appear, and the mean for each pair of them."""
        labels, places = [], []
        for name in rows, columns:
            numbers: dict[Any, int] = {}
            places.append(
                [numbers.setdefault(value, len(numbers)) for value in self[name].tolist()]
            )
            labels.append(list(numbers))
        sums, counts = np.zeros((2, *map(len, labels)))
        np.add.at(sums, tuple(places), self[of])
        np.add.at(counts, tuple(places), 1)
        return labels[0], labels[1], sums / np.where(counts > 0, counts, np.nan)


class Choice(NamedTuple):
    """What a selector chose at each size."""

    columns: list[Array]
    seconds: float


def compare(
    selectors: Any,
    classifiers: Any,
    datasets: Any,
    ks: Sequence[Any] | None = None,
    cv: Any = 5,
    *,
    scoring: Any = None,
    leaky: bool = False,
    random_state: Any = 0,
    verbose: bool = False,
) -> Results:
    """Cross-validates every selector, size and classifier on every data set.

    A selector is fitted once on each split's training rows. Within `joblib.parallel_config`,
    the splits are spread over workers.

    Parameters
    ----------
    selectors : dict or list
        By name, or named after their classes. None stands for all columns.
    classifiers : dict or list
        Likewise. Put any scaling in a chain with them. Regressors serve for a numeric y.
    datasets : dict
        By name: `(X, y)`, `(X, y, groups)`, what a `make_*` function returns, or a dict with
        `X`, `y` and perhaps `groups`.
    ks : list, optional
        Counts, fractions or "log2". By default each selector keeps its own size.
    cv : int or splitter, default=5
        An int makes shuffled, stratified folds. All methods get the same ones.
    scoring : str or scorer, optional
        As in scikit-learn. By default the balanced accuracy, or R^2 for regressors.
    leaky : bool, default=False
        Select on all rows, test rows included, as some papers do. The scores are then too high.
    random_state : int, default=0
    verbose : bool, default=False

    Examples
    --------
    >>> from sklearn.neighbors import KNeighborsClassifier
    >>> from featsel import FTest, ReliefF, study
    >>> from featsel.datasets import make_xor
    >>> data = {"xor": make_xor(200, 20, random_state=0)}
    >>> results = study.compare([FTest(), ReliefF()], [KNeighborsClassifier()], data, ks=[2])
    >>> results.means()[1], results.means()[2].round(1)
    (['FTest', 'ReliefF'], array([[0.5, 1. ]]))
    """
    selectors, classifiers = _named(selectors, "selectors"), _named(classifiers, "classifiers")
    if not (isinstance(datasets, Mapping) and datasets):
        raise ValueError("datasets must be a dict such as {'name': (X, y)}")
    if ks is not None and (
        not list_of("", rule_of(Size).accepts).accepts(ks)
        or isinstance(ks, str)
        or None in ks
        or len(set(ks)) < len(ks)
    ):
        raise ValueError(f"ks must be a list of distinct counts, fractions or 'log2', not {ks!r}")
    require(rule_of(Folds), cv=cv)
    if len(set(map(is_classifier, classifiers.values()))) > 1:
        raise ValueError("classifiers must be all classifiers, or all regressors")
    for label, own in selectors.items():
        require(optional(SELECTOR), **{f"the selector {label!r}": own})
    task: Task = "classification" if all(map(is_classifier, classifiers.values())) else "regression"
    models = {
        name: (own, check_scoring(own, scoring or SCORINGS[task]))
        for name, own in classifiers.items()
    }
    sizes, rows = [None] if ks is None else list(ks), []
    problems = {name: _problem(name, own, task, cv, random_state) for name, own in datasets.items()}
    with Job(label="compare" if verbose else None) as job:
        for name, (X, target, splits) in problems.items():
            methods = {
                label: _choose(own, X, target.y, sizes, task) if leaky else own
                for label, own in selectors.items()
            }
            tasks = [(methods, models, X, target.y, sizes, task, split) for split in splits]
            for number, found in enumerate(run_each(job, f"{name}, split", _run_split, tasks)):
                rows += [(name, *row[:3], number, *row[3:]) for row in found]
    table = {
        field: np.array(values) if at > 3 else np.fromiter(values, object)
        for at, (field, values) in enumerate(zip(FIELDS, zip(*rows, strict=True), strict=True))
    }
    return Results(f"{len(rows):,} results" + ", selected on all rows" * leaky, table)


def _named(items: Any, what: str) -> dict[str, Any]:
    if not isinstance(items, Mapping | Sequence) or not items:
        raise ValueError(f"{what} must be a dict or a list, with at least one")
    if isinstance(items, Mapping):
        return dict(items)
    names = ["all" if item is None else type(item).__name__ for item in items]
    if len(set(names)) < len(names):
        raise ValueError(f"two of the {what} are of one class; name them in a dict")
    return dict(zip(names, items, strict=True))


def _problem(
    name: str, dataset: Any, task: Task, cv: Any, seed: Any
) -> tuple[Table, Any, list[Split]]:
    try:
        X, y, groups = _parts(dataset)
        require_same_order(X, y=y, groups=groups)
        target = read_target(y, None, X.shape[0], "compare", task)
        target.require_variety("compare")
        return X, target, splits_of(cv, X, target, groups, check_random_state(seed))
    except ValueError as error:
        raise ValueError(f"the data set {name!r}: {error}") from None


def _parts(dataset: Any) -> tuple[Table, Any, Any]:
    if isinstance(dataset, tuple | list) and len(dataset) in (2, 3):
        # A `make_*` result ends with the relevant columns.
        is_groups = len(dataset) == 3 and len(dataset[2]) == len(dataset[1]) > len(set(dataset[2]))
        return as_container(dataset[0]), dataset[1], dataset[2] if is_groups else None
    if isinstance(dataset, Mapping) and {"X", "y"} <= dataset.keys():
        return as_container(dataset["X"]), dataset["y"], dataset.get("groups")
    raise ValueError("it must be (X, y), or a dict with X, y and perhaps groups")


def _choose(selector: Any, X: Table, y: Array, sizes: list[Any], task: Task) -> Choice:
    if selector is None:
        return Choice([np.arange(X.shape[1])] * len(sizes), 0.0)
    counts, own, start = (
        [count_of(k, X.shape[1]) for k in sizes],
        clone(selector),
        time.perf_counter(),
    )
    if isinstance(own, Selector):
        own.set_params(task=task)
    if None not in counts:
        own = ranking_up_to(own, max(filter(None, counts), default=0))
    own.fit(X, y)
    seconds, as_fitted = time.perf_counter() - start, own.get_support(indices=True)
    return Choice([as_fitted if k is None else best_columns(own, k) for k in counts], seconds)


def _run_split(
    methods: dict[str, Any],
    models: dict[str, Any],
    X: Table,
    y: Array,
    sizes: list[Any],
    task: Task,
    split: Split,
) -> list[tuple[Any, ...]]:
    train, test = (Rows(take_rows(X, rows), y[rows]) for rows in split)
    choices = {
        name: own if isinstance(own, Choice) else _choose(own, train.X, train.y, sizes, task)
        for name, own in methods.items()
    }
    every = [
        (name, k, columns, choice.seconds)
        for name, choice in choices.items()
        for k, columns in zip(sizes, choice.columns, strict=True)
    ]
    rows = []
    for classifier, (model, scorer) in models.items():
        scores = score_choices([columns for _, _, columns, _ in every], model, scorer, train, test)
        for (name, k, columns, seconds), score in zip(every, scores, strict=True):
            rows.append((name, k, classifier, len(columns), seconds, score))
    return rows
