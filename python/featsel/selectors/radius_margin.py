"""Selection by the radius-margin bound."""

from featsel.base.ranker import Ranker, Ranking
from featsel.base.result import Result
from featsel.base.textbook import Joint
from featsel.models.radius_margin import LearnsWidths
from featsel.problem.problem import Problem
from featsel.runtime.parameters import estimator


@estimator
class RadiusMargin(Joint, LearnsWidths, Ranker):
    """Ranks by the width that the radius-margin bound gives each column (Chapelle et al., 2002).

    `scores_` holds the gammas of a Gaussian SVM on the standardised columns; near 0 means unused.
    `models.RadiusMarginSVC` predicts with them. A step costs rows squared times columns, so
    filter wide data first.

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
    scale : bool, default=True
        Give each column unit variance. Columns are always centred.
    max_iter : int, default=30
        Quasi-Newton steps. Many steps overfit if the columns are many.
    textbook : bool, default=False
        Follow the published formula exactly, without featsel's corrections to it.

    Examples
    --------
    >>> import numpy as np
    >>> from featsel import RadiusMargin
    >>> X = np.random.default_rng(0).uniform(-1, 1, (100, 8))
    >>> RadiusMargin(k=2).fit(X, X[:, 3] * X[:, 5] > 0).get_support(indices=True)
    array([3, 5])
    """

    def _learn(self, problem: Problem) -> Result:
        widths = self._learn_widths(problem.data, problem.labels)
        attributes = {"n_iter_": widths.iterations}
        return Ranking.of(problem, widths.gammas, widths.gammas == 0, attributes=attributes)
