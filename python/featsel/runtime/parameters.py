"""Declaring an estimator: each parameter's default, rule and documentation stand in one place."""

import inspect
import math
import textwrap
from collections.abc import Callable, Sequence
from dataclasses import MISSING, dataclass, field, fields
from numbers import Integral, Real
from typing import Any, NamedTuple, TypeVar, dataclass_transform

import numpy as np

T = TypeVar("T")


class Rule(NamedTuple):
    """The values that a parameter may take."""

    wording: str
    accepts: Callable[[Any], bool]

    def otherwise(self, other: "Rule") -> "Rule":
        wording = f"{self.wording} or {other.wording}"
        return Rule(wording, lambda value: self.accepts(value) or other.accepts(value))


def one_of(*options: str | None) -> Rule:
    wording = " or ".join(map(repr, options))
    return Rule(wording, lambda value: isinstance(value, str | None) and value in options)


def optional(rule: Rule) -> Rule:
    return rule.otherwise(one_of(None))


def whole(least: int) -> Rule:
    return Rule(f"an int from {least}", lambda value: _is(Integral, value) and value >= least)


def real(least: float = -math.inf, most: float = math.inf) -> Rule:
    limits = f" from {least:g}" * math.isfinite(least) + f" to {most:g}" * math.isfinite(most)
    return Rule(
        f"a float{limits}",
        lambda value: _is(Real, value) and math.isfinite(value) and least <= value <= most,
    )


def list_of(wording: str, accepts: Callable[[Any], bool]) -> Rule:
    def is_list(value: Any) -> bool:
        return isinstance(value, Sequence | np.ndarray) and len(value) > 0

    return Rule(f"a list of {wording}", lambda value: is_list(value) and all(map(accepts, value)))


def _is(kind: type, value: Any) -> bool:
    return isinstance(value, kind) and not isinstance(value, bool)


FLAG = Rule("a bool", lambda value: isinstance(value, bool | np.bool_))
POSITIVE = Rule("a float above 0", lambda value: _is(Real, value) and 0 < value < math.inf)
FRACTION = Rule("a float between 0 and 1", lambda value: _is(Real, value) and 0 < value < 1)
ESTIMATOR = Rule(
    "an estimator", lambda value: hasattr(value, "fit") and not isinstance(value, type)
)


def parameter(rule: Rule, doc: str, *, default: Any = MISSING, kw_only: bool = True) -> Any:
    return field(default=default, kw_only=kw_only, metadata={"rule": rule, "doc": doc})


def random_state_parameter(default: int | None = None) -> Any:
    generator = Rule("a RandomState", lambda value: isinstance(value, np.random.RandomState))
    rule = optional(whole(0).otherwise(generator))
    return parameter(rule, "The seed. With None, every fit draws anew.", default=default)


@dataclass_transform(eq_default=False, kw_only_default=True, field_specifiers=(parameter,))
def estimator(module: str | None = None) -> Callable[[type[T]], type[T]]:
    """Gives a class the signature that scikit-learn needs.

    A public class names the `module` that exports it. It pickles under that name, and its
    docstring gains the parameters.
    """

    def declare(cls: type[T]) -> type[T]:
        cls = dataclass(repr=False, eq=False)(cls)
        if module:
            cls.__module__ = module
            about, heading, rest = inspect.cleandoc(cls.__doc__ or "").partition("\n\nAttributes\n")
            if not heading:
                about, heading, rest = about.partition("\n\nExamples\n")
            cls.__doc__ = f"{about}\n\n{_parameters_section(cls)}{heading}{rest}"
        return cls

    return declare


def _parameters_section(cls: Any) -> str:
    lines = ["Parameters", "----------"]
    for item in sorted(fields(cls), key=lambda item: bool(item.kw_only)):
        default = "" if item.default is MISSING else f", default={item.default!r}"
        lines.append(f"{item.name} : {item.metadata['rule'].wording}{default}")
        lines.append(textwrap.indent(textwrap.fill(item.metadata["doc"], 84), "    "))
    return "\n".join(lines)


def require(rule: Rule, **values: Any) -> None:
    for name, value in values.items():
        if not rule.accepts(value):
            raise ValueError(f"{name} must be {rule.wording}, not {value!r}")


def check_parameters(instance: Any) -> None:
    for name, item in instance.__dataclass_fields__.items():
        rule = item.metadata.get("rule")
        if rule and not rule.accepts(value := getattr(instance, name)):
            owner = type(instance).__name__
            raise ValueError(f"{name} of {owner} must be {rule.wording}, not {value!r}")
