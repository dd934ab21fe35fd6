"""The `featsel` command. This module imports nothing slow, so that `--help` is instant."""

import argparse
import io
import os
import re
import sys
import warnings
from collections.abc import Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Any, NoReturn

from featsel import __version__

# Options of `load` and of the selectors, which errors spell as Python does.
OPTIONS = "separator|decimal|skip_rows|missing|encoding|categorical|task|n_features"


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"featsel: {message}; see {self.prog} --help\n")

    def parse_known_args(self, *given: Any, **named: Any) -> Any:
        """Refuses a stray option at the command that it was given to."""
        options, others = super().parse_known_args(*given, **named)
        if others:
            close = get_close_matches(others[0], list(self._option_string_actions), 1)
            self.error(
                f"cannot place {others[0]!r}" + "".join(f"; did you mean {own}?" for own in close)
            )
        return options, others


def parser() -> Parser:
    top = Parser(prog="featsel", description="Feature selection for wide and sparse data.")
    top.add_argument("--version", action="version", version=f"featsel {__version__}")
    commands = top.add_subparsers(dest="command", required=True)
    commands.add_parser("methods", help="list the selectors and what each accepts")
    select = commands.add_parser(
        "select",
        help="rank the features of a file",
        description="Prints the features that matter, best first.",
        epilog="example: featsel select genes.csv --target class -k 20 --report report.csv",
    )
    add = select.add_argument
    add(
        "file", type=Path, help="CSV, TSV, Parquet, ARFF, LIBSVM, NIPS 2003, .mat or .npz; also .gz"
    )
    add("--target", metavar="NAME", help="the column to predict, by name or by position from 0")
    add("--method", default="mrmr", help="one of `featsel methods` (default: mrmr)")
    add("--keep", nargs="+", action="extend", metavar="NAME", help="columns that are always kept")
    add(
        "--param",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="a parameter of the method",
    )
    add("--task", choices=["classification", "regression"], help="where the target leaves it open")
    add = select.add_argument_group("how many").add_mutually_exclusive_group().add_argument
    add("-k", metavar="N", help="a count, a fraction, log2 or all (default: 10)")
    add("--fdr", type=float, metavar="Q", help="as many as this false discovery rate allows")
    add("--cv", action="store_true", help="as many as cross-validation finds useful")
    add = select.add_argument_group("output").add_argument
    add("--json", action="store_true", help="print JSON, whose `selected` lists the names")
    add("--report", type=Path, metavar="FILE", help="every column's rank: .csv, .tsv or .html")
    add(
        "--output",
        type=Path,
        metavar="FILE",
        help="the reduced data: .csv, .tsv, .parquet, .libsvm or .npz",
    )
    add("--plot", type=Path, metavar="FILE", help="a picture: .png, .svg or .pdf")
    add = select.add_argument_group("reading").add_argument
    add("--labels", type=Path, metavar="FILE", help="a second table that holds the target")
    add("--features-in-rows", action="store_true", help="the file's columns are samples")
    add("--drop", nargs="+", action="extend", metavar="NAME", help="columns to leave out")
    add("--categorical", nargs="+", action="extend", metavar="NAME", help="numbers that are levels")
    add("--missing", nargs="+", action="extend", metavar="TEXT", help="further spellings of a gap")
    add("--format", help="table, parquet, arff, libsvm, challenge, mat or npz")
    add("--separator", metavar="CHARACTER", type=lambda text: text.replace(r"\t", "\t"))
    add("--decimal", default=".", metavar="MARK", help=". or ,")
    add("--header", action=argparse.BooleanOptionalAction, help="whether the first row holds names")
    add("--skip-rows", type=int, default=0, metavar="N", help="lines above the header")
    add("--n-features", type=int, metavar="N", help="the columns of a LIBSVM file")
    add("--encoding", default="utf-8")
    return top


def main(arguments: Sequence[str] | None = None) -> int:
    options = parser().parse_args(arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        from featsel.cli import commands

        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: _say(f"warning: {message}")
            print(commands.methods() if options.command == "methods" else commands.select(options))
            sys.stdout.flush()
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        # The reader has had enough. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (ValueError, TypeError, OSError, MemoryError, ImportError) as error:
        _say(
            f"{error.filename}: {error.strerror}"
            if isinstance(error, OSError) and error.filename
            else error
        )
        return 1
    return 0


def _say(message: Any) -> None:
    """One line, with the options as they are typed here."""
    text = re.sub(rf"\b({OPTIONS})=", lambda at: f"--{at[1].replace('_', '-')} ", str(message))
    text = text.replace("header=True or header=False", "--header or --no-header")
    print("featsel:", "".join(c if c.isprintable() else " " for c in text), file=sys.stderr)
