"""Watermelon."""

import math

from featsel import _featsel
from featsel.base.search import Search
from featsel.problem.data import Data
from featsel.problem.target import Labels, read_labels
from featsel.runtime.parameters import (
    FLAG,
    POSITIVE,
    Rule,
    estimator,
    one_of,
    parameter,
    real,
    whole,
)
from featsel.runtime.records import Estimate, Rules
from featsel.runtime.types import Array


@estimator("featsel")
class Watermelon(Search):
    """Watermelon (Xie & Stork, 2020), as the authors' program has it from November 2020 on.

    A column's error on a task, which is to tell two groups of rows apart, is the overlap of
    their kernel densities. The search takes columns of low error. It penalises those that are
    rank-correlated with a pick, and lets those that share much information with a pick share
    its errors. Columns are standardised first. A class of one row is left out, as some noise
    would always set it apart.

    Attributes
    ----------
    scores_, gains_ : array
        1 less the mean error over the tasks: of each column alone, and of each pick when taken.
    errors_ : array
        Picks x tasks: the errors at the end of the search. Constant columns have no row. Tasks
        follow the sorted classes: (0, 1), (0, 2) ... (1, 2) ..., or each class against the rest.

    Examples
    --------
    >>> import numpy as np
    >>> from featsel import Watermelon
    >>> X = np.random.default_rng(0).normal(size=(300, 8))
    >>> X[:, 4] = np.exp(X[:, 3])
    >>> Watermelon(k=2).fit(X, 2 * X[:, 3] + X[:, 5] > 0).get_support(indices=True)
    array([3, 5])
    """

    variant: str = parameter(
        one_of("full", "B-S", "B"),
        "The paper's parts: 'B' sorts by error alone, and 'B-S' adds the penalty.",
        default="full",
    )
    discrete: bool = parameter(
        FLAG, "Take every value as a level, in place of densities and bins.", default=False
    )
    multi_class: str = parameter(
        one_of("ovo", "ovr"),
        "The tasks: each pair of classes, or each class against the rest.",
        default="ovo",
    )
    rule: str = parameter(
        one_of("balance", "performance"),
        "'performance' picks the least total error. 'balance' counts only the tasks whose mean "
        "error the candidate lowers, if there are any.",
        default="balance",
    )
    correlation_threshold: float = parameter(
        real(0, 1), "The size of Spearman's correlation above which the penalty acts.", default=0.5
    )
    nmi_threshold: float = parameter(
        real(0, 1), "The normalised mutual information above which errors are shared.", default=0.5
    )
    min_bandwidth: float = parameter(
        POSITIVE, "The narrowest kernel, in standard deviations of the column.", default=0.3
    )
    grid_size: int = parameter(
        Rule("an int from 10 to 1,000,000", lambda size: whole(10).accepts(size) and size <= 1e6),
        "The points at which densities are compared.",
        default=1000,
    )
    min_edges: int = parameter(
        whole(2), "The fewest bin edges for the mutual information.", default=10
    )

    def _learn(self, data: Data, target: Labels) -> tuple[Array, Array]:
        extent, against_rest = data.extent(), self.multi_class == "ovr"
        if target.sizes.min() == 1 and (target.sizes > 1).sum() > 1:
            paired = target.sizes[target.class_of] > 1
            data = data.take_rows(paired)
            extent, target = (
                data.extent(),
                read_labels(target.class_of[paired], data.rows, data.owner),
            )
        sizes = int(self.grid_size), int(min(self.min_edges, data.rows))
        estimate = Estimate(bool(self.discrete), against_rest, self.min_bandwidth, *sizes)
        rules = Rules(
            correlation_threshold=1 if self.variant == "B" else self.correlation_threshold,
            information_threshold=self.nmi_threshold if self.variant == "full" else 1,
            balances=self.rule == "balance" and self.variant != "B",
        )
        found = _featsel.watermelon(
            data.job, data.matrix, target.grouping, estimate, rules, self._plan(data)
        )
        constant, classes = extent.spans == 0, len(target.classes)
        self._record(data, found["picks"], constant)
        self.errors_ = found["errors"].reshape(
            -1, classes if against_rest else math.comb(classes, 2)
        )
        return 1 - found["mean_errors"], constant
