"""Ranking by a random forest."""

import math
from numbers import Integral
from typing import Literal

import numpy as np
from sklearn.utils import check_random_state

from featsel import _featsel
from featsel.base.capabilities import ONE_OUTPUT, Capabilities
from featsel.base.ranker import Ranker, Ranking
from featsel.base.result import Result
from featsel.base.textbook import Joint
from featsel.numerics.binning import classes_of, naming_columns
from featsel.problem.problem import Problem
from featsel.problem.target import Numbers
from featsel.runtime.parameters import Count, Seed, Share, estimator
from featsel.runtime.records import Forest


@estimator
class ForestImportance(Joint, Ranker):
    """The importance of each column in a random forest (Breiman, 2001).

    By default a column scores the rise in a tree's error on the rows that it has not seen, when
    the column is shuffled among them: about 0 if it is useless. For a numeric y the error is a
    share of its variance. Columns are cut into up to 63 bins, and a gap goes to the side that
    suits it. A copy of a column ranks last. Other columns with the same bins count as one, and get
    the same score. The forest is not kept; scikit-learn's serves for prediction.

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
    textbook : bool, default=False
        Follow the published formula exactly, without featsel's corrections to it.
    n_estimators : int, default=300
        The number of trees.
    importance : {"permutation", "impurity"}, default="permutation"
        How to measure importance. 'impurity' is the column's share of the fall in Gini impurity or
        variance. It is quicker, and favours columns of many values.
    max_features : int, float or {"sqrt", "log2"}, default="sqrt"
        The columns that a node tries: a count, or a fraction or function of those that vary.
    max_depth : int or None, default=None
        The greatest depth of a tree. None grows until a node is pure or, for a numeric y, has under
        5 distinct rows.
    class_weight : {"balanced"} or None, default=None
        'balanced' gives every class the same total weight, in the splits and in the error.
    random_state : int, RandomState or None, default=0
        The seed. With None, every fit draws anew.

    Examples
    --------
    >>> import numpy as np
    >>> from featsel import ForestImportance
    >>> X = np.random.default_rng(0).uniform(-1, 1, (300, 8))
    >>> ForestImportance(k=2).fit(X, X[:, 3] * X[:, 5] > 0).get_support(indices=True)
    array([3, 5])
    """

    n_estimators: Count = 300
    importance: Literal["permutation", "impurity"] = "permutation"
    max_features: Count | Share | Literal["sqrt", "log2"] = "sqrt"
    max_depth: Count | None = None
    class_weight: Literal["balanced"] | None = None
    random_state: Seed = 0

    capabilities = Capabilities(gaps=True, nominal=True, tasks=ONE_OUTPUT)

    def _tries(self, columns: int) -> int:
        wanted = self.max_features
        if isinstance(wanted, str):
            return max(1, int((math.sqrt if wanted == "sqrt" else math.log2)(max(columns, 1))))
        return max(
            1, int(min(columns, wanted if isinstance(wanted, Integral) else wanted * columns))
        )

    def _learn(self, problem: Problem) -> Result:
        data, target, numbers = problem.data, problem.target, None
        if isinstance(target, Numbers):
            numbers = target.in_unit_range()
            numbers = (numbers - numbers.mean()) / numbers.std()
        permutes = self.importance == "permutation"
        depth = int(min(self.max_depth or data.rows, data.rows))
        seed = int(check_random_state(self.random_state).randint(2**31 - 1))
        trees = int(min(self.n_estimators, 2**32))
        forest = Forest(trees, depth, bool(self.class_weight), permutes, seed)
        with naming_columns(data):
            classes = classes_of(target, data)
            scores = _featsel.forest_importances(
                data.job, data.matrix, data.kinds, classes, numbers, self._tries, forest
            )
        constant = np.isnan(scores)
        scores[constant], constant[data.identifiers] = 0, False
        # What is added for one row and taken off for another leaves rounding.
        scores = scores.round(14) + 0.0 if permutes else scores / (scores.sum() or 1)
        return Ranking.of(problem, scores, constant)
