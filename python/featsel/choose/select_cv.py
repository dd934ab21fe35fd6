"""The number of columns by cross-validation."""

from dataclasses import field
from numbers import Integral
from typing import Annotated, Any, ClassVar, Literal, Self

import numpy as np
from sklearn.metrics import check_scoring
from sklearn.utils import check_random_state

from featsel.base.cut import count_of
from featsel.base.ranker import Ranking
from featsel.base.result import Result
from featsel.base.selector import Selector
from featsel.choose.curve import Rows, best_columns, ranking_of, ranking_up_to, score_choices
from featsel.choose.judge import JUDGES, SCORINGS, Judge
from featsel.choose.wrapping import (
    Wrapping,
    constant_columns,
    fit_on,
    for_workers,
    run_each,
    weights_of,
)
from featsel.numerics.ties import tie_floor
from featsel.problem.folds import Folds, splits_of
from featsel.problem.problem import Problem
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
    verbose : bool, int or None, default=None
        Show a progress bar. None shows it after three seconds, in a terminal or a notebook.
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

    # Under metadata routing, weights that are meant for another step do not come here unasked.
    __metadata_request__fit: ClassVar[dict[str, bool]] = {"sample_weight": False}

    def fit(self, X: Table, y: Any, groups: Any = None, *, sample_weight: Any = None) -> Self:
        """`groups` goes to `cv`. The weights go to the selector, the model and the score."""
        return self._fit(X, y, sample_weight, groups)

    def _learn(self, problem: Problem) -> Result:
        inner, constant = self._inner(problem), constant_columns(problem)
        ks = self._sizes(inner, problem)
        inner = ranking_up_to(inner, int(ks[-1]))
        # First, so that an error names a row as the user counts them.
        fitted = fit_on(inner, problem)
        scores = self._curves(inner, problem, ks)
        means = scores.mean(axis=0)
        errors = scores.std(axis=0) / np.sqrt(max(len(scores) - 1, 1))
        margin = errors[means.argmax()] if self.rule == "one_se" else 0
        k = int(ks[np.argmax(means >= tie_floor(means.max()) - margin)])
        others = np.delete(np.arange(len(constant)), best_columns(fitted, k))
        merit = -1.0 * ranking_of(fitted)
        return Ranking.of(
            problem,
            np.nan_to_num(getattr(fitted, "scores_", merit), posinf=np.inf),
            constant,
            merit=merit,
            excluded={"not among the best k_": others},
            attributes={
                "k_": k,
                "ks_": ks,
                "fold_scores_": scores,
                "mean_scores_": means,
                "std_errors_": errors,
                "selector_": fitted,
            },
        )

    def _curves(self, inner: Any, problem: Problem, ks: Array) -> Array:
        """Folds x sizes."""
        job, model, task = problem.data.job, self.estimator, problem.target.task
        # A splitter or a list of splits counts the rows as the user does, weightless ones too.
        problem = problem.without_weightless() if isinstance(self.cv, Integral) else problem
        rng, weights = check_random_state(self.random_state), problem.target.weights
        splits = splits_of(self.cv, problem.given(), problem.target, problem.groups, rng)
        if model is None:
            model = JUDGES[task](problem.data.nominal, self._setting("n_jobs"))
        scorer = check_scoring(model, self.scoring or SCORINGS[task])
        shared = inner, model, scorer, for_workers(problem), ks
        tasks = [(*shared, *(rows[weights[rows] > 0] for rows in split)) for split in splits]
        scores = np.array(run_each(job, "fold", _fold_scores, tasks))
        if not np.isfinite(scores).all():
            raise ValueError("scoring gave no number on some fold; it may have too few rows for it")
        return scores

    def _sizes(self, inner: Any, problem: Problem) -> Array:
        most = count = problem.data.columns
        least = 1
        if isinstance(inner, Selector):
            is_slow = inner.capabilities.stops_at_k and self.ks is None
            most = count_of(inner.k, count) or min(count, MOST_PICKS if is_slow else count)
            least = max(1, len(problem.keep))
        most = min(most, count_of(self.k, count) or most)
        steps = np.outer(10 ** np.arange(9), [10, 15, 20, 30, 50, 70])
        ks = np.r_[1:6, 7, steps.ravel()] if self.ks is None else np.asarray(self.ks)
        return np.unique(ks.clip(least, max(least, most)))


def _fold_scores(
    selector: Any, model: Any, scorer: Any, problem: Problem, ks: Array, train: Array, test: Array
) -> list[float]:
    known, new = problem.take_rows(train), problem.take_rows(test)
    fitted = fit_on(selector, known)
    choices = [best_columns(fitted, int(k)) for k in ks]
    return score_choices(choices, model, scorer, _rows_for(model, known), _rows_for(model, new))


def _rows_for(model: Any, problem: Problem) -> Rows:
    """The user's model gets the user's container, and ours the numbers that have been read."""
    X = problem.data.values if isinstance(model, Judge) else problem.given()
    return Rows(X, problem.target.y, weights_of(problem.target))
