"""The files that `featsel select` writes: all of them, or none."""

import csv
from argparse import Namespace
from contextlib import ExitStack
from itertools import combinations
from pathlib import Path

import polars as pl

from featsel import Report, SelectCV, plot
from featsel.base.selector import Selector
from featsel.datasets import Dataset, writers
from featsel.datasets.readers.source import suffix_of
from featsel.plot.canvas import pyplot
from featsel.runtime.files import staged

SUFFIXES = {
    "report": [".csv", ".tsv", ".html"],
    "output": list(writers.WRITERS),
    "plot": [".png", ".svg", ".pdf"],
}


def check(options: Namespace) -> None:
    """Before the work, so that a slip costs nothing."""
    outputs = {f"--{name}": path for name in SUFFIXES if (path := getattr(options, name))}
    for option, path in outputs.items():
        suffix = suffix_of(path) if option == "--output" else path.suffix.lower()
        if not path.parent.is_dir() or path.is_dir():
            raise ValueError(f"{option} {path} must name a file in a folder that exists")
        for name, source in {"the input": options.file, "the labels": options.labels}.items():
            if source and _is_same(source, path):
                raise ValueError(f"{option} {path} would overwrite {name}")
        if suffix not in SUFFIXES[option[2:]]:
            raise ValueError(f"{option} must end in one of {', '.join(SUFFIXES[option[2:]])}")
    for (one, path), (other, second) in combinations(outputs.items(), 2):
        if _is_same(path, second):
            raise ValueError(f"{one} and {other} name the same file")
    if options.plot:
        pyplot().switch_backend("agg")


def _is_same(one: Path, other: Path) -> bool:
    one, other = one.expanduser(), other.expanduser()
    return (
        one.samefile(other) if one.exists() and other.exists() else one.resolve() == other.resolve()
    )


def write(options: Namespace, fitted: Selector, report: Report, data: Dataset) -> None:
    with ExitStack() as drafts:
        if options.report:
            _write_report(report, drafts.enter_context(staged(options.report)))
        if options.output:
            kept = data.take(fitted.get_support(indices=True))
            writers.write(kept, drafts.enter_context(staged(options.output)))
        if options.plot:
            ax = plot.curve(fitted) if isinstance(fitted, SelectCV) else plot.scores(fitted)
            ax.figure.savefig(drafts.enter_context(staged(options.plot)), dpi=150)


def _write_report(report: Report, path: Path) -> None:
    if path.suffix.lower() == ".html":
        path.write_text(f'<!doctype html><meta charset="utf-8">{report.to_html()}', "utf-8")
        return
    order = report["rank"].argsort()
    columns = {name: report[name][order].tolist() for name in report.columns}
    columns["name"] = writers.as_plain_text(pl.Series(columns["name"])).to_list()
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, delimiter="\t" if path.suffix.lower() == ".tsv" else ",")
        writer.writerow(columns)
        rows = zip(*columns.values(), strict=True)
        writer.writerows(["" if value != value else value for value in row] for row in rows)
