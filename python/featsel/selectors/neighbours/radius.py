"""The Relief methods whose neighbours are the rows within some distance."""

from typing import ClassVar

import numpy as np

from featsel import _featsel
from featsel.problem.target import Numbers, Target
from featsel.runtime.parameters import estimator
from featsel.runtime.records import Neighbourhood
from featsel.runtime.threads import Job
from featsel.runtime.types import Array
from featsel.selectors.neighbours.relief import Manhattan, Votes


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

    def _sums(
        self, job: Job, points: Neighbourhood, target: Target, votes: Votes
    ) -> "_featsel.Sums":
        rule = self._radius_per_row, bool(self.star), bool(self.rescore)
        return _featsel.surf(job, points, _spaced(target), votes.rows, *rule)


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
        How many rows to score, drawn without replacement, and with `rescore` evenly from the
        classes. Their neighbours are still sought among all rows. None scores all, in a time that
        grows with their square.
    rescore : bool, default=True
        Correct the published scores. Classes are set against each other evenly, so that a rare one
        is seen and raises no noise. A column that neighbours hardly differ in, such as a binary
        one, is scored again by neighbours found without it. False gives the scores as published.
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
        How many rows to score, drawn without replacement, and with `rescore` evenly from the
        classes. Their neighbours are still sought among all rows. None scores all, in a time that
        grows with their square.
    rescore : bool, default=True
        Correct the published scores. Classes are set against each other evenly, so that a rare one
        is seen and raises no noise. A column that neighbours hardly differ in, such as a binary
        one, is scored again by neighbours found without it. False gives the scores as published.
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
