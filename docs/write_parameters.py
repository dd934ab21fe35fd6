"""Brings each estimator's "Parameters" section up to date: `python docs/write_parameters.py`.

Editors read docstrings from the source, so each public class spells out all its parameters. A
parameter is described in the class that declares it. This script copies that description to the
subclasses, and writes each type and default from the declaration.
"""

import ast
import inspect
import re
import textwrap
from dataclasses import MISSING, fields
from importlib import import_module
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Literal, Union, get_args, get_origin

MODULES = ["featsel", "featsel.models", "featsel.preprocessing"]
SECTION = re.compile(r"\n\nParameters\n-+\n(.*?)(?=\n\n|\Z)", re.S)
AFTER_SECTION = re.compile(r"\n\n(Attributes|Examples)\n|\Z")


def estimators():
    items = (getattr(own, name) for own in map(import_module, MODULES) for name in own.__all__)
    return [item for item in items if hasattr(item, "__dataclass_fields__")]


def type_names(annotation):
    kind, parts = get_origin(annotation), get_args(annotation)
    if kind in (Union, UnionType):
        return [name for part in parts for name in type_names(part)]
    if kind is Literal:
        return ["{" + ", ".join(f'"{option}"' for option in parts) + "}"]
    if kind is not Annotated:
        return ["None" if annotation is NoneType else annotation.__name__]
    if parts[0] in (int, float):
        return [parts[0].__name__]
    return re.split(", (?!int)| or ", re.sub(r"\ban? ", "", parts[1].wording))


def description(cls, name):
    owner = next(own for own in cls.__mro__ if name in inspect.get_annotations(own))
    section = SECTION.search(inspect.cleandoc(owner.__doc__))
    entry = section and re.search(rf"^{name}\b.*((?:\n    .*)+)", section[1], re.M)
    assert entry, f"the docstring of {owner.__name__} does not describe {name}"
    return entry[1]


def entry(cls, item):
    *others, last = type_names(item.type)
    types = f"{', '.join(others)} or {last}" if others else last
    default = "" if item.default is MISSING else f", default={item.default!r}"
    return f"{item.name} : {types}{default}".replace("'", '"') + description(cls, item.name)


def docstring(cls):
    """With the parameters in the order of the signature."""
    entries = [entry(cls, item) for item in sorted(fields(cls), key=lambda item: item.kw_only)]
    rest = SECTION.sub("", inspect.cleandoc(cls.__doc__))
    at = AFTER_SECTION.search(rest).start()
    return "\n".join([f"{rest[:at]}\n\nParameters\n----------", *entries]) + rest[at:]


def rewrite(cls):
    path = Path(inspect.getsourcefile(cls))
    lines = path.read_text("utf-8").split("\n")
    nodes = ast.parse("\n".join(lines)).body
    old = next(node for node in nodes if getattr(node, "name", "") == cls.__name__).body[0]
    lines[old.lineno - 1 : old.end_lineno] = [textwrap.indent(f'"""{docstring(cls)}\n"""', "    ")]
    path.write_text("\n".join(lines), "utf-8")


if __name__ == "__main__":
    for cls in estimators():
        rewrite(cls)
