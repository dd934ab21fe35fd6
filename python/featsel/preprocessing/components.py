"""Principal components."""

from dataclasses import field
from typing import Any, Self

import numpy as np
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin

from featsel.base.learner import Learner, linear_outputs
from featsel.numerics.scaled import spread_of
from featsel.runtime.memory import require_memory
from featsel.runtime.parameters import Count, estimator
from featsel.runtime.types import Array, Table


@estimator
class PCExtract(ClassNamePrefixFeaturesOutMixin, TransformerMixin, Learner):
    """Whitened principal components: each has norm 1 over the training rows.

    Components that are only rounding are left out, so there may be fewer than `k`. Sparse input
    is not made dense.

    Parameters
    ----------
    k : int or None, default=None
        The most components. None is all.
    n_jobs : int or None, default=None
        The number of threads. None uses all available cores.
    verbose : bool, int or None, default=None
        Show a progress bar. None shows it after three seconds, in a terminal or a notebook.

    Attributes
    ----------
    components_ : array
        Components x columns, each of norm 1.
    singular_values_, mean_ : array

    Examples
    --------
    >>> from featsel.preprocessing import PCExtract
    >>> PCExtract().fit_transform([[1, 2], [2, 4], [3, 6]]).round(3) + 0
    array([[-0.707],
           [ 0.   ],
           [ 0.707]])
    """

    k: Count | None = field(default=None, kw_only=False)

    def fit(self, X: Table, y: Any = None) -> Self:
        from sklearn.decomposition import PCA

        with self._job() as job:
            data = self._training_data(X, job)
            spread = spread_of(data)
        if spread.constant.all():
            raise ValueError(
                f"X does not vary over its {data.rows} sample(s), so it has no components"
            )
        most = min(data.rows - 1, data.columns)
        count = int(min(self.k or most, most))
        require_memory(3 * count * data.columns, f"{count:,} components", "set a smaller k")
        if 10 * count < most or (data.is_sparse and data.columns >= data.rows):
            solver = "arpack"
        else:
            solver = "covariance_eigh" if data.is_sparse else "full"
        pca = PCA(count, svd_solver=solver, random_state=0).fit(data.values.astype(np.float64))
        vectors = pca.components_
        # Measured again, as the solvers that work with squares leave half the digits.
        sizes = np.linalg.norm(linear_outputs(data, vectors, -vectors @ spread.mean), axis=0)
        digits = np.finfo(np.float32 if data.values.dtype == np.float32 else np.float64).eps
        rounding = 4 * digits * np.sqrt(vectors**2 @ (spread.squares + data.rows * spread.mean**2))
        real = sizes > np.maximum(rounding, max(data.values.shape) * np.finfo(float).eps * sizes[0])
        real[0] = True
        self.components_, self.singular_values_ = vectors[real], sizes[real]
        self.mean_, self._n_features_out = spread.mean, int(real.sum())
        self._remember(data.schema)
        return self

    def transform(self, X: Table) -> Array:
        data = self._new_data(X, self._job())
        return (
            linear_outputs(data, self.components_, -self.components_ @ self.mean_)
            / self.singular_values_
        )
