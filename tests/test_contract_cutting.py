"""k, keep and the limits, and the results that describe the cut."""

import pickle
import warnings
from operator import methodcaller

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn.exceptions import NotFittedError

from support import basic, chosen, counts, finds_own_size, has, is_wrapper, lacks, selectors


@selectors(lacks(finds_own_size))
@pytest.mark.parametrize(
    ("k", "kept"),
    [
        (None, 10),
        (0, 0),
        (1, 1),
        (np.int64(3), 3),
        (1.0, 100),
        (0.29, 29),
        (0.001, 1),
        ("log2", 6),
        ("all", 100),
        (100, 100),
    ],
)
def test_k(cls, k, kept):
    assert len(chosen(cls(k), *counts(columns=100))) == kept


@selectors(lacks(finds_own_size))
def test_k_past_the_columns_warns_and_keeps_all(cls):
    with pytest.warns(UserWarning, match="k=7 is more than the 6 columns") as caught:
        assert len(chosen(cls(7), *basic(cls))) == 6
    assert caught[0].filename.endswith("support.py")


@selectors()
@pytest.mark.parametrize("k", [-1, 1.5, 20.0, True, "half", np.nan, [2]])
def test_a_senseless_k_is_refused(cls, k):
    with pytest.raises(ValueError, match=f"k of {cls.__name__} must be"):
        cls(k).fit(*basic(cls))


@selectors()
def test_k_is_the_only_positional_parameter(cls):
    with pytest.raises(TypeError):
        cls(1, None)


@selectors()
def test_results_agree_with_each_other(cls):
    selector = cls(7).fit(*counts())
    assert not np.isnan(selector.scores_).any()
    assert_array_equal(np.sort(selector.ranking_), np.arange(1, 41))
    assert_array_equal(selector.ranking_[selector.order_], np.arange(len(selector.order_)) + 1)
    assert_array_equal(selector.get_support(), selector.ranking_ <= selector.get_support().sum())


@selectors()
def test_results_need_a_fit(cls):
    for read in (
        lambda s: s.order_,
        lambda s: s.ranking_,
        methodcaller("report"),
        methodcaller("get_support"),
    ):
        with pytest.raises(NotFittedError):
            read(cls())


@selectors()
def test_a_new_k_cuts_again_without_a_fit(cls):
    X, y = counts()
    selector = cls(4).fit(X, y)
    selector.get_support()[:] = False
    assert selector.transform(X).shape[1] == 4
    selector = pickle.loads(pickle.dumps(selector))
    assert selector.set_params(k=3).get_support(indices=True).tolist() == chosen(cls(3), X, y)
    selector.k = 1
    assert selector.transform(X).shape[1] == 1


@selectors()
def test_a_failed_fit_leaves_the_last_one_whole(cls):
    X, y = counts()
    selector = cls(3).fit(X, y)
    before = pickle.dumps(selector)
    with pytest.raises(ValueError, match="infinity"):
        selector.fit(pd.DataFrame({"a": np.full(120, np.inf)}), y)
    # This fails last of all, when everything has been learned.
    with warnings.catch_warnings(action="error"), pytest.raises(UserWarning, match="k=3"):
        selector.fit(pd.DataFrame(X[:, -2:], columns=["a", 1]), y)
    assert pickle.dumps(selector) == before


@selectors()
def test_keep_counts_towards_k(cls):
    X, y = basic(cls)
    assert chosen(cls(2, keep=[0]), X, y) == [0, 1]
    assert chosen(cls(1, keep=[0, -1]), X, y) == [0, 5]
    assert chosen(cls(2, keep=np.arange(6) == 3), X, y) == [1, 3]
    assert chosen(cls(2, keep="age"), pd.DataFrame(X, columns=[*"abcde", "age"]), y) == [1, 5]


@selectors()
@pytest.mark.parametrize(
    ("keep", "message"),
    [(["agee"], "did you mean 'age'"), ([6], "has columns 0 to 5"), ([True], "mask of 1")],
)
def test_keep_must_name_columns(cls, keep, message):
    X, y = basic(cls)
    with pytest.raises(ValueError, match=message):
        cls(2, keep=keep).fit(pd.DataFrame(X, columns=[*"abcde", "age"]), y)


@selectors(has("min_score"))
def test_min_score_is_strict_and_lifts_the_default_cap(cls):
    selector = cls().fit(*counts())
    bar = np.sort(selector.scores_)[-15]
    # A wrapper's own rule holds too.
    allowed = selector.set_params(min_score=-1).get_support() if is_wrapper(cls) else True
    expected = allowed & (selector.scores_ > bar)
    assert_array_equal(selector.set_params(min_score=bar).get_support(), expected)
    assert selector.set_params(k=2).get_support().sum() == 2
    assert "score not above min_score" in selector.set_params(min_score=1e9).report()["reason"]


@selectors(has("fdr"))
def test_pvalue_and_fdr_cut_again(cls):
    selector = cls(pvalue=0.05).fit(*counts())
    assert 10 < selector.get_support().sum() < 40
    assert_array_equal(selector.get_support(), selector.pvalues_ <= 0.05)
    selector.set_params(pvalue=None, fdr=0.01)
    assert_array_equal(selector.get_support(), selector.qvalues_ <= 0.01)
    assert {"pvalue", "qvalue"} <= set(selector.report().columns)


@selectors()
def test_the_report(cls):
    X, y = basic(cls)
    names = ["a", "<script>", "c", "line\nbreak", "e", "f", "flat"]
    selector = cls(2).fit(pd.DataFrame(np.c_[X, np.ones(60)], columns=names), y)
    report = selector.report()
    for table in (report.to_pandas(), report.to_polars()):
        assert list(table["name"]) == names
        assert_array_equal(table["selected"], selector.get_support())
        assert_array_equal(table["rank"], selector.ranking_)
        assert_array_equal(table["score"], selector.scores_)
        assert [bool(reason) for reason in table["reason"]] == list(~selector.get_support())
    assert report["reason"][6] == "constant"
    lines = repr(report).splitlines()
    assert len(lines) == 9
    assert lines[2].split()[:3] == ["<script>", "yes", "1"]
    assert "<script>" not in report._repr_html_()
    assert "&lt;script&gt;" in report._repr_html_()


@selectors()
def test_a_long_report_prints_short(cls):
    report = cls(2).fit(*counts(columns=100)).report()
    assert repr(report).endswith("... and 80 more")
    assert len(report.to_string().splitlines()) == len(report) + 2
