"""Writes `reference.md` from the docstrings: `python docs/make_reference.py`."""

import inspect
import re
from importlib import import_module
from pathlib import Path

from featsel import FTest

MODULES = ["", ".preprocessing", ".models", ".metrics", ".datasets", ".study", ".plot", ".dask"]
PAGE = Path(__file__).with_name("reference.md")
INTRO = """# API reference

`python docs/make_reference.py` writes this page from the docstrings; `help()` adds examples.
The [parameters that all selectors share](contract.md#parameters) are only in the signatures.
"""


def sections(item):
    about, *rest = re.split(r"\n+(\w+)\n-{3,}\n", inspect.getdoc(item))
    return about, dict(zip(rest[::2], rest[1::2], strict=True))


def entries(section):
    return [
        " ".join(entry.replace("\n", " -- ", 1).split()) for entry in re.split(r"\n(?=\S)", section)
    ]


def describe(name, item, shared):
    (about, parts), signature = sections(item), inspect.signature(item)
    plain = [own.replace(annotation=own.empty) for own in signature.parameters.values()]
    lines = [f"### {name}", f"`{name}{inspect.Signature(plain)}`", about]
    for title in "Parameters", "Attributes", "Returns":
        own = [
            entry.partition(" -- ")
            for entry in entries(parts.get(title, ""))
            if entry not in shared
        ]
        if own:
            items = (f"- `{head}`" + f": {text}" * bool(text) for head, _, text in own)
            lines.append("\n".join([f"{title}:", "", *items]))
    return "\n\n".join(lines)


def page():
    shared, parts = {"", *entries(sections(FTest)[1]["Parameters"])}, [INTRO.rstrip()]
    for module in (import_module(f"featsel{suffix}") for suffix in MODULES):
        items = {name: getattr(module, name) for name in sorted(module.__all__, key=str.lower)}
        parts.append(f"## {module.__name__}")
        parts += [describe(name, item, shared) for name, item in items.items() if callable(item)]
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
