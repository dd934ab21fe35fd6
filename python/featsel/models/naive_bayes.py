"""CLOP's linear naive Bayes classifier."""

from typing import Any, Self

import numpy as np
from scipy import special

from featsel import _featsel
from featsel.base.learner import Decider, Learner, as_decisions, linear_outputs, probabilities
from featsel.numerics.summary import Summary, summarize
from featsel.problem.data import Data
from featsel.problem.target import Labels
from featsel.runtime.parameters import estimator
from featsel.runtime.types import Array, Table


@estimator
class NaiveBayes(Decider, Learner):
    """Naive Bayes in the linear form of Guyon (2005), dense or sparse.

    If the whole training matrix holds exactly two values, each column is a coin, smoothed
    towards its class's overall density. Otherwise each is Gaussian, with one variance for all
    classes.

    Parameters
    ----------
    n_jobs : int or None, default=None
        The number of threads. None uses all available cores.
    verbose : bool, int or None, default=None
        Show a progress bar. None shows it after three seconds, in a terminal or a notebook.

    Attributes
    ----------
    coef_, intercept_ : array
        The log-odds of the later of two classes, or a row for each of more.
    binary_ : bool
        Whether the columns were taken as coins.

    Examples
    --------
    >>> from featsel.models import NaiveBayes
    >>> X, y = [[1, 0], [1, 1], [0, 1], [0, 1]], ["a", "a", "b", "b"]
    >>> NaiveBayes().fit(X, y).predict([[1, 0], [0, 1]]).tolist()
    ['a', 'b']
    """

    def fit(self, X: Table, y: Any) -> Self:
        with self._job() as job:
            data, labels = self._training_set(X, y, job)
            summary = summarize(data, labels.grouping, allow_nan=False)
            pair = _two_values(data, labels)
        weights, biases = _coins(summary, labels, *pair) if pair else _gaussians(summary, labels)
        if len(labels.classes) == 2:
            weights, biases = np.diff(weights, axis=0), np.diff(biases)
        self.classes_, self.binary_ = labels.classes, pair is not None
        self.coef_, self.intercept_ = weights, biases
        self._remember(data.schema)
        return self

    def decision_function(self, X: Table) -> Array:
        """The log-odds of two classes, or the log-probabilities of more up to a constant."""
        data = self._new_data(X, self._job())
        return as_decisions(linear_outputs(data, self.coef_, self.intercept_))

    def predict_proba(self, X: Table) -> Array:
        return probabilities(self.decision_function(X))


def _two_values(data: Data, labels: Labels) -> tuple[float, float] | None:
    if len(np.unique(data.stored[:1000])) > 2:
        return None
    extent = data.extent()
    low, high = extent.least.min(), extent.greatest.max()
    if low == high or (low < 0 < high and extent.nonzeros.min() < data.rows):
        return None
    between = _featsel.count_between(data.job, data.matrix, labels.grouping, low, high)
    return None if between.any() else (low, high)


def _coins(summary: Summary, labels: Labels, low: float, high: float) -> tuple[Array, Array]:
    sizes = labels.sizes[:, None]
    ones = np.rint(sizes * (summary.cells[:, :, 1] + (summary.origin - low)) / (high - low))
    # A class of zeros alone gets half an entry, which keeps the logarithms finite.
    least = 0.5 / (sizes * ones.shape[1])
    density = np.clip(ones.mean(axis=1, keepdims=True) / sizes, least, 1 - least)
    chances = (ones + density) / (sizes + 1)
    weights = special.logit(chances) / (high - low)
    biases = np.log1p(-chances).sum(axis=1) + np.log(labels.sizes + 1)
    return weights, biases - low * weights.sum(axis=1)


def _gaussians(summary: Summary, labels: Labels) -> tuple[Array, Array]:
    means, centre = summary.cells[:, :, 1], summary.total().mean
    variances = summary.cells[:, :, 2].sum(axis=0) / max(labels.sizes.sum() - len(means), 1)
    # A noiseless separator must outweigh the rest in any unit.
    variances = np.where(variances > 0, variances, 1e-9 * np.ptp(means, axis=0) ** 2)
    weights = (means - centre) / np.where(variances > 0, variances, 1)
    midpoints = (means + centre) / 2 + summary.origin
    return weights, np.log(labels.sizes) - (weights * midpoints).sum(axis=1)
