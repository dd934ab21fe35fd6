"""The bins of the information and subset selectors, as a step of its own."""

from dataclasses import field
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import OneToOneFeatureMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from featsel import _featsel
from featsel.base.fitted import NamesColumns
from featsel.base.learner import Learner
from featsel.numerics.binning import Bins, binning_of, classes_of, naming_columns
from featsel.numerics.summary import summarize
from featsel.problem.containers import in_format_of, matrix_parts, with_stored
from featsel.problem.read_target import read_target
from featsel.problem.target import one_group
from featsel.problem.task import Task
from featsel.problem.vectors import read_weights, require_same_order
from featsel.runtime.parameters import estimator
from featsel.runtime.threads import Job
from featsel.runtime.types import Array, Table


@estimator
class Discretize(NamesColumns, OneToOneFeatureMixin, TransformerMixin, Learner):
    """Replaces each value by the number of its bin, as int16.

    Bins count from 0, and NaN gets the number after the last. A column that was mostly zero in
    training counts from the bin of zero instead, so sparse data stays sparse. New values
    beyond the training range, infinite ones too, go to the end bins.

    Parameters
    ----------
    bins : {"quantile", "uniform", "mdl"}, int, ("uniform", int) or None, default="quantile"
        How numeric columns are cut: into bins of equal weight, with a common value in a bin of its
        own; into bins of equal width; or where the classes change (Fayyad & Irani, 1993). The
        number of bins follows from the rows, unless it is given; an int alone means quantile bins.
        Columns with few values stay as they are, and with None all do.
    n_jobs : int or None, default=None
        The number of threads. None uses all available cores.
    verbose : bool, int or None, default=None
        Show a progress bar. None shows it after three seconds, in a terminal or a notebook.
    task : {"classification", "regression"} or None, default=None
        What y is, for bins='mdl'.
    textbook : bool, default=False
        Take whole weights of any size for repeated rows, as in a table of counts. By default,
        weights in the hundreds are those of a survey, and add no evidence for a cut.

    Attributes
    ----------
    cuts_ : list of arrays
        Each column's cuts. A value equal to a cut goes to the lower bin.

    Examples
    --------
    >>> from featsel.preprocessing import Discretize
    >>> Discretize(bins=2).fit_transform([[0.5], [1.5], [2.5], [40]]).ravel().tolist()
    [0, 0, 1, 1]
    """

    bins: Bins = field(default="quantile", kw_only=False)
    task: Task | None = None
    textbook: bool = False

    def fit(self, X: Table, y: Any = None, sample_weight: Any = None) -> Self:
        """Only bins="mdl" reads y. A row of weight 2 counts as two rows."""
        with self._job() as job:
            data, binning = self._training_data(X, job), binning_of(self.bins, self.textbook)
            require_same_order(X, y=y, sample_weight=sample_weight)
            everything = one_group(read_weights(sample_weight, data.rows))
            classes = everything
            if binning.method == "mdl":
                target = read_target(y, sample_weight, data.rows, data.owner, self.task)
                target.require_variety(data.owner)
                classes = classes_of(target, data, self.textbook)
            with naming_columns(data):
                cuts = _featsel.find_cuts(job, data.matrix, classes, binning)
            total = summarize(data, everything).total()
        self._cuts = cuts
        zero_bins = self._bins_of_zero(np.zeros(data.columns, np.int16))
        self._origins = zero_bins * (2 * total.nonzeros <= total.count)
        self._remember(data.schema)
        return self

    def transform(self, X: Table) -> Table:
        with self._job() as job:
            data = self._new_data(X, job)
            zeros = self._bins_of_zero(self._origins) * data.is_sparse
            codes = _featsel.apply_cuts(job, data.matrix, self._cuts, self._origins + zeros)
        out = with_stored(data.values, codes)
        if not data.is_sparse:
            return out
        out.eliminate_zeros()
        if zeros.any():  # These columns were more than half full in training.
            out += sparse.csr_array(np.ones((data.rows, 1), np.int16)) @ sparse.csr_array([zeros])
        return in_format_of(X, out)

    @property
    def cuts_(self) -> list[Array]:
        check_is_fitted(self)
        return np.split(self._cuts["values"], self._cuts["starts"][1:-1].astype(np.intp))

    def _bins_of_zero(self, origins: Array) -> Array:
        zeros = matrix_parts(np.zeros((1, len(origins)), np.uint8))
        return _featsel.apply_cuts(Job(1), zeros, self._cuts, origins)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.target_tags.required = self.bins == "mdl"
        tags.transformer_tags.preserves_dtype = []
        return tags
