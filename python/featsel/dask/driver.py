"""Choosing the distributed form of a selector, and transforming lazily."""

import operator
from dataclasses import replace
from functools import partial, reduce
from typing import Any

import numpy as np
from sklearn.base import clone

from featsel.base.mergeable import Mergeable
from featsel.base.selector import Selector
from featsel.dask import gram_schmidt, information
from featsel.dask.grid import Grid, computed, shared, task, tree
from featsel.numerics.tally import Tally, side_by_side
from featsel.problem.data import Data
from featsel.problem.lazy import is_lazy
from featsel.problem.target import Labels
from featsel.runtime.parameters import check_parameters
from featsel.runtime.threads import Job
from featsel.runtime.types import Array
from featsel.selectors.gram_schmidt import GramSchmidt
from featsel.selectors.information import MIM, Greedy


def fit(selector: Selector, X: Any, y: Any, sample_weight: Any = None) -> Selector:
    """Fits a selector on a Dask array or frame, with the current scheduler, and returns it.

    The result is an ordinary selector, whose `transform` of a Dask collection is lazy. X is never
    gathered; y is. The univariate selectors, the information criteria and `GramSchmidt` have a
    distributed form.

    Parameters
    ----------
    selector : selector
    X : Dask array or frame
        An array's blocks are dense or scipy-sparse, in any chunking.
    y, sample_weight : arrays, series or Dask collections

    Examples
    --------
    >>> import dask.array as da
    >>> import featsel.dask
    >>> X = da.random.default_rng(0).normal(size=(1000, 100), chunks=(250, 50))
    >>> selector = featsel.dask.fit(featsel.MRMR(k=2), X, X[:, 3] + X[:, 70] > 0)
    >>> selector.get_support(indices=True), selector.transform(X).shape
    (array([ 3, 70]), (1000, 2))
    """
    learn, owner = _form_of(selector), type(selector).__name__
    check_parameters(selector)
    if not is_lazy(X):
        raise TypeError(f"X must be a Dask array or frame; for a {type(X).__name__}, call fit")
    # Dask runs blocks side by side, so each has one thread unless more are asked for.
    threads = selector.n_jobs or 1
    grid = Grid.of(X, owner, selector.categorical, selector._takes_nominal, threads)
    selector._require_kept(grid.header)
    y, sample_weight = computed([y, sample_weight])
    target = selector._target(y, sample_weight, grid.rows, selector.task)
    target.require_variety(owner)
    with selector._job() as job:
        learned = learn(selector, grid, target, job)
    columns = X._meta if grid.header.names is not None else grid.header.values
    return selector._finish(columns, grid.header, *learned)


def _form_of(selector: Any) -> Any:
    if isinstance(selector, type):
        raise TypeError(f"selector must be an instance, such as {selector.__name__}()")
    forms = {Mergeable: _merge, MIM | Greedy: information.learn, GramSchmidt: gram_schmidt.learn}
    for kind, form in forms.items():
        if isinstance(selector, kind):
            return form
    if getattr(selector, "_is_marginal", False):
        return _by_shard
    raise ValueError(
        f"{type(selector).__name__} has no distributed form. Filter first, as in "
        "few = featsel.dask.fit(FTest(k=2000), X, y).transform(X).compute(), and fit it on those"
    )


def _merge(selector: Mergeable, grid: Grid, target: Any, _: Job) -> tuple[Array, Array]:
    """Tallies add up down each stripe."""
    count, parts = clone(selector)._count, [_rows_of(target, band) for band in grid.bands]
    (first, known), *others = [(band, shared(own)) for band, own in enumerate(parts) if own]
    stripes = []
    for stripe in range(len(grid.stripes)):
        top = grid.read(count, first, stripe, known)
        # Only the backgrounds of the first block travel to the others.
        earlier = task(_backgrounds, top)
        rest = [grid.read(count, band, stripe, own, earlier) for band, own in others]
        stripes.append(tree(_add, [top, *rest]))
    return selector._conclude(side_by_side(computed(stripes)))


def _rows_of(target: Any, rows: slice) -> Any:
    """None if they have no weight. All classes stay."""
    if not (weights := target.weights[rows]).any():
        return None
    if not isinstance(target, Labels):
        return replace(target, values=target.values[rows], weights=weights)
    sizes = np.bincount(target.class_of[rows], weights, len(target.classes))
    return replace(target, class_of=target.class_of[rows], weights=weights, sizes=sizes)


def _backgrounds(tally: Tally) -> Any:
    return tally.backgrounds


def _add(*tallies: Tally) -> Tally:
    return reduce(operator.add, tallies)


def _by_shard(selector: Selector, grid: Grid, target: Any, _: Job) -> tuple[Array, Array]:
    """For a score that needs a column whole, and no other."""
    grid, work, known = grid.in_shards(), partial(_learn_shard, clone(selector)), shared(target)
    parts = computed([grid.read(work, 0, stripe, known) for stripe in range(len(grid.stripes))])
    scores, constant, identifiers = map(np.concatenate, zip(*parts, strict=True))
    grid.header.identifiers = np.flatnonzero(identifiers)
    return scores, constant


def _learn_shard(selector: Selector, data: Data, target: Any) -> tuple[Array, Array, Array]:
    return *selector._learn(data, target), np.isin(np.arange(data.columns), data.identifiers)
