"""What the papers' scripts share: their options, their data and their output."""

import argparse
import os
from pathlib import Path

from featsel.datasets import fetch_nips2003, load_nips2003

SHARED = Path(os.environ.get("FEATSEL_SHARED", Path(__file__).parents[3] / "shared"))


def options(doc, arguments=None):
    parser = argparse.ArgumentParser(description=doc)
    parser.add_argument("--data", type=Path, default=SHARED / "data", help="the data's folder")
    parser.add_argument("--pictures", type=Path, help="a folder for the pictures")
    parser.add_argument("--full", action="store_true", help="the paper's full grids and repeats")
    return parser.parse_args(arguments)


def challenge(name, folder):
    if not (folder / "nips2003" / name).exists():
        return fetch_nips2003(name, data_home=folder)
    # The copy of GISETTE at hand was rebuilt, and misses its check-sum by 0.001%.
    return load_nips2003(name, folder / "nips2003", verify=name != "gisette")


def table(title, header, rows):
    """Prints Markdown, a row as soon as it is known."""
    print(f"\n{title}\n\n|", " | ".join(header), "|\n|---|" + "--:|" * (len(header) - 1))
    for row in rows:
        print("|", " | ".join(map(str, row)), "|", flush=True)


def beside(ours, published, digits=1):
    """Our figure, with the paper's in brackets."""
    own = "-" if ours is None else f"{ours:.{digits}f}"
    return own if published is None else f"{own} ({published:.{digits}f})"


def save(draw, name, folder):
    if folder:
        folder.mkdir(parents=True, exist_ok=True)
        draw().figure.savefig(folder / f"{name}.png", dpi=90)
