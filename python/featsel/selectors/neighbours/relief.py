"""Selectors that compare each row with its nearest neighbours."""

from abc import abstractmethod
from collections.abc import Iterator
from functools import cache
from typing import Annotated, Any, ClassVar

import numpy as np
from sklearn.utils import check_random_state

from featsel import _featsel
from featsel.base.capabilities import ONE_OUTPUT, Capabilities
from featsel.base.ranker import Ranker, Ranking
from featsel.base.result import Result
from featsel.base.search import Search, path_of
from featsel.base.selector import learn
from featsel.problem.data import Data
from featsel.problem.extent import range_divisors
from featsel.problem.problem import Problem
from featsel.problem.target import Labels, Numbers, Target
from featsel.runtime.parameters import (
    Count,
    Rule,
    Seed,
    estimator,
)
from featsel.runtime.records import Neighbourhood, Space
from featsel.runtime.threads import Job
from featsel.runtime.types import Array
from featsel.selectors.neighbours.points import Points, points_of
from featsel.selectors.schedule import Step, schedule

# Among more columns than this, no single one decides who the neighbours are.
FEW_COLUMNS = 40
# A column is unseen if neighbours differ in it by less than this share of what random rows do.
UNSEEN = 0.05


@estimator
class Relief(Ranker):
    """Relief (Kira & Rendell, 1992) in the ratio form of Guyon et al. (2006).

    Every row is compared with its nearest rows of the same class (hits) and of the other class
    (misses), by Euclidean distance. A column scores its summed absolute differences from the
    misses over those from the hits: about 1 if it is useless. It sees columns that matter only
    together. With more than two classes, a column gets its best score for one class against
    the rest. Time grows with the square of the rows.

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
    n_neighbors : int, default=4
        How many hits, and how many misses, each row is compared with. A small class gives what it
        has.
    scale : bool, default=True
        Divide each column by its range in the distances. False skips this, as the CLOP toolbox
        does.

    Examples
    --------
    >>> import numpy as np
    >>> from featsel import Relief
    >>> X = np.random.default_rng(0).uniform(-1, 1, (200, 8))
    >>> Relief(k=2).fit(X, X[:, 3] * X[:, 5] > 0).get_support(indices=True)
    array([3, 5])
    """

    n_neighbors: Count = 4
    scale: bool = True

    def _learn(self, problem: Problem) -> Result:
        data, target = problem.data.by_rows(), problem.labels
        contrasts, extent = target.contrasts_of_pairs(data.owner), data.extent()
        spans = extent.spans
        constant = spans == 0
        # Without scaling, one unit for all columns keeps the squares within range.
        scale = extent.to_unit_range if self.scale else ~constant / range_divisors(spans.max())
        space = Space(np.ascontiguousarray(extent.mean), scale)
        count = int(min(self.n_neighbors, data.rows))
        sums = _featsel.relief_sums(data.job, data.matrix, space, target.grouping, contrasts, count)
        hits, misses = sums.reshape(-1, 2, data.columns).transpose(1, 0, 2)
        # Among columns whose hits never differ, those whose misses differ more come first.
        floor = data.rows * np.finfo(float).eps * (spans if self.scale else 1) + 1e-300
        return Ranking.of(problem, (misses / np.where(hits > 0, hits, floor)).max(axis=0), constant)


