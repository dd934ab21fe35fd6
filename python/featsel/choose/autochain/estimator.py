"""A classifier and selector that tunes itself."""

import time
from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np
from scipy import optimize
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from featsel.base.fitted import NamesColumns
from featsel.base.learner import Decider, Learner, as_decisions, probabilities
from featsel.choose.autochain.chains import fit_member, member_outputs, rank
from featsel.choose.autochain.trials import Tournament, Trial, folds_of
from featsel.choose.encoding import Encoding
from featsel.problem.columns import Columns
from featsel.problem.containers import as_container, take_columns
from featsel.problem.data import Data
from featsel.problem.folds import Folds
from featsel.problem.read_data import read_data
from featsel.problem.read_target import read_labels
from featsel.problem.target import Labels, class_targets
from featsel.problem.vectors import require_same_order
from featsel.runtime.blas import ONE_BLAS_THREAD
from featsel.runtime.parameters import Count, Positive, Seed, estimator
from featsel.runtime.types import Array, Table

# The share of a time budget that goes to the search.
SEARCH_SHARE = 0.6


@estimator
class AutoChain(Decider, NamesColumns, SelectorMixin, Learner):
    """A classifier and a selector in one, which needs no tuning.

    It cross-validates chains of a selector, a number of columns, a scaling and a classifier,
    averages the best few, and sets its thresholds on their held-out outputs. It aims at the least
    balanced error. Gaps are filled with the column's mean, and nominal columns become indicators.
    `get_support` and `transform` give the columns that some member uses.

    Parameters
    ----------
    n_jobs : int or None, default=None
        The number of threads. None uses all available cores.
    verbose : bool, int or None, default=None
        Show a progress bar. None shows it after three seconds, in a terminal or a notebook.
    time_budget : float or None, default=None
        Seconds after which it makes do with what it has. One fold and one member are always
        finished. A fit that is cut short does not repeat exactly.
    n_members : int, default=10
        The most chains to average. Those clearly behind the best are left out.
    cv : int, splitter or list of splits, default=5
        The number of stratified folds, a splitter such as `TimeSeriesSplit`, or a list of splits.
    categorical : names, positions, mask or None, default=None
        More columns to read as unordered categories, beside those that hold text.
    random_state : int, RandomState or None, default=0
        The seed. With None, every fit draws anew.

    Attributes
    ----------
    leaderboard_ : list of dict
        The finalists, best first; `pandas.DataFrame` makes a table of it. `loss` is 1 less the
        held-out AUC or, with more than two classes, a smoothed balanced error. It is optimistic,
        as these chains were chosen by it.
    threshold_ : array
        What is taken off the members' mean output, for each class or for the later of two.

    Examples
    --------
    >>> import numpy as np
    >>> from featsel import AutoChain
    >>> X = np.random.default_rng(0).uniform(-1, 1, (400, 30))
    >>> y = X[:, 3] * X[:, 5] > 0
    >>> model = AutoChain().fit(X[:300], y[:300])
    >>> best = model.leaderboard_[0]
    >>> best["selector"], best["k"], model.score(X[300:], y[300:]) > 0.9
    ('ReliefF', 2, True)
    """

    time_budget: Positive | None = None
    n_members: Count = 10
    cv: Folds = 5
    categorical: Columns = None
    random_state: Seed = 0

    # Under metadata routing, groups that are meant for a splitter do not come here unasked.
    __metadata_request__fit: ClassVar[dict[str, bool]] = {"groups": False}

    @ONE_BLAS_THREAD
    def fit(self, X: Table, y: Any, *, groups: Any = None) -> Self:
        """The folds keep the rows of each of the `groups` together."""
        with self._job() as job:
            start, budget = time.monotonic(), self.time_budget or np.inf
            data = read_data(X, job, "AutoChain", categorical=self.categorical)
            require_same_order(X, y=y, groups=groups)
            labels, encoding = read_labels(y, data.rows, data.owner), Encoding.learn(data)
            if np.count_nonzero(labels.sizes > 1) < 2:
                raise ValueError("AutoChain needs two classes of two rows or more to hold any out")
            schema = data.schema
            data, rng = encoding.apply(data), check_random_state(self.random_state)
            tournament = Tournament(
                data,
                labels,
                folds_of(self.cv, X, labels, groups, rng),
                start + SEARCH_SHARE * budget,
            )
            trials = tournament.run()
            bar = trials[0].loss + 2 * tournament.error(trials[0].loss)
            chosen = [trial for trial in trials[: self.n_members] if trial.loss <= bar]
            members = _fit_members(chosen, data, labels, start + budget)
            chosen = chosen[: len(members)]
            outputs = tournament.mean_outputs(chosen)
        self._slope, self.threshold_ = _calibrate(outputs, tournament.truth[: len(outputs)])
        self._columns, self._basis = _compact(members, data)
        self._members, self._encoding, self.classes_ = members, vars(encoding), labels.classes
        views = [trial.view for trial in chosen]
        self.leaderboard_ = [_entry(trial, trial.view in views) for trial in trials]
        self._remember(schema)
        return self

    def decision_function(self, X: Table) -> Array:
        """Log-odds, as if the classes were equally common."""
        with self._job() as job:
            X, encoding = self._checked(X), Encoding(**self._encoding)
            data = read_data(X, job, "AutoChain", categorical=encoding.nominal, known=self._schema)
            data = encoding.apply(data).take_columns(self._columns)
            basis = replace(data, values=self._basis)
            total = sum(member_outputs(own, basis, data) / own["spread"] for own in self._members)
        return as_decisions(self._slope * (total / len(self._members) - self.threshold_))

    def predict_proba(self, X: Table) -> Array:
        """As if the classes were equally common."""
        return probabilities(self.decision_function(X))

    def transform(self, X: Table) -> Table:
        """The columns in use, in the order, container, sparse format and dtypes of X."""
        X, columns = self._checked(X), self.get_support(indices=True)
        return self._for_output(take_columns(X, columns, self._job()))

    def _checked(self, X: Table) -> Table:
        check_is_fitted(self)
        self._require_columns(X := as_container(X))
        return X

    def _get_support_mask(self) -> Array:
        check_is_fitted(self)
        origins = Encoding(**self._encoding).origins[self._columns]
        return np.isin(np.arange(self.n_features_in_), origins)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


