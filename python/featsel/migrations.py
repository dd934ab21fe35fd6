"""Turning the pickled state of an earlier release into today's.

Format 1 is that of featsel 0.1.0. `tests/pickles/` has pickles of each released format.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

FORMAT = 2

State = dict[str, Any]
# Makes one of `stored.PARTS` from its name and its fields.
Build = Callable[..., Any]


def upgrade(cls: type, state: State, version: int, build: Build) -> State:
    return _from_format_1(cls, state, build) if version < 2 else state


def _from_format_1(cls: type, state: State, build: Build) -> State:
    if "n_features_in_" in state:
        columns = {"count": state["n_features_in_"], "labels": state.get("feature_names_in_")}
        state["_schema"] = build("Schema", **columns)
    if "_cuts" in state:
        state["_cuts"] = dict(zip(["values", "starts"], state["_cuts"], strict=True))
    if "_tally" in state:
        summary = build("Summary", **state["_tally"]["summary"])
        state["_tally"] = build("Tally", **state["_tally"] | {"summary": summary})
    if state.pop("_memos", None) is not None:
        state.pop("_shortfall", None)
        state["_result"] = _result_of_format_1(cls, state, build)
        state["task_"] = state["_result"].task
    return state


def _result_of_format_1(cls: type, state: State, build: Build) -> Any:
    """Format 1 spread a selector's result over its own attributes."""
    names, scores = {own.__name__ for own in cls.__mro__}, state["scores_"]
    columns = ("n_features_in_", "feature_names_in_", "scores_")
    shown = [name for name in state if name.endswith("_") or name == "_tally"]
    make = partial(
        build,
        owner=cls.__name__,
        task=_task_of_format_1(state),
        scores=scores,
        constant=state.pop("_constant"),
        identifiers=state.pop("_identifiers"),
        attributes={name: state[name] for name in shown if name not in columns},
    )
    if "_order" in state:
        keep, searched = state.pop("_searched")
        path = {"picks": state.pop("_order"), "gains": state["gains_"], "searched": searched}
        finds_own_size = bool(names & {"Subset", "EvidenceSearch", "StepwiseLogistic"})
        return make("SearchPath", **path, keep=list(keep), finds_own_size=finds_own_size)
    if tested := names & {"FTest", "Pearson", "TTest", "Chi2"}:
        t_test = "student" if state.pop("_pooled", True) else "welch"
        test = {"FTest": "anova", "Pearson": "pearson", "TTest": t_test, "Chi2": "chi2"}[
            tested.pop()
        ]
        return make("UnivariateRanking", test=test, tally=state["_tally"], n_jobs=state["n_jobs"])
    if (scatter := state.pop("_scatter", None)) is not None:
        return make("RatioRanking", between=scatter[0], within=scatter[1])
    if "_pulls" in state:
        return make("Ranking", merit=np.where(scores > 0, scores, -1 / (1 + state.pop("_pulls"))))
    merit, excluded = state.pop("_merits", None), {}
    if (allowed := state.pop("_allowed", None)) is not None:
        excluded["dropped by the selector"] = ~allowed
    if "_chosen" in state:
        excluded["not among the best k_"] = np.delete(np.arange(len(scores)), state.pop("_chosen"))
    if "_above" in state:
        least = 1 / (1 + state["n_probes_"])
        probes = {"chances": (1 + state.pop("_above")) * least, "least": least}
        return make("ProbeRanking", merit=merit, excluded=excluded, **probes)
    return make("Ranking", merit=merit, excluded=excluded)


def _task_of_format_1(state: State) -> str | None:
    """None where nothing that was stored tells how y was read."""
    if "_tally" in state:
        return "regression" if state["_tally"].classes is None else "classification"
    return state["selector_"].task_ if hasattr(state.get("selector_"), "task_") else state["task"]