@estimator
class Manhattan(Ranker):
    """The Relief methods in which a column's differences, within 0 and 1, add up to a distance.

    Parameters
    ----------
    n_samples
        How many rows to score, drawn without replacement. Their neighbours are still sought among
        all rows. None scores all, in a time that grows with their square.
    rescore
        Among few columns, a row's neighbours may all share its level of a discrete one, which then
        scores 0 whatever its use. Score such a column again, by neighbours that are found without
        it. Beside a rare class, ReliefF also takes off what each column scores by chance. False
        gives the scores as published.
    random_state
        The seed. With None, every fit draws anew.
    """

    n_samples: Count | None = None
    rescore: bool = True
    random_state: Seed = 0

    capabilities = Capabilities(gaps=True, nominal=True, tasks=ONE_OUTPUT)

    @abstractmethod
    def _sums(self, job: Job, points: Neighbourhood, target: Target) -> "_featsel.Sums": ...

    def _learn(self, problem: Problem) -> Result:
        data, target = problem.data, problem.target
        points, scored = points_of(data), np.arange(data.rows)
        if self.n_samples is not None:
            scored = check_random_state(self.random_state).permutation(scored)[: self.n_samples]
        scored = np.sort(scored)

        def score(seen: Points, target: Target) -> Array:
            return points.scores(self._sums(data.job, seen.for_core(scored), target))

        scores = score(points, target)
        if self.rescore and 0 < np.count_nonzero(~points.constant) <= FEW_COLUMNS:
            if self._is_biased_by(target):
                scores -= score(points, problem.null(np.random.RandomState(0)).target)
            without = cache(lambda *columns: score(points.without(np.array(columns)), target))
            for column, twins, usual in self._unseen(data, points):
                # Less about three standard errors, so that noise keeps its score.
                chance = 1.5 * np.sqrt(usual / len(scored))
                scores[column] = max(scores[column], without(*twins)[column] - chance)
        # Hits and misses cancel, which leaves rounding that must not decide a tie.
        return Ranking.of(problem, scores.round(13) + 0.0, points.constant)

    def _near_sums(self, job: Job, points: Neighbourhood, target: Target) -> "_featsel.Sums":
        """As `_sums`, where far rows never count."""
        return self._sums(job, points, target)

    def _is_biased_by(self, target: Target) -> bool:
        """Whether useless columns would score above 0."""
        return False

    def _unseen(self, data: Data, points: Points) -> Iterator[tuple[int, Array, float]]:
        """Each column in which neighbours hardly differ; it and its twins, which differ in the same
        pairs of rows; and how much random rows differ in it."""
        rng, varied = np.random.RandomState(0), np.flatnonzero(~points.constant)
        rows, others = rng.randint(data.rows, size=(2, 512))
        steps = points.differences(rows, others, varied)
        # With one class all neighbours are hits, so the scores are their differences, negated.
        alike = np.zeros(data.rows, np.uint32)
        one_class = Labels(np.zeros(1), alike, np.ones(data.rows), np.array([data.rows]))
        sample = points.for_core(np.unique(rng.randint(data.rows, size=64)))
        sums = self._near_sums(data.job, sample, one_class)
        near, usual = -points.scores(sums)[varied], steps.mean(axis=0)
        for at in np.flatnonzero(near < UNSEEN * usual):
            twins = varied[np.abs(steps - steps[:, [at]]).mean(axis=0) <= 0.3 * usual[at]]
            yield varied[at], twins, usual[at]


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
        How many rows to score, drawn without replacement. Their neighbours are still sought among
        all rows. None scores all, in a time that grows with their square.
    rescore : bool, default=True
        Among few columns, a row's neighbours may all share its level of a discrete one, which then
        scores 0 whatever its use. Score such a column again, by neighbours that are found without
        it. Beside a rare class, ReliefF also takes off what each column scores by chance. False
        gives the scores as published.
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

    def _is_biased_by(self, target: Target) -> bool:
        # The nearest of a rare class lie farther off, in every column.
        return isinstance(target, Labels) and target.sizes.max() > 3 * target.sizes.min()

    def _sums(self, job: Job, points: Neighbourhood, target: Target) -> "_featsel.Sums":
        if isinstance(target, Labels):
            count = int(min(self.n_neighbors, target.sizes.max()))
            return _featsel.relieff(job, points, target.grouping, count)
        assert isinstance(target, Numbers)
        count = int(min(self.n_neighbors, len(target.values)))
        return _featsel.rrelieff(job, points, target.in_unit_range(), count)


