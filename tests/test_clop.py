"""The reference values on the NIPS 2003 data."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.base import clone

from clop import CHAINS, main
from featsel import S2N, TP, FScore, Relief
from featsel.metrics import ber
from support import chosen


def predictions(challenge, name, table):
    data = challenge(name)
    model = clone(CHAINS[name, table][0]).fit(data.X_train, data.y_train)
    return data.y_valid, model.predict(data.X_valid)


@pytest.mark.parametrize(
    ("name", "table", "missed"),
    [
        ("arcene", 2, (13, 10)),
        ("arcene", 4, (6, 8)),
        ("dexter", 2, (8, 13)),
        ("dorothea", 2, (6, 33)),
        ("dorothea", 4, (4, 27)),
        ("madelon", 2, (22, 27)),
        ("madelon", 4, (19, 26)),
    ],
)
def test_the_chains_miss_the_same_counts(challenge, name, table, missed):
    y, guess = predictions(challenge, name, table)
    assert (np.sum(guess < y), np.sum(guess > y)) == missed


def test_the_chain_whose_cut_falls_among_rounded_ties(challenge):
    assert ber(*predictions(challenge, "dexter", 4)) <= 0.06


def test_the_script_prints_its_tables(shared, capsys):
    main(["--data", str(shared / "data")])
    lines = capsys.readouterr().out.splitlines()
    assert sum(line.startswith("| ") for line in lines) == 1 + len(CHAINS) + 1 + 6


@pytest.mark.parametrize(
    ("name", "selector", "features", "scores"),
    [
        ("arcene", S2N(), [4290, 698, 8502], [1.170296, 1.169760, 1.153178]),
        ("dexter", S2N(), [12916, 626, 10244], [1.284802, 1.268534, 1.238534]),
        ("dorothea", TP(), [412, 25762, 92539], [45, 39, 37]),
        (
            "madelon",
            Relief(scale=False, textbook=True),
            [319, 29, 452],
            [1.397902, 1.396280, 1.388012],
        ),
        ("arcene", FScore(), [4290], [0.311977]),
        ("madelon", FScore(), [476], [0.050778]),
    ],
)
def test_the_best_features(challenge, name, selector, features, scores):
    data = challenge(name)
    best = selector.fit(data.X_train, data.y_train).order_[: len(features)]
    assert (best + 1).tolist() == features
    assert_allclose(selector.scores_[best], scores, atol=1e-6)


def test_relief_finds_madelons_twenty(challenge, shared):
    data = challenge("madelon")
    relevant = (shared / "data/nips2003/madelon/madelon_relevant_0based.txt").read_text().split()
    assert chosen(Relief(k=20, scale=False), data.X_train, data.y_train) == sorted(
        map(int, relevant)
    )


@pytest.mark.parametrize(
    ("name", "threshold", "count"),
    [("arcene", 0.1, 661), ("dexter", 0.015, 209), ("dorothea", 0.05, 445), ("madelon", 0.005, 13)],
)
def test_fscore_keeps_chen_and_lins_counts(challenge, name, threshold, count):
    data = challenge(name)
    assert len(chosen(FScore(min_score=threshold), data.X_train, data.y_train)) == count
