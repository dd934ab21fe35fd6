"""Tuned ReliefF."""

from typing import Annotated, Any

import numpy as np

from featsel import _featsel
from featsel.base.result import Result
from featsel.base.search import Search, path_of
from featsel.base.selector import learn
from featsel.problem.problem import Problem
from featsel.runtime.parameters import Count, Rule, estimator
from featsel.runtime.types import Array
from featsel.selectors.neighbours.radius import MultiSURF
from featsel.selectors.neighbours.relief import Manhattan
from featsel.selectors.schedule import Step, schedule


@estimator
class TuRF(Search):
    """Tuned ReliefF (Moore & White, 2007): scores, drops the worst columns, and scores again.

    Noise blurs the distances less in each round, so interactions show among more columns. It
    ranks every column, by the round that dropped it and then by its score there, so `k` can be
    changed freely after `fit`.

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
    selector : instance of ReliefF, SURF, MultiSURF or None, default=None
        What scores each round. None means `MultiSURF(rescore=not textbook)`. Its `k`, `keep`,
        `categorical`, `task` and `n_jobs` are not used.
    step : int, float or {"halving"}, default=0.5
        What a round drops: a count, or a fraction of what remains. 'halving' is CLOP's schedule: to
        the next power of two, and then by halves.
    n_last : int, default=10
        The size of the last round. Among fewer discrete columns most rows have exact copies, which
        differ in nothing.

    Attributes
    ----------
    scores_, gains_ : array
        Each column's score in the first round; and along `order_`, in the round that dropped it.
    sizes_ : array
        The number of columns in each round.

    Examples
    --------
    >>> import numpy as np
    >>> from featsel import TuRF
    >>> X = np.random.default_rng(0).integers(2, size=(300, 80))
    >>> selector = TuRF(k=2).fit(X, X[:, 3] ^ X[:, 5])
    >>> selector.get_support(indices=True), selector.sizes_
    (array([3, 5]), array([80, 40, 20, 10]))
    """

    selector: (
        Annotated[
            Any,
            Rule(
                "an instance of ReliefF, SURF or MultiSURF",
                lambda value: isinstance(value, Manhattan),
            ),
        ]
        | None
    ) = None
    step: Step = 0.5
    n_last: Count = 10

    capabilities = Manhattan.capabilities

    def _learn(self, problem: Problem) -> Result:
        scorer = self.selector or MultiSURF(rescore=not self.textbook)
        problem, job = problem.by_rows(), problem.data.job
        first = learn(scorer, problem, job)
        constant = first.mask_of(first.constant)
        rounds = schedule(self.step, first.mask_of(first.useless), problem.keep, self.n_last)

        def weigh(left: Array) -> Array:
            if len(left) == len(rounds.columns):
                return first.scores[left]
            return learn(scorer, problem.take_columns(left), job).scores

        picks = _featsel.eliminate(job, weigh, rounds)["picks"]
        return path_of(self, problem, picks, first.scores, constant, sizes_=np.array(rounds.sizes))
