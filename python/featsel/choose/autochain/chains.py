"""The chains that `AutoChain` chooses among: a selector, a size, a scaling and a classifier."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from featsel.base.learner import linear_outputs
from featsel.base.search import search_on
from featsel.base.selector import learn
from featsel.choose import gaussian
from featsel.models.naive_bayes import NaiveBayes
from featsel.numerics.ties import best_of
from featsel.problem.data import Data
from featsel.problem.folds import even_sample
from featsel.problem.problem import Problem
from featsel.problem.read_target import read_labels
from featsel.problem.target import Labels, class_targets
from featsel.runtime.types import Array
from featsel.selectors.information import MRMR
from featsel.selectors.neighbours.relief import ReliefF
from featsel.selectors.univariate import S2N, FisherScore

SIZES = (1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000, 10_000)
MOST_PICKS = 200
# ReliefF and a member's kernel take time in the square of their rows, or more.
RELIEF_ROWS, MEMBER_ROWS = 4000, 6000


class View(NamedTuple):
    """Columns, and how they are scaled. Without a scaling, the classifier is naive Bayes."""

    selector: str
    k: int
    scaling: str | None


# gamma and the ridge; None for naive Bayes.
Setting = tuple[float, float] | None


def selectors_for(labels: Labels) -> list[str]:
    """One that sees columns alone, one that sees interactions, and one that avoids repeats."""
    has_spreads = len(labels.sizes) == 2 and labels.sizes.min() > 3
    return ["S2N" if has_spreads else "FisherScore", "ReliefF", "MRMR"]


def rank(selector: str, data: Data, class_of: Array) -> Array:
    """The best columns, in order."""
    if selector == "ReliefF" and data.rows > RELIEF_ROWS:
        rows = even_sample(class_of, RELIEF_ROWS)
        data, class_of = data.take_rows(rows), class_of[rows]
    problem = Problem(data, read_labels(class_of, data.rows, data.owner))
    if selector == "MRMR":
        return search_on(MRMR(MOST_PICKS), problem, data.job).picks
    ranker = {"S2N": S2N, "FisherScore": FisherScore, "ReliefF": ReliefF}[selector]()
    result = learn(ranker, problem, data.job)
    keys = np.where(result.mask_of(result.constant), -1e300, result.scores)
    return best_of(keys, min(SIZES[-1], data.columns))


def held_out(
    data: Data, labels: Labels, plan: dict[View, list[Setting]], rows: tuple[Array, Array, Array]
) -> Iterator[tuple[View, Setting, Array]]:
    """The outputs of one selector's chains on one fold, rows x machines.

    `data` has its columns in order. `rows` are those that train naive Bayes, those that train a
    kernel, and those that are held out.
    """
    train, basis, test = rows
    both = data.take_rows(np.r_[basis, test])
    targets = class_targets(labels.class_of[basis], len(labels.classes))
    for scaling in dict.fromkeys(view.scaling for view in plan):
        views = sorted(view for view in plan if view.scaling == scaling)
        if scaling is None:
            known, new = data.take_rows(train), data.take_rows(test)
            for view in views:
                model = _naive_bayes(known.take_columns(slice(view.k)), labels.class_of[train])
                outputs = linear_outputs(new.take_columns(slice(view.k)), *model)
                yield view, None, _centred(_for_all(outputs, labels, train))
            continue
        all_distances = gaussian.squared_distances(both, len(basis), scaling, [v.k for v in views])
        for view, distances in zip(views, all_distances, strict=True):
            kernels = sorted(filter(None, plan[view]))
            for kernel, outputs in zip(
                kernels, gaussian.try_each(distances, *targets, kernels), strict=True
            ):
                yield view, kernel, _centred(outputs)


def fit_member(
    view: View, kernel: Setting, data: Data, labels: Labels, seed: int
) -> dict[str, Any]:
    """On a view's columns. The `seed` chooses its rows, if there are too many."""
    if kernel is None or view.scaling is None:
        return {"rows": np.empty(0, int), "linear": _naive_bayes(data, labels.class_of)}
    rows = even_sample(labels.class_of, MEMBER_ROWS, seed)
    targets = class_targets(labels.class_of[rows], len(labels.classes))
    machine = gaussian.train(data.take_rows(rows), *targets, view.scaling, *kernel)
    return {"rows": rows, "machine": machine}


def member_outputs(member: dict[str, Any], basis: Data, data: Data) -> Array:
    data = data.take_columns(member["columns"])
    if "linear" in member:
        return _centred(linear_outputs(data, *member["linear"]))
    basis = basis.take_rows(member["rows"]).take_columns(member["columns"])
    return _centred(gaussian.outputs(member["machine"], basis, data))


def _naive_bayes(data: Data, class_of: Array) -> tuple[Array, Array]:
    """Weights and intercepts, for equal priors."""
    model = NaiveBayes(n_jobs=data.job.threads).fit(data.values, class_of)
    priors = np.log(np.unique(class_of, return_counts=True)[1])
    return model.coef_, model.intercept_ - (np.diff(priors) if len(priors) == 2 else priors)


def _for_all(outputs: Array, labels: Labels, train: Array) -> Array:
    """A class that the training rows lack, as whole groups may, gets each row's least output."""
    present = np.unique(labels.class_of[train])
    if len(present) == len(labels.classes):
        return outputs
    outputs = np.c_[np.zeros(len(outputs)), outputs] if len(present) == 2 else outputs
    wide = outputs.min(axis=1, keepdims=True).repeat(len(labels.classes), axis=1)
    wide[:, present] = outputs
    return wide


def _centred(outputs: Array) -> Array:
    """What all of a row's classes share says nothing."""
    return outputs - outputs.mean(axis=1, keepdims=True) if outputs.shape[1] > 1 else outputs
