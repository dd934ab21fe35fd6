"""What the commands do."""

import ast
import json
import re
import sys
from argparse import Namespace
from difflib import get_close_matches
from inspect import signature
from typing import Any

import numpy as np

import featsel
from featsel.base.printable import Printable
from featsel.base.selector import Selector
from featsel.choose.wrapping import Wrapping
from featsel.cli import outputs
from featsel.datasets import Dataset, load
from featsel.datasets.readers.source import places_of
from featsel.runtime.parameters import check_parameters

METHODS = {
    name.lower(): cls
    for name in featsel.__all__
    if name[0].isupper()
    and issubclass(cls := getattr(featsel, name), Selector)
    and not issubclass(cls, Wrapping)
}
READING = list(signature(load).parameters)[1:]


def methods() -> str:
    classes = [cls for _, cls in sorted(METHODS.items())]
    records = [cls().capabilities for cls in classes]
    abilities = {
        "gaps": [own.gaps for own in records],
        "nominal": [own.nominal for own in records],
        "numeric y": ["regression" in own.tasks for own in records],
        "weights": [own.weights for own in records],
        "p-values": [own.pvalues for own in records],
    }
    shared = {*Selector.__dataclass_fields__, "min_score", "pvalue", "fdr"}
    own = [
        ", ".join(name for name in signature(cls).parameters if name not in shared)
        for cls in classes
    ]
    table = {"method": sorted(METHODS), **abilities, "parameters": own}
    title = "Every method takes classes, and dense or sparse data."
    return Printable(title, {name: np.array(values) for name, values in table.items()}).to_string()


def select(options: Namespace) -> str:
    selector = _method(options)
    outputs.check(options)
    data = load(options.file, **{name: getattr(options, name) for name in READING})
    if data.y is None:
        raise ValueError(
            f"name the column to predict with --target; the last are {list(data.names[-3:])}"
        )
    if options.keep:
        selector.set_params(keep=places_of(options.keep, data.names, "--keep"))
    if data.categorical:
        selector.set_params(categorical=data.categorical)
    fitted = _fit(_sized(selector, options), data)
    report = fitted.report()
    order = np.flatnonzero(report["selected"])
    order = order[np.argsort(report["rank"][order])]
    outputs.write(options, fitted, report, data)
    shown = {
        name: report[name][order]
        for name in ["rank", *report.columns]
        if name not in ("selected", "reason")
    }
    if not options.json:
        return Printable(report.title, shown).to_string()
    # JSON has neither NaN nor infinity.
    numbers = {
        f"{name}s": [value if np.isfinite(value) else None for value in values.tolist()]
        for name, values in shown.items()
        if values.dtype.kind == "f"
    }
    about = {"method": type(selector).__name__, "n_samples": len(data.y), "n_features": len(report)}
    return json.dumps(
        {"selected": shown["name"].tolist(), "indices": order.tolist(), **numbers, **about}
    )


def _method(options: Namespace) -> Selector:
    if (name := re.sub("[-_ ]", "", options.method.lower())) not in METHODS:
        raise ValueError(f"there is no method {options.method!r}; {_hint(name, METHODS)}")
    selector = METHODS[name](task=options.task, verbose=sys.stderr.isatty())
    if options.k is not None:
        selector.set_params(k=_value(options.k))
    for pair in options.param:
        key, equals, value = pair.partition("=")
        if not equals:
            raise ValueError(f"--param takes NAME=VALUE, not {pair!r}")
        if (key := key.replace("-", "_")) not in selector.get_params():
            raise ValueError(
                f"{name} has no parameter {key!r}; {_hint(key, selector.get_params())}"
            )
        if key in ("keep", "categorical"):
            raise ValueError(f"give {key} as --{key}")
        inner = METHODS.get(value.lower()) if key == "selector" else None
        selector.set_params(**{key: inner() if inner else _value(value)})
    check_parameters(selector)
    return selector


def _hint(word: str, words: Any) -> str:
    close = get_close_matches(word, words, 1)
    return f"did you mean {close[0]!r}?" if close else "see featsel methods"


def _value(text: str) -> Any:
    try:
        return ast.literal_eval(
            text.capitalize() if text.lower() in ("true", "false", "none") else text
        )
    except (ValueError, SyntaxError):
        return text


def _sized(selector: Selector, options: Namespace) -> Selector:
    if not options.cv and options.fdr is None:
        return selector
    if hasattr(selector, "fdr") and not options.cv:
        return selector.set_params(fdr=options.fdr)
    verbose, selector.verbose = selector.verbose, False
    if options.cv:
        return featsel.SelectCV(selector, verbose=verbose)
    return featsel.Probe(selector, fdr=options.fdr, verbose=verbose)


def _fit(selector: Selector, data: Dataset) -> Selector:
    """An array or a sparse matrix has no names, so errors and results are given the file's."""
    try:
        selector.fit(data.X, data.y)
    except ValueError as error:
        named = re.sub(
            r"\bcolumn (\d+)", lambda at: f"column {data.names[int(at[1])]!r}", str(error)
        )
        raise ValueError(named) from None
    selector.feature_names_in_ = np.array(data.names[:], object)
    return selector
