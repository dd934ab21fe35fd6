"""Selection by the radius-margin bound."""

from featsel.base.ranker import Ranker
from featsel.models.radius_margin import LearnsWidths
from featsel.problem.data import Data
from featsel.problem.target import Labels
from featsel.runtime.parameters import estimator
from featsel.runtime.types import Array


@estimator("featsel")
class RadiusMargin(LearnsWidths, Ranker):
    """Ranks by the width that the radius-margin bound gives each column (Chapelle et al., 2002).

    `scores_` holds the gammas of a Gaussian SVM on the standardised columns; near 0 means unused.
    `models.RadiusMarginSVC` predicts with them. A step costs rows squared times columns, so
    filter wide data first.

    Examples
    --------
    >>> import numpy as np
    >>> from featsel import RadiusMargin
    >>> X = np.random.default_rng(0).uniform(-1, 1, (100, 8))
    >>> RadiusMargin(k=2).fit(X, X[:, 3] * X[:, 5] > 0).get_support(indices=True)
    array([3, 5])
    """

    def _learn(self, data: Data, target: Labels) -> tuple[Array, Array]:
        widths = self._learn_widths(data, target)
        self.n_iter_ = widths.iterations
        return widths.gammas, widths.gammas == 0
