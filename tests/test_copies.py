"""A column that repeats another comes after all useful ones, and the report says which."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from featsel import L21, MRMR, SVMRFE
from featsel.base.textbook import Joint
from featsel.numerics.copies import find_copies
from featsel.problem.problem import Problem
from featsel.problem.read_data import read_data
from featsel.problem.target import Numbers
from featsel.runtime.threads import Job
from support import basic, chosen, selectors, tolerances

joint = selectors(lambda cls: isinstance(cls(), Joint))


def pairs(X, keep=(), weights=None, **options):
    data = read_data(X, Job(), "test", **options)
    target = Numbers(np.zeros(data.rows), np.ones(data.rows) if weights is None else weights)
    found = find_copies(Problem(data, target, list(keep)))
    return dict(zip(found.columns.tolist(), found.originals.tolist(), strict=True))


@pytest.mark.parametrize(
    "convert", [np.asarray, np.asfortranarray, sparse.csr_array, sparse.csc_array]
)
@pytest.mark.parametrize("rows", [40, 128, 129, 3000])
@pytest.mark.parametrize("seed", range(3))
def test_the_copies_are_the_perfectly_correlated_columns(convert, rows, seed):
    rng = np.random.default_rng(seed)
    X = rng.integers(1, 4, (rows, 60)) * (rng.random((rows, 60)) < np.geomspace(1 / rows, 1, 60))
    sources = rng.integers(60, size=8)
    copies = X[:, sources] * [1, -1, 1e-9, 3.3, 1, -7, 1e12, 0.1] + [0, 0, 0, 1, 1e9, 5, 0, 0]
    X = np.c_[X, copies, np.full(rows, 0.1), np.full(rows, 7)][:, rng.permutation(70)]
    varied = np.flatnonzero(np.ptp(X, axis=0))
    firsts = (np.abs(np.corrcoef(X[:, varied].T)) > 1 - 1e-9).argmax(axis=1)
    expected = {int(a): int(b) for a, b in zip(varied, varied[firsts], strict=True) if a != b}
    assert pairs(convert(X)) == expected


@pytest.mark.parametrize("convert", [np.asarray, sparse.csr_array])
def test_what_is_a_copy_and_what_is_not(convert):
    x, z = np.random.default_rng(0).normal(size=(2, 500))
    gappy, rows = np.where(z > 1, np.nan, x), np.arange(500)
    assert pairs(convert(np.c_[x, (1.8 * x + 32).astype("f4"), x + 0.01 * z, np.exp(x)])) == {1: 0}
    assert pairs(convert(np.c_[x, gappy, 1 - 2 * gappy, np.where(z < -1, np.nan, x)])) == {2: 1}
    assert not pairs(convert(np.where(rows[:, None] == 3, -1e9, np.c_[x, z])))
    assert pairs(convert(np.c_[x, x, x]), keep=[1, 2]) == {0: 1}
    assert pairs(convert(np.c_[x, np.where(z > 0, x, 0)]), weights=1.0 * (z > 0)) == {1: 0}
    assert pairs(convert(np.c_[rows % 5, rows % 5, rows % 5]), categorical=[1, 2]) == {2: 1}


@joint
@pytest.mark.parametrize("keep", [None, ["b"], ["twin"]])
def test_a_copy_changes_nothing_and_is_named(cls, keep):
    X, y = basic(cls, rows=200)
    X = pd.DataFrame(X, columns=[*"abcdef"])
    wide = X.assign(twin=1 - 3 * X.b, flat=1)
    copy, original = ("b", "twin") if keep == ["twin"] else ("twin", "b")
    found, expected = (cls(3, keep=keep).fit(own, y) for own in (wide, wide.drop(columns=copy)))
    assert_array_equal(found.get_feature_names_out(), expected.get_feature_names_out())
    report = found.report().to_pandas().set_index("name")
    assert report.reason[copy] == f"copy of {original}"
    assert report["rank"][[copy, "flat"]].tolist() == [7, 8]
    assert_allclose(report.score.drop(copy), expected.scores_, **tolerances(cls))
    assert "copy of" not in repr(cls(3, textbook=True).fit(wide, y).report())


@pytest.mark.parametrize("cls", [MRMR, SVMRFE, L21])
def test_k_counts_the_copies_and_may_ask_for_them(cls):
    X, y = basic()
    X = np.c_[np.ones(60), X, X]
    assert len(chosen(cls(0.4), X, y)) == 5
    assert chosen(cls(8), X, y) == [*range(1, 9)]
    assert len(chosen(cls("all"), X, y)) == 13


def test_a_copy_has_no_coefficient():
    X, y = basic()
    selector = L21(min_score=0).fit(np.c_[X, X], y)
    assert_allclose(selector.coef_, np.c_[L21().fit(X, y).coef_, np.zeros((1, 6))])
    assert not selector.get_support()[6:].any()


def test_an_error_counts_the_columns_with_their_copies():
    X, y = basic()
    X = np.c_[X[:, [0, 0]], X]
    X[7, 5] = np.nan
    with pytest.raises(ValueError, match="NaN in column 5, row 7"):
        SVMRFE().fit(X, y)


@pytest.mark.parametrize("convert", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize(
    ("origin", "span", "longest"), [(1.7e9, 3e7, 7200), (1.7e9, 3e8, 2), (45000, 2000, 2)]
)
def test_an_end_is_no_copy_of_its_start(convert, origin, span, longest):
    rng = np.random.default_rng(0)
    start, length = origin + rng.uniform(0, span, 500), rng.uniform(0, longest, 500)
    X = np.c_[start, start + length, (start - origin) / 60]
    assert pairs(convert(X)) == {2: 0}
    assert not pairs(convert(X[:, :2].round()))
