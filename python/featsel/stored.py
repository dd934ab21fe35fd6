"""Pickling under names that do not change when files move, and with a format version.

Every pickle names `featsel.stored.reopen`, so that function must stay where it is.
"""

import sys
from functools import cached_property
from pkgutil import resolve_name
from typing import Any

from featsel.migrations import FORMAT, upgrade

# Where the classes live that fitted estimators hold, and that no public module exports.
PARTS = {
    "ColumnType": "featsel.problem.column_types",
    "ProbeRanking": "featsel.choose.probe",
    "Ranking": "featsel.base.ranker",
    "RatioRanking": "featsel.selectors.univariate",
    "Schema": "featsel.problem.schema",
    "SearchPath": "featsel.base.search",
    "Summary": "featsel.numerics.summary",
    "Tally": "featsel.numerics.tally",
    "UnivariateRanking": "featsel.selectors.univariate_tests",
}


class Stored:
    """A class whose instances users may pickle. It comes before `BaseEstimator` among the bases."""

    def __reduce_ex__(self, protocol: Any) -> Any:
        if (name := stable_name(type(self))) is None:
            return super().__reduce_ex__(protocol)
        return reopen, (name,), self.__getstate__()

    def __getstate__(self) -> dict[str, Any]:
        # What a cached property holds is computed again.
        cls = type(self)
        cached = {
            name for name in vars(self) if isinstance(getattr(cls, name, None), cached_property)
        }
        return {name: own for name, own in vars(self).items() if name not in cached} | {
            "_format": FORMAT
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        state = dict(state)
        # The first release wrote no version.
        if (version := state.pop("_format", 1)) > FORMAT:
            raise ValueError(
                f"this {type(self).__name__} was saved in format {version}, and this featsel reads "
                f"up to {FORMAT}; upgrade featsel"
            )
        vars(self).update(upgrade(type(self), state, version, _build))


def stable_name(cls: type) -> str | None:
    """The name under which a class is exported. None for others, such as a user's subclass."""
    name, path = cls.__name__, cls.__module__.split(".")
    if PARTS.get(name) == cls.__module__:
        return name
    if path[0] == "featsel":
        for home in "featsel", ".".join(path[:2]):
            if name in getattr(sys.modules[home], "__all__", ()):
                return f"{home}:{name}"
    return None


def reopen(name: str, *arguments: Any) -> Any:
    """An instance whose state is still to be set."""
    cls = _class_of(name)
    return cls.__new__(cls, *arguments)


def _build(part: str, **fields: Any) -> Any:
    return _class_of(part)(**fields)


def _class_of(name: str) -> Any:
    return resolve_name(f"{PARTS[name]}:{name}" if name in PARTS else name)
