"""Selectors that compare each row with its nearest neighbours."""

from typing import Any

import numpy as np

from featsel import _featsel
from featsel.base.data import Data
from featsel.base.estimator import FLAG, estimator, parameter, whole
from featsel.base.ranker import Ranker
from featsel.base.types import Array


@estimator("featsel")
class Relief(Ranker):
    """Relief (Kira & Rendell, 1992) in the ratio form of Guyon et al. (2006).

    Every row is compared with its nearest rows of the same class (hits) and of the other class
    (misses), by Euclidean distance. A column scores its summed absolute differences from the
    misses over those from the hits: about 1 if it is useless. It sees columns that matter only
    together. With more than two classes, a column gets its best score for one class against
    the rest. Time grows with the square of the rows.

    Examples
    --------
    >>> import numpy as np
    >>> from featsel import Relief
    >>> X = np.random.default_rng(0).uniform(-1, 1, (200, 8))
    >>> Relief(k=2).fit(X, X[:, 3] * X[:, 5] > 0).get_support(indices=True)
    array([3, 5])
    """

    n_neighbors: int = parameter(
        whole(1), "Hits, and misses, of each row. A small class gives what it has.", default=4
    )
    scale: bool = parameter(
        FLAG, "Divide each column by its range in the distances. False is CLOP's.", default=True
    )

    def _learn(self, data: Data, target: Any) -> tuple[Array, Array]:
        contrasts, data = target.contrasts_of_pairs(data.owner), data.by_rows()
        extent = data.extent()
        spans = extent.greatest - extent.least
        constant = spans == 0
        # Without scaling, one unit for all columns keeps the squares within range.
        scale = ~constant / np.maximum(spans if self.scale else spans.max(), 1e-300)
        space = np.ascontiguousarray(extent.mean), scale
        count = int(min(self.n_neighbors, data.rows))
        sums = _featsel.relief_sums(data.job, data.matrix, space, target.grouping, contrasts, count)
        hits, misses = sums.reshape(-1, 2, data.columns).transpose(1, 0, 2)
        # Among columns whose hits never differ, those whose misses differ more come first.
        floor = data.rows * np.finfo(float).eps * (spans if self.scale else 1) + 1e-300
        return (misses / np.where(hits > 0, hits, floor)).max(axis=0), constant
