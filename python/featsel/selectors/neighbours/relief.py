"""ReliefF, and what it shares with the other methods that use its distance."""

from abc import abstractmethod
from typing import NamedTuple

import numpy as np
from sklearn.utils import check_random_state

from featsel import _featsel
from featsel.base.capabilities import ONE_OUTPUT, Capabilities
from featsel.base.ranker import Ranker, Ranking
from featsel.base.result import Result
from featsel.numerics.class_shares import class_priors, class_shares
from featsel.problem.folds import places_in_class
from featsel.problem.problem import Problem
from featsel.problem.target import Labels, Numbers, Target
from featsel.runtime.parameters import Count, Seed, estimator
from featsel.runtime.records import Neighbourhood
from featsel.runtime.threads import Job
from featsel.runtime.types import Array
from featsel.selectors.neighbours.hidden import hidden_columns, steps_of
from featsel.selectors.neighbours.points import points_of


class Votes(NamedTuple):
    # How much each row counts. Those of the scored rows add up to 1.
    rows: Array
    # How much each class counts among a row's misses.
    priors: Array


@estimator
class Manhattan(Ranker):
    """The Relief methods in which a column's differences, within 0 and 1, add up to a distance.

    Parameters
    ----------
    n_samples
        How many rows to score, drawn without replacement, and with `rescore` evenly from the
        classes. Their neighbours are still sought among all rows. None scores all, in a time that
        grows with their square.
    rescore
        Correct the published scores. Classes are set against each other evenly, so that a rare one
        is seen and raises no noise. A column that neighbours hardly differ in, such as a binary
        one, is scored again by neighbours found without it. False gives the scores as published.
    random_state
        The seed. With None, every fit draws anew.
    """

    n_samples: Count | None = None
    rescore: bool = True
    random_state: Seed = 0

    capabilities = Capabilities(gaps=True, nominal=True, tasks=ONE_OUTPUT)

    @abstractmethod
    def _sums(
        self, job: Job, points: Neighbourhood, target: Target, votes: Votes
    ) -> "_featsel.Sums": ...

    def _learn(self, problem: Problem) -> Result:
        job, target, points = problem.data.job, problem.target, points_of(problem.data)
        scored = self._scored(target.strata)
        votes = self._votes(target.strata, scored)
        sums = self._sums(job, points.for_core(scored), target, votes)
        scores = points.scores(sums)
        if self.rescore:
            evidence = 1 / np.square(votes.rows[scored]).sum()
            for hidden in hidden_columns(points, steps_of(job, points, scored, sums["neighbours"])):
                blind = points.without(hidden.columns).for_core(scored)
                again = points.scores(self._sums(job, blind, target, votes))
                hidden.lift(scores, again, hidden.chance(evidence))
        # Hits and misses cancel, which leaves rounding that must not decide a tie.
        return Ranking.of(problem, scores.round(13) + 0.0, points.constant)

    def _scored(self, class_of: Array) -> Array:
        """The rows to score, ascending. With `rescore` the classes take turns to give one."""
        if self.n_samples is None:
            return np.arange(len(class_of))
        rng = check_random_state(self.random_state)
        rows = rng.permutation(len(class_of))
        if self.rescore:
            rows = rows[np.argsort(places_in_class(class_of, rng)[rows], kind="stable")]
        return np.sort(rows[: self.n_samples])

    def _votes(self, class_of: Array, scored: Array) -> Votes:
        """The nearest rows of a small class lie farther off. That raises useless columns where
        they are the misses, and lowers them where they are the hits. The two cancel if each class
        counts against another as much as that one counts against it."""
        sizes = np.bincount(class_of)
        counts = np.bincount(class_of[scored], minlength=len(sizes))
        taking_part = np.where(counts > 0, sizes, 0)
        if not self.rescore or np.count_nonzero(taking_part > 1) < 2:
            return Votes(np.full(len(class_of), 1 / len(scored)), sizes / len(class_of))
        shares = class_shares(taking_part) / np.maximum(counts, 1)
        return Votes(shares[class_of], class_priors(taking_part))


@estimator
class ReliefF(Manhattan):
    """ReliefF (Kononenko, 1994), and RReliefF (Robnik-Šikonja & Kononenko, 1997) for a numeric y.

    A column scores how much more it differs between a row and its nearest rows of the other
    classes (misses) than of its own (hits), as a share of its range: from -1 to 1, and about 0
    if it is useless. It sees columns that matter only together. With a numeric y, a neighbour
    is a miss as far as its y differs.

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
    min_score : float or None, default=None
        Keep only columns that score strictly above this.
    n_samples : int or None, default=None
        How many rows to score, drawn without replacement, and with `rescore` evenly from the
        classes. Their neighbours are still sought among all rows. None scores all, in a time that
        grows with their square.
    rescore : bool, default=True
        Correct the published scores. Classes are set against each other evenly, so that a rare one
        is seen and raises no noise. A column that neighbours hardly differ in, such as a binary
        one, is scored again by neighbours found without it. False gives the scores as published.
    random_state : int, RandomState or None, default=0
        The seed. With None, every fit draws anew.
    n_neighbors : int, default=10
        Neighbours of a row in each class. A small class gives what it has.

    Examples
    --------
    >>> import numpy as np
    >>> from featsel import ReliefF
    >>> X = np.random.default_rng(0).uniform(-1, 1, (200, 8))
    >>> ReliefF(k=2).fit(X, X[:, 3] * X[:, 5]).get_support(indices=True)
    array([3, 5])
    """

    n_neighbors: Count = 10

    def _sums(
        self, job: Job, points: Neighbourhood, target: Target, votes: Votes
    ) -> "_featsel.Sums":
        if isinstance(target, Labels):
            count = int(min(self.n_neighbors, target.sizes.max()))
            return _featsel.relieff(job, points, target.grouping, count, votes.rows, votes.priors)
        assert isinstance(target, Numbers)
        count = int(min(self.n_neighbors, len(target.values)))
        return _featsel.rrelieff(job, points, target.in_unit_range(), count)
