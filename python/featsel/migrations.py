"""Turning the pickled state of an earlier release into today's.

Format 1 is that of featsel 0.1.0. `tests/pickles/` has pickles of each released format.
"""

from collections.abc import Callable
from typing import Any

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
    return state
