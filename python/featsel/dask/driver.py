"""Choosing the distributed form of a selector, and running it."""

import operator
from collections.abc import Callable
from functools import partial, reduce
from typing import Any, TypeAlias

import numpy as np
from sklearn.base import clone

from featsel.base.mergeable import Mergeable, conclude, tally_of
from featsel.base.ranker import Ranking
from featsel.base.result import Result
from featsel.base.selector import Selector, learn, store, without_copies
from featsel.dask import gram_schmidt, information
from featsel.dask.copies import copies_in
from featsel.dask.grid import Grid
from featsel.dask.source import RowsChanged, Source, source_of
from featsel.dask.tasks import computed, shared, task, tree
from featsel.numerics.tally import Tally, side_by_side
from featsel.problem.columns import column_places
from featsel.problem.data import Data
from featsel.problem.lazy import is_lazy
from featsel.problem.problem import Problem
from featsel.problem.read_target import read_target
from featsel.problem.target import Target
from featsel.runtime.parameters import check_parameters
from featsel.runtime.threads import Job
from featsel.runtime.types import Array
from featsel.selectors.gram_schmidt import GramSchmidt
from featsel.selectors.information import MIM, Greedy

# A selector's distributed form. The problem has y, and X's columns without their values.
Form: TypeAlias = Callable[[Any, Grid, Problem], Result]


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
        Beside a frame, best columns of the same Dask frame.

    Examples
    --------
    >>> import dask.array as da
    >>> import featsel.dask
    >>> X = da.random.default_rng(0).normal(size=(1000, 100), chunks=(250, 50))
    >>> selector = featsel.dask.fit(featsel.MRMR(k=2), X, X[:, 3] + X[:, 70] > 0)
    >>> selector.get_support(indices=True), selector.transform(X).shape
    (array([ 3, 70]), (1000, 2))
    """
    form = _form_of(selector)
    check_parameters(selector)
    if not is_lazy(X):
        raise TypeError(f"X must be a Dask array or frame; for a {type(X).__name__}, call fit")
    vectors = {"y": y, "sample_weight": sample_weight}
    try:
        return _fit(selector, form, source_of(X, vectors, selector.categorical, held=False))
    except RowsChanged:
        # Only one computation of such a frame can be used, at the cost of holding it.
        return _fit(selector, form, source_of(X, vectors, selector.categorical, held=True))


def _fit(selector: Selector, form: Form, source: Source) -> Selector:
    owner, capabilities = type(selector).__name__, selector.capabilities
    # Dask runs blocks side by side, so each has one thread unless more are asked for.
    grid = Grid.of(source, owner, selector.n_jobs or 1)
    y, weights, header = source.vectors["y"], source.vectors["sample_weight"], grid.header
    target = read_target(
        y, weights, grid.rows, owner, selector.task, several=capabilities.several_outputs
    )
    with Job.of(owner, selector.n_jobs, selector.verbose) as job:
        keep = column_places(selector.keep, "keep", header.columns, header.names)
        problem = Problem(header, target, keep).run_by(owner, job)
        capabilities.require(problem, owner)
        target.require_variety(owner)

        def solve(own: Selector, columns: Array | None) -> Result:
            if columns is None:
                return form(clone(own), grid, problem)
            return form(clone(own), grid.take_columns(columns), problem.take_columns(columns))

        find = partial(copies_in, grid, problem)
        return store(selector, problem, without_copies(selector, problem, find, solve))


def _form_of(selector: Any) -> Form:
    if isinstance(selector, type):
        raise TypeError(f"selector must be an instance, such as {selector.__name__}()")
    forms: dict[Any, Form] = {
        Mergeable: _merge,
        MIM | Greedy: information.learn,
        GramSchmidt: gram_schmidt.learn,
    }
    for kind, form in forms.items():
        if isinstance(selector, kind):
            return form
    if isinstance(selector, Selector) and selector.capabilities.marginal:
        return _by_shard
    raise ValueError(
        f"{type(selector).__name__} has no distributed form. Filter first, as in "
        "few = featsel.dask.fit(FTest(k=2000), X, y).transform(X).compute(), and fit it on those"
    )


def _merge(selector: Mergeable, grid: Grid, problem: Problem) -> Result:
    """Tallies add up down each stripe."""
    count, target = partial(_count, selector), problem.target
    (first, known), *others = [
        (at, shared(target.take(band)))
        for at, band in enumerate(grid.bands)
        if target.weights[band].any()
    ]
    stripes = []
    for stripe in range(len(grid.stripes)):
        top = grid.read(count, first, stripe, known)
        # Only the backgrounds of the first block travel to the others.
        earlier = task(_backgrounds, top)
        rest = [grid.read(count, band, stripe, own, earlier) for band, own in others]
        stripes.append(tree(_add, [top, *rest]))
    return conclude(selector, problem, side_by_side(computed(stripes)))


def _count(selector: Mergeable, data: Data, target: Target, backgrounds: Any = None) -> Tally:
    return tally_of(selector, Problem(data, target), backgrounds)


def _backgrounds(tally: Tally) -> Any:
    return tally.backgrounds


def _add(*tallies: Tally) -> Tally:
    return reduce(operator.add, tallies)


def _by_shard(selector: Selector, grid: Grid, problem: Problem) -> Result:
    """For a score that needs a column whole, and no other."""
    grid, work, known = grid.in_shards(), partial(_learn_shard, selector), shared(problem.target)
    parts = computed([grid.read(work, 0, stripe, known) for stripe in range(len(grid.stripes))])
    constant = np.concatenate([own.mask_of(own.constant) for own in parts])
    identifiers = np.concatenate([own.mask_of(own.identifiers) for own in parts])
    problem.data.identifiers = np.flatnonzero(identifiers)
    return Ranking.of(problem, np.concatenate([own.scores for own in parts]), constant)


def _learn_shard(selector: Selector, data: Data, target: Target) -> Result:
    return learn(selector, Problem(data, target), data.job)