@estimator
class WithinRadius(Manhattan):
    """The Relief methods whose neighbours are the rows within some distance.

    Parameters
    ----------
    star
        Score far rows too, in reverse. That helps to find pairs of columns, and can hide a column
        that acts alone.
    """

    star: bool = False

    _radius_per_row: ClassVar[bool]

    def _sums(self, job: Job, points: Neighbourhood, target: Target) -> "_featsel.Sums":
        return _featsel.surf(job, points, _spaced(target), self._radius_per_row, bool(self.star))

    def _near_sums(self, job: Job, points: Neighbourhood, target: Target) -> "_featsel.Sums":
        return _featsel.surf(job, points, _spaced(target), self._radius_per_row, starred=False)


def _spaced(target: Target) -> Array:
    """y on a scale on which two rows are a hit if they differ by less than 1."""
    if not isinstance(target, Numbers):
        return target.strata.astype(np.float64)
    y = target.in_unit_range()
    return y / y.std(ddof=1)


@estimator
class SURF(WithinRadius):
    """SURF (Greene et al., 2009) and SURF* (Greene et al., 2010).

    As `ReliefF`, but a row's neighbours are all rows nearer than the mean distance between
    rows. With a numeric y, a hit is a row whose y is within one standard deviation.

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
        How many rows to score, drawn without replacement. Their neighbours are still sought among
        all rows. None scores all, in a time that grows with their square.
    rescore : bool, default=True
        Among few columns, a row's neighbours may all share its level of a discrete one, which then
        scores 0 whatever its use. Score such a column again, by neighbours that are found without
        it. Beside a rare class, ReliefF also takes off what each column scores by chance. False
        gives the scores as published.
    random_state : int, RandomState or None, default=0
        The seed. With None, every fit draws anew.
    star : bool, default=False
        Score far rows too, in reverse. That helps to find pairs of columns, and can hide a column
        that acts alone.

    Examples
    --------
    >>> import numpy as np
    >>> from featsel import SURF
    >>> X = np.random.default_rng(0).integers(2, size=(200, 12))
    >>> SURF(k=2).fit(X, X[:, 3] ^ X[:, 5]).get_support(indices=True)
    array([3, 5])
    """

    _radius_per_row = False


@estimator
class MultiSURF(WithinRadius):
    """MultiSURF (Urbanowicz et al., 2018) and MultiSURF* (Granizo-Mackenzie & Moore, 2013).

    As `SURF`, but each row has its own radius: the mean of its distances, less half their
    standard deviation.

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
        How many rows to score, drawn without replacement. Their neighbours are still sought among
        all rows. None scores all, in a time that grows with their square.
    rescore : bool, default=True
        Among few columns, a row's neighbours may all share its level of a discrete one, which then
        scores 0 whatever its use. Score such a column again, by neighbours that are found without
        it. Beside a rare class, ReliefF also takes off what each column scores by chance. False
        gives the scores as published.
    random_state : int, RandomState or None, default=0
        The seed. With None, every fit draws anew.
    star : bool, default=False
        Score far rows too, in reverse. That helps to find pairs of columns, and can hide a column
        that acts alone.

    Examples
    --------
    >>> import numpy as np
    >>> from featsel import MultiSURF
    >>> X = np.random.default_rng(0).integers(2, size=(200, 12))
    >>> MultiSURF(k=2).fit(X, X[:, 3] ^ X[:, 5]).get_support(indices=True)
    array([3, 5])
    """

    _radius_per_row = True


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
        What scores each round. None means `MultiSURF()`. Its `k`, `keep`, `categorical`, `task` and
        `n_jobs` are not used.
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
        scorer, problem, job = self.selector or MultiSURF(), problem.by_rows(), problem.data.job
        first = learn(scorer, problem, job)
        constant = first.mask_of(first.constant)
        rounds = schedule(self.step, first.mask_of(first.useless), problem.keep, self.n_last)

        def weigh(left: Array) -> Array:
            if len(left) == len(rounds.columns):
                return first.scores[left]
            return learn(scorer, problem.take_columns(left), job).scores

        picks = _featsel.eliminate(job, weigh, rounds)["picks"]
        return path_of(self, problem, picks, first.scores, constant, sizes_=np.array(rounds.sizes))
