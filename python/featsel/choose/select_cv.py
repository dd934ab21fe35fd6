"""The number of columns by cross-validation."""

from dataclasses import field
from typing import Annotated, Any, Literal, Self

import numpy as np
from sklearn.base import clone, is_regressor
from sklearn.metrics import check_scoring
from sklearn.utils import check_random_state

from featsel.base.search import Search
from featsel.base.selector import Selector
from featsel.choose.curve import best_columns, ranking_of, ranking_up_to, score_choices
from featsel.choose.judge import ClassJudge, NumberJudge, balanced_accuracy
from featsel.choose.wrapping import Wrapping, constant_columns, run_each
from featsel.numerics.ties import tie_floor
from featsel.problem.columns import column_mask
from featsel.problem.containers import as_container
from featsel.problem.data import Data
from featsel.problem.folds import Folds, splits_of, take_rows
from featsel.problem.target import Labels
from featsel.runtime.parameters import (
    Estimator,
    Rule,
    Seed,
    estimator,
    list_of,
    whole,
)
from featsel.runtime.types import Array, Table

# A forward search takes time for every pick.
MOST_PICKS = 200


@estimator
class SelectCV(Wrapping):
    """Chooses a selector's `k` by cross-validation.

    Each fold ranks the columns once, on its training rows, and scores a model on the best few
    for every size. The selector is then fitted on all rows. It may also be one of
    scikit-learn's that has `ranking_` or `scores_`. The `k` of one of ours is the largest size.

    Parameters
    ----------
    selector : selector
        The selector to run. Its `keep`, `categorical`, `task` and `n_jobs` hold unless they are set
        here.
    estimator : estimator or None, default=None
        The model to score. None is a Gaussian kernel ridge on standardised columns, with balanced
        classes and up to 1,500 rows. It takes gaps and nominal columns, and sees interactions.
    n_jobs : int or None, default=None
        The number of threads. None uses all available cores.
    verbose : bool or int, default=False
        Show a progress bar.
    k : int, float, {"log2", "all"} or None, default=None
        A cap on the columns to keep. It can be changed after `fit`.
    keep : names, positions, mask or None, default=None
        Columns that are always kept. They count towards `k`.
    categorical : names, positions, mask or None, default=None
        More columns to read as unordered categories, beside those that hold text.
    task : {"classification", "regression"} or None, default=None
        Whether y holds classes or a quantity. None tells from its values.
    min_score : float or None, default=None
        Keep only columns that score strictly above this.
    ks : list of ints from 1 or None, default=None
        The sizes to try. None is 1, 2, 3, 4, 5, 7, 10, 15, 20, 30, 50, 70, 100, 150 ... up to all
        columns, or to 200 for a forward search.
    cv : int, splitter or list of splits, default=5
        An int makes shuffled, stratified folds that keep any `groups` whole.
    scoring : scorer, its name or None, default=None
        As in scikit-learn. None is the balanced accuracy, or R^2 for a numeric y.
    rule : {"one_se", "best"}, default="one_se"
        The smallest size within one standard error of the best (Breiman et al., 1984), or the best.
    random_state : int, RandomState or None, default=0
        The seed. With None, every fit draws anew.

    Attributes
    ----------
    k_ : int
        The chosen size.
    ks_, mean_scores_, std_errors_ : array
        The curve: the sizes, and the mean score of each with its standard error. The best of
        them is optimistic, as it was chosen.
    fold_scores_ : array
        Folds x sizes.
    selector_ : selector
        Fitted on all rows. `scores_` is its own.

    Examples
    --------
    >>> import numpy as np
    >>> from featsel import FTest, SelectCV
    >>> X = np.random.default_rng(0).normal(size=(200, 1000))
    >>> selector = SelectCV(FTest()).fit(X, X[:, 3] + X[:, 5] > 0)
    >>> selector.k_, selector.get_support(indices=True)
    (2, array([3, 5]))
    """

    estimator: Estimator | None = field(default=None, kw_only=False)
    ks: Annotated[Any, list_of("ints from 1", whole(1).accepts)] | None = None
    cv: Folds = 5
    scoring: (
        Annotated[
            Any,
            Rule("a scorer or its name", lambda value: isinstance(value, str) or callable(value)),
        ]
        | None
    ) = None
    rule: Literal["one_se", "best"] = "one_se"
    random_state: Seed = 0

    def fit(self, X: Table, y: Any, groups: Any = None) -> Self:
        """`groups` goes to `cv`."""
        return self._fit(X, y, None, X=X, groups=groups)

    def _learn(
        self, data: Data, target: Any, X: Table = None, groups: Any = None
    ) -> tuple[Array, Array]:
        X, y, inner = as_container(X), target.y, self._inner(target)
        constant, ks = constant_columns(data), self._sizes(inner, data)
        inner = ranking_up_to(inner, int(ks[-1]))
        # First, so that an error names a row as the user counts them.
        fitted = clone(inner).fit(X, y)
        model, classifies = self.estimator, isinstance(target, Labels)
        if model is None:
            model = (ClassJudge if classifies else NumberJudge)(
                data.nominal, self._setting("n_jobs")
            )
        scorer = check_scoring(model, self.scoring or (balanced_accuracy if classifies else "r2"))
        splits = splits_of(self.cv, X, target, groups, check_random_state(self.random_state))
        tasks = [(inner, model, scorer, X, y, ks, *split) for split in splits]
        scores = np.array(run_each(data.job, "fold", _fold_scores, tasks))
        if not np.isfinite(scores).all():
            raise ValueError("scoring gave no number on some fold; it may have too few rows for it")

        means = scores.mean(axis=0)
        errors = scores.std(axis=0) / np.sqrt(max(len(scores) - 1, 1))
        bar = tie_floor(means.max()) - errors[means.argmax()] * (self.rule == "one_se")
        self.k_ = int(ks[np.argmax(means >= bar)])
        self.ks_, self.fold_scores_, self.mean_scores_, self.std_errors_ = ks, scores, means, errors
        self.selector_, self._chosen = fitted, best_columns(fitted, self.k_)
        self._merits = -1.0 * ranking_of(fitted)
        return np.nan_to_num(getattr(fitted, "scores_", self._merits), posinf=np.inf), constant

    def _setting(self, name: str) -> Any:
        has_regressor = self.estimator is not None and is_regressor(self.estimator)
        value = super()._setting(name)
        return "regression" if name == "task" and value is None and has_regressor else value

    def _sizes(self, inner: Any, data: Data) -> Array:
        most, least = data.columns, 1
        if isinstance(inner, Selector):
            is_slow = isinstance(inner, Search) and inner._stops_at_k() and self.ks is None
            most = inner._cap(most) or min(most, MOST_PICKS if is_slow else most)
            least = max(1, int(column_mask(inner.keep, "keep", data.columns, data.names).sum()))
        most = min(most, self._cap(data.columns) or most)
        steps = np.outer(10 ** np.arange(9), [10, 15, 20, 30, 50, 70])
        ks = np.r_[1:6, 7, steps.ravel()] if self.ks is None else np.asarray(self.ks)
        return np.unique(ks.clip(least, max(least, most)))

    def _reasons(self) -> dict[str, Array]:
        others = np.delete(np.arange(self.n_features_in_), self._chosen)
        return {"not among the best k_": others} | super()._reasons()


def _fold_scores(
    selector: Any, model: Any, scorer: Any, X: Table, y: Array, ks: Array, train: Array, test: Array
) -> list[float]:
    known, new = ((take_rows(X, rows), y[rows]) for rows in (train, test))
    selector = clone(selector).fit(*known)
    return score_choices([best_columns(selector, int(k)) for k in ks], model, scorer, known, new)