def _fit_members(
    trials: list[Trial], data: Data, labels: Labels, deadline: float
) -> list[dict[str, Any]]:
    members: list[dict[str, Any]] = []
    orders: dict[str, Array] = {}
    for view, kernel, _, spread in trials:
        if members and time.monotonic() > deadline:
            break
        if view.selector not in orders:
            orders[view.selector] = rank(view.selector, data, labels.class_of)
        columns = np.sort(orders[view.selector][: view.k])
        member = fit_member(view, kernel, data.take_columns(columns), labels, len(members))
        members.append(member | {"columns": columns, "spread": spread})
        data.job.report("fitting the members", len(members), len(trials))
    return members


def _compact(members: list[dict[str, Any]], data: Data) -> tuple[Array, Table]:
    """The columns in use, and the one copy of the rows that the kernels need. Renumbers both."""
    used = {
        axis: np.unique(np.concatenate([own[axis] for own in members]))
        for axis in ("rows", "columns")
    }
    for member in members:
        member.update({axis: every.searchsorted(member[axis]) for axis, every in used.items()})
    return used["columns"], data.take_columns(used["columns"]).values[used["rows"]]


def _entry(trial: Trial, is_member: bool) -> dict[str, Any]:
    gamma, ridge = map(float, trial.kernel or (np.nan, np.nan))
    return {
        "selector": trial.view.selector,
        "k": trial.view.k,
        "scaling": trial.view.scaling or "none",
        "classifier": "Gaussian ridge" if trial.kernel else "naive Bayes",
        "gamma": gamma,
        "ridge": ridge,
        "loss": trial.loss,
        "member": is_member,
    }


def _calibrate(outputs: Array, truth: Array) -> tuple[float, Array]:
    """A slope and the thresholds by logistic regression, which is steadier than counting errors."""
    machines, weights = outputs.shape[1], class_targets(truth, 2)[1]
    is_own = class_targets(truth, max(machines, 2))[0] > 0
    penalties = np.r_[0.01, np.ones(machines)]

    def cost(point: Array) -> tuple[float, Array]:
        chances = probabilities(as_decisions(point[0] * outputs - point[1:]))
        excess = weights[:, None] * (chances[:, -machines:] - is_own)
        misfit = -weights @ np.log(chances[np.arange(len(truth)), truth].clip(1e-300))
        slopes = np.r_[np.sum(excess * outputs), -excess.sum(axis=0)]
        return misfit + penalties @ point**2 / 2, slopes + penalties * point

    bounds = [(0.1, None)] + [(None, None)] * machines
    found = optimize.minimize(cost, np.r_[1.0, np.zeros(machines)], jac=True, bounds=bounds).x
    return float(found[0]), found[1:] / found[0]
