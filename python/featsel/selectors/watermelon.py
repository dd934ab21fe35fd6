"""Watermelon."""

import math
from typing import Annotated, Literal

import numpy as np

from featsel import _featsel
from featsel.base.capabilities import Capabilities
from featsel.base.result import Result
from featsel.base.search import Search, path_of, plan_of
from featsel.problem.problem import Problem
from featsel.runtime.parameters import (
    Positive,
    Rule,
    Share,
    estimator,
    whole,
)
from featsel.runtime.records import Estimate, Rules


@estimator
class Watermelon(Search):
    """Watermelon (Xie & Stork, 2020), as the authors' program has it from November 2020 on.

    A column's error on a task, which is to tell two groups of rows apart, is the overlap of
    their kernel densities. The search takes columns of low error. It penalises those that are
    rank-correlated with a pick, and lets those that share much information with a pick share
    its errors. Columns are standardised first. A class of one row is left out, as some noise
    would always set it apart. By default both groups of a task count alike whatever their sizes,
    and the error on a task of few rows is drawn towards that of a guess.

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
    variant : {"full", "B-S", "B"}, default="full"
        The paper's parts: 'B' sorts by error alone, and 'B-S' adds the penalty.
    discrete : bool, default=False
        Take every value as a level, in place of densities and bins.
    multi_class : {"ovo", "ovr"}, default="ovo"
        The tasks: each pair of classes, or each class against the rest.
    rule : {"balance", "performance"}, default="balance"
        'performance' picks the least total error. 'balance' counts only the tasks whose mean error
        the candidate lowers, if there are any.
    correlation_threshold : float, default=0.5
        The size of Spearman's correlation above which the penalty acts.
    nmi_threshold : float, default=0.5
        The normalised mutual information above which errors are shared.
    min_bandwidth : float, default=0.3
        The narrowest kernel, in standard deviations of the column.
    grid_size : int, default=1000
        The points at which densities are compared.
    min_edges : int, default=10
        The fewest bin edges for the mutual information.

    Attributes
    ----------
    scores_, gains_ : array
        1 less the mean error over the tasks: of each column alone, and of each pick when taken.
    errors_ : array
        Picks x tasks: the errors at the end of the search. Constant columns and copies have no
        row. Tasks follow the sorted classes: (0, 1), (0, 2) ... (1, 2) ..., or each class against
        the rest.

    Examples
    --------
    >>> import numpy as np
    >>> from featsel import Watermelon
    >>> X = np.random.default_rng(0).normal(size=(300, 8))
    >>> X[:, 4] = np.exp(X[:, 3])
    >>> Watermelon(k=2).fit(X, 2 * X[:, 3] + X[:, 5] > 0).get_support(indices=True)
    array([3, 5])
    """

    variant: Literal["full", "B-S", "B"] = "full"
    discrete: bool = False
    multi_class: Literal["ovo", "ovr"] = "ovo"
    rule: Literal["balance", "performance"] = "balance"
    correlation_threshold: Share = 0.5
    nmi_threshold: Share = 0.5
    min_bandwidth: Positive = 0.3
    grid_size: Annotated[
        int,
        Rule(
            "an int from 10 to 1,000,000",
            lambda size: whole(10).accepts(size) and size <= 1000000.0,
        ),
    ] = 1000
    min_edges: Annotated[int, whole(2)] = 10

    capabilities = Capabilities(stops_at_k=True)

    def _learn(self, problem: Problem) -> Result:
        extent, sizes, against_rest = (
            problem.data.extent(),
            problem.labels.sizes,
            self.multi_class == "ovr",
        )
        if sizes.min() == 1 and (sizes > 1).sum() > 1:
            problem = problem.take_rows(np.flatnonzero(sizes[problem.labels.class_of] > 1))
            extent = problem.data.extent()
        data, target = problem.data, problem.labels
        points = int(self.grid_size), int(min(self.min_edges, data.rows))
        estimate = Estimate(
            bool(self.discrete), against_rest, not self.textbook, self.min_bandwidth, *points
        )
        rules = Rules(
            correlation_threshold=1 if self.variant == "B" else self.correlation_threshold,
            information_threshold=self.nmi_threshold if self.variant == "full" else 1,
            balances=self.rule == "balance" and self.variant != "B",
        )
        found = _featsel.watermelon(
            data.job, data.matrix, target.grouping, estimate, rules, plan_of(self, problem)
        )
        constant, classes = extent.spans == 0, len(target.classes)
        errors = found["errors"].reshape(-1, classes if against_rest else math.comb(classes, 2))
        scores = 1 - found["mean_errors"]
        return path_of(self, problem, found["picks"], scores, constant, errors_=errors)
