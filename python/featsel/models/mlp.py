"""A small neural network whose weight decay is set by evidence."""

from dataclasses import field
from typing import Any, NamedTuple, Self

import numpy as np
from scipy import optimize, special
from sklearn.utils import check_random_state

from featsel.base.learner import Learner, LogOdds
from featsel.numerics.scaled import Scaled, standardized
from featsel.runtime.blas import blas_threads_for
from featsel.runtime.memory import batches, require_memory
from featsel.runtime.parameters import Count, Seed, estimator
from featsel.runtime.types import Array, Table

ROUNDS = 8


class Posterior(NamedTuple):
    log_evidence: float
    alpha: float
    weights: Array
    # The eigenvalues and, as rows, the eigenvectors of the Gauss-Newton Hessian.
    curvatures: Array
    axes: Array


@estimator
class BayesianMLP(LogOdds, Learner):
    """One layer of tanh units, with weight decay by evidence and moderated outputs (MacKay, 1992).

    It holds a rows x weights matrix, so select columns first. With more than two classes, each
    gets a network against the rest.

    Parameters
    ----------
    n_hidden : int, default=4
        The number of hidden units.
    n_jobs : int or None, default=None
        The number of threads. None uses all available cores.
    verbose : bool, int or None, default=None
        Show a progress bar. None shows it after three seconds, in a terminal or a notebook.
    n_init : int, default=3
        How many random starts to try. The one with the best evidence wins.
    scale : bool, default=True
        Give each column unit variance. Columns are always centred.
    random_state : int, RandomState or None, default=None
        The seed. With None, every fit draws anew.

    Attributes
    ----------
    alpha_, log_evidence_ : array
        Of each network.

    Examples
    --------
    >>> from featsel.models import BayesianMLP
    >>> X, y = [[0, 0], [1, 1], [0, 1], [1, 0]] * 10, [0, 0, 1, 1] * 10
    >>> BayesianMLP(random_state=0).fit(X, y).predict(X[:4])
    array([0, 0, 1, 1])
    """

    n_hidden: Count = field(default=4, kw_only=False)
    n_init: Count = 3
    scale: bool = True
    random_state: Seed = None

    def fit(self, X: Table, y: Any) -> Self:
        with self._job() as job:
            data, labels = self._training_set(X, y, job)
            count = self.n_hidden * (data.columns + 2) + 1
            require_memory(4 * data.rows * count, data.owner, "select fewer columns first")
            Z, spread, factors = standardized(data, self.scale)
        inputs, random = _with_ones(Z.dense()), check_random_state(self.random_state)
        fan_in = np.repeat(
            [data.columns + 1, self.n_hidden + 1], [count - self.n_hidden - 1, self.n_hidden + 1]
        )
        networks = []
        for signs in labels.signs().T:
            starts = random.normal(0, fan_in**-0.5, (self.n_init, count))
            with blas_threads_for(data.rows * count):
                tries = [_train(inputs, signs, start) for start in starts]
            networks.append(max(tries, key=lambda posterior: posterior.log_evidence))
        self.log_evidence_, self.alpha_, *posteriors = map(np.array, zip(*networks, strict=True))
        self.classes_, self._posteriors = labels.classes, posteriors
        self._scaling = spread.mean, factors
        self._remember(data.schema)
        return self

    def _log_odds(self, X: Table) -> Array:
        data = self._new_data(X, self._job()).by_rows()
        data.require_finite()
        networks, parts = list(zip(self.alpha_, *self._posteriors, strict=True)), []
        for rows in batches(data.rows, self._posteriors[0].shape[1], 1 << 22):
            inputs = _with_ones(Scaled.of(data.take_rows(rows), *self._scaling).dense())
            parts.append(np.column_stack([_moderated(inputs, *network) for network in networks]))
        return np.concatenate(parts)


def _with_ones(values: Array) -> Array:
    return np.column_stack([values, np.ones(len(values))])


def _forward(inputs: Array, weights: Array) -> tuple[Array, Array, Array]:
    """The outputs, the hidden layer with its constant, and the outputs' slopes in its inputs."""
    units = (len(weights) - 1) // (inputs.shape[1] + 1)
    first, second = weights[: -units - 1].reshape(-1, units), weights[-units - 1 :]
    hidden = _with_ones(np.tanh(inputs @ first))
    return hidden @ second, hidden, (1 - hidden[:, :-1] ** 2) * second[:-1]


def _jacobian(inputs: Array, weights: Array) -> tuple[Array, Array]:
    outputs, hidden, slopes = _forward(inputs, weights)
    return outputs, np.hstack(
        [(inputs[:, :, None] * slopes[:, None]).reshape(len(inputs), -1), hidden]
    )


def _cost(weights: Array, inputs: Array, signs: Array, alpha: float) -> tuple[float, Array]:
    outputs, hidden, slopes = _forward(inputs, weights)
    errors = -signs * special.expit(-signs * outputs)
    gradient = np.append(inputs.T @ (errors[:, None] * slopes), errors @ hidden)
    cost = np.logaddexp(0, -signs * outputs).sum() + alpha * weights @ weights / 2
    return cost, gradient + alpha * weights


def _train(inputs: Array, signs: Array, weights: Array) -> Posterior:
    alpha = 0.01
    for left in reversed(range(ROUNDS)):
        found = optimize.minimize(
            _cost, weights, (inputs, signs, alpha), "L-BFGS-B", True, options={"maxiter": 100}
        )
        weights, (outputs, jacobian) = found.x, _jacobian(inputs, found.x)
        rooted = jacobian * np.sqrt(special.expit(outputs) * special.expit(-outputs))[:, None]
        if left:
            # Far quicker than the singular values, and exact enough beside the least alpha.
            gram = rooted @ rooted.T if len(rooted) < len(weights) else rooted.T @ rooted
            curvatures = np.linalg.eigvalsh(gram).clip(0)
            for _ in range(2):
                determined = np.sum(curvatures / (curvatures + alpha))
                # Weights near zero would send it to infinity.
                alpha = float(np.clip(determined / (weights @ weights + 1e-300), 1e-4, 1e4))
    _, roots, axes = np.linalg.svd(rooted, full_matrices=False)
    log_evidence = -found.fun - np.log1p(roots**2 / alpha).sum() / 2
    return Posterior(log_evidence, alpha, weights, roots**2, axes)


def _moderated(
    inputs: Array, alpha: float, weights: Array, curvatures: Array, axes: Array
) -> Array:
    outputs, jacobian = _jacobian(inputs, weights)
    pinned = (jacobian @ axes.T) ** 2 @ (curvatures / (curvatures + alpha))
    variances = ((jacobian**2).sum(axis=1) - pinned).clip(0) / alpha
    return outputs / np.sqrt(1 + np.pi * variances / 8)
