"""Sets each selector's default against its textbook form, and checks the stated error rates.

`python benches/defaults.py recall` and `python benches/defaults.py errors` each print a table.
Further arguments are the names of the selectors to run. `--problems` and `--seed` draw others.
"""

import argparse
import warnings
from typing import NamedTuple

import numpy as np
from scipy import stats

import featsel as fs

TRUE_COLUMNS = 3
KINDS = {
    "normal": lambda z, rng: z,
    "skewed": lambda z, rng: np.exp(1.5 * z),
    "counts": lambda z, rng: stats.nbinom.ppf(stats.norm.cdf(z).clip(0, 1 - 1e-9), 0.5, 0.2),
    "binary": lambda z, rng: 1.0 * (z > rng.uniform(-0.5, 1)),
    "rare": lambda z, rng: np.maximum(z - rng.uniform(1.2, 2.3), 0),
    "nominal": lambda z, rng: rng.permutation(8)[np.digitize(z, np.linspace(-1.5, 1.5, 7))] * 1.0,
}


class Drawn(NamedTuple):
    X: np.ndarray
    y: np.ndarray
    nominal: np.ndarray
    # For each column, the true column that it is or copies, or -1 for noise.
    truth: np.ndarray


def draw(seed, true_columns=TRUE_COLUMNS):
    """A problem of random rows, width, balance, skew, gaps and column kinds."""
    rng = np.random.default_rng(seed)
    rows, width = (int(np.exp(rng.uniform(*np.log(ends)))) for ends in [(80, 1200), (10, 250)])
    rarest = max(rng.choice([0.5, 0.3, 0.1, 0.03, 0.01]), 10 / rows)
    others = rng.choice([1, 1, 2, 3])
    y = np.where(np.arange(rows) < rarest * rows, 0, 1 + np.arange(rows) % others)
    if rng.random() < 0.15:
        y[-2:] = others + 1  # A class of two rows.
    y, Z = rng.permutation(y), rng.normal(size=(rows, width))
    # An effect that a good method mostly finds: about five standard errors.
    effect = np.clip(5 / np.sqrt(rows * rarest * (1 - rarest)), 0.5, 2.5)
    if true_columns and rarest >= 0.3 and rng.random() < 0.3:
        Z[:, 1] = np.abs(Z[:, 1]) * np.sign(Z[:, 0]) * np.where(y == 0, 1, -1)  # An interaction.
        Z[:, 2] += effect * (y == 0)
    else:
        Z[:, :true_columns] += effect * (y == 0)[:, None]
    present = rng.choice(list(KINDS), rng.integers(1, 4), replace=False)
    kinds = rng.choice(present, width)
    X = np.column_stack([KINDS[kind](z, rng) for kind, z in zip(kinds, Z.T, strict=True)])
    truth = np.where(np.arange(width) < true_columns, np.arange(width), -1)
    if rng.random() < 0.3:
        shares = np.where(truth < 0, rng.choice([0, 0.1, 0.95], width), 0.05)
        X[rng.random(X.shape) < shares] = np.nan
    if true_columns and rng.random() < 0.3:
        X[:, -1], kinds[-1], truth[-1] = 3 * X[:, 2], kinds[2], 2
    order = rng.permutation(width)
    return Drawn(X[:, order], y, np.flatnonzero(kinds[order] == "nominal"), truth[order])


def selected(selector, problem):
    """A selector that takes no gaps gets means, and one that takes no categories their codes."""
    X, takes = problem.X, selector.capabilities
    if not takes.gaps:
        X = np.where(np.isnan(X), np.ma.masked_invalid(X).mean(axis=0).filled(0), X)
    if not takes.negatives:
        X = X - np.ma.masked_invalid(X).min(axis=0).filled(0).clip(max=0)
    selector.set_params(categorical=problem.nominal if takes.nominal else None)
    return problem.truth[selector.fit(X, problem.y).get_support()]


def textbook_of(cls):
    """The parameters of its published form, if that is not the default."""
    forms = {"textbook": True, "rescore": False}
    return {name: value for name, value in forms.items() if name in cls().get_params()}


def recall(names, seeds):
    print("| Selector | Default, % | Textbook, % | Difference | Its standard error |")
    print("|---|--:|--:|--:|--:|")
    problems = list(map(draw, seeds))
    for name in names or fs.__all__:
        cls = getattr(fs, name)
        is_plain = hasattr(cls, "report") and cls not in (fs.Probe, fs.SelectCV, fs.Stability)
        if not is_plain or not textbook_of(cls):
            continue
        found = np.array(
            [
                [len({*selected(cls(TRUE_COLUMNS, **form), own)} - {-1}) for own in problems]
                for form in ({}, textbook_of(cls))
            ]
        ) * (100 / TRUE_COLUMNS)
        gain = found[0] - found[1]
        cells = *found.mean(axis=1), gain.mean(), stats.sem(gain)
        print(f"| `{name}` |", " | ".join(f"{cell:.1f}" for cell in cells), "|", flush=True)


def errors(names, seeds):
    print("| Selector | Runs with a false pick on noise, % | False share of picks, % | Found, % |")
    print("|---|--:|--:|--:|")
    tests = fs.FTest, fs.TTest, fs.Pearson, fs.Chi2
    inner = fs.FTest(), fs.MIM(), fs.MRMR(), fs.ReliefF()
    noise, problems = [draw(seed, 0) for seed in seeds], list(map(draw, seeds))
    for selector in (
        *(cls(fdr=0.05) for cls in tests),
        fs.TTest(fdr=0.05, equal_var=False),
        *map(fs.Probe, inner),
    ):
        if names and type(selector).__name__ not in names:
            continue
        label = repr(selector)
        alarms = [len(selected(selector, own)) > 0 for own in noise]
        picks = [selected(selector, own) for own in problems]
        false = [np.sum(own < 0) / max(len(own), 1) for own in picks]
        found = [len({*own} - {-1}) / TRUE_COLUMNS for own in picks]
        cells = (f"{100 * np.mean(own):.1f}" for own in (alarms, false, found))
        print(f"| `{label}` |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", choices=["recall", "errors"])
    parser.add_argument("names", nargs="*")
    parser.add_argument("--problems", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    seeds = [[options.seed, at] for at in range(options.problems)]
    {"recall": recall, "errors": errors}[options.table](options.names, seeds)
