"""Declaring an estimator. A parameter's annotation is both its type and the rule that checks it."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, fields
from functools import cache
from numbers import Integral, Real
from types import NoneType, UnionType
from typing import (
    Annotated,
    Any,
    Literal,
    NamedTuple,
    TypeAlias,
    TypeVar,
    Union,
    dataclass_transform,
    get_args,
    get_origin,
    get_type_hints,
)

import numpy as np

T = TypeVar("T")


class Rule(NamedTuple):
    """The values that a parameter may take."""

    wording: str
    accepts: Callable[[Any], bool]


def any_of(*rules: Rule) -> Rule:
    *others, last = (rule.wording for rule in rules)
    wording = f"{', '.join(others)} or {last}" if others else last
    return Rule(wording, lambda value: any(rule.accepts(value) for rule in rules))


def one_of(*options: str | None) -> Rule:
    return any_of(*map(_exactly, options))


def _exactly(option: str | None) -> Rule:
    return Rule(repr(option), lambda value: isinstance(value, str | None) and value == option)


def optional(rule: Rule) -> Rule:
    return any_of(rule, _exactly(None))


def whole(least: int) -> Rule:
    return Rule(f"an int from {least}", lambda value: _is(Integral, value) and value >= least)


def real(least: float = -math.inf, most: float = math.inf) -> Rule:
    ends = [("from", least), ("to", most)]
    limits = "".join(f" {word} {end:g}" for word, end in ends if math.isfinite(end))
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
GENERATOR = Rule("a RandomState", lambda value: isinstance(value, np.random.RandomState))

Count: TypeAlias = Annotated[int, whole(1)]
Positive: TypeAlias = Annotated[float, POSITIVE]
NonNegative: TypeAlias = Annotated[float, real(0)]
# A share may be 0 or 1, and a fraction lies strictly between them.
Share: TypeAlias = Annotated[float, real(0, 1)]
Fraction: TypeAlias = Annotated[float, FRACTION]
Estimator: TypeAlias = Annotated[Any, ESTIMATOR]
Seed: TypeAlias = Annotated[int, whole(0)] | Annotated[np.random.RandomState, GENERATOR] | None


@dataclass_transform(eq_default=False, kw_only_default=True, field_specifiers=(field,))
def estimator(cls: type[T]) -> type[T]:
    """Gives a class the signature that scikit-learn needs, from its annotated parameters."""
    cls = dataclass(repr=False, eq=False, kw_only=True)(cls)
    # `help` shows the types without their rules.
    cls.__init__.__annotations__ = get_type_hints(cls.__init__)
    return cls


def rule_of(annotation: Any) -> Rule:
    return any_of(*_alternatives(annotation))


def _alternatives(annotation: Any) -> list[Rule]:
    kind, parts = get_origin(annotation), get_args(annotation)
    if kind in (Union, UnionType):
        return [rule for part in parts for rule in _alternatives(part)]
    if kind is Literal:
        return [*map(_exactly, parts)]
    return [parts[1] if kind is Annotated else {bool: FLAG, NoneType: _exactly(None)}[annotation]]


@cache
def _parameters_of(cls: Any) -> list[tuple[str, Any, Rule]]:
    return [(item.name, item.default, rule_of(item.type)) for item in fields(cls)]


def require(rule: Rule, **values: Any) -> None:
    for name, value in values.items():
        if not rule.accepts(value):
            raise ValueError(f"{name} must be {rule.wording}, not {value!r}")


def check_parameters(instance: Any) -> None:
    cls: type = type(instance)
    for name, default, rule in _parameters_of(cls):
        if (value := getattr(instance, name)) is not default and not rule.accepts(value):
            raise ValueError(f"{name} of {cls.__name__} must be {rule.wording}, not {value!r}")
