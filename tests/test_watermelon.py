import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.io import loadmat

from featsel import Watermelon
from reference import watermelon as slow
from support import basic, chosen


def runs(shared, name):
    reference = json.loads((shared / "reference" / f"watermelon_{name}.json").read_text())
    data, labels = loadmat(shared / reference["dataset"]), reference["keep_rows_with_labels"]
    X, y = data["X"][:, :: reference["column_step"]], data["Y"].ravel()
    rows = np.isin(y, y if labels == "all" else labels)
    return X[rows], y[rows], reference["runs"]


@pytest.mark.parametrize("name", ["GLIOMA", "Yale", "colon"])
@pytest.mark.parametrize("convert", [np.asarray, sparse.csr_array])
def test_the_authors_runs_are_matched(shared, name, convert):
    X, y, all_runs = runs(shared, name)
    edition_b = [run for run in all_runs if run["edition"] == "B"]
    assert edition_b
    for run in edition_b:
        given, columns = run["parameters"], np.arange(X.shape[1])
        if given["is_discrete_data"]:
            # Errors tie exactly there. Rounding chose for the authors; we take the lower column.
            columns = np.r_[run["selected"], np.delete(columns, run["selected"])]
        selector = Watermelon(
            given["n_select"],
            discrete=given["is_discrete_data"],
            nmi_threshold=given["threshold_nmi"],
            rule=given["performance_metric"].split()[1],
            textbook=True,
        ).fit(convert(X[:, columns]), y)
        assert columns[selector.order_].tolist() == run["selected"]
        assert_allclose(selector.errors_, run["scores"], atol=1e-12)


def test_variant_b_matches_the_authors_run(shared):
    X, y, all_runs = runs(shared, "GLIOMA")
    (run,) = (run for run in all_runs if run["variant"] == "Watermelon-B")
    assert Watermelon(15, variant="B", textbook=True).fit(X, y).order_.tolist() == run["selected"]


@settings(max_examples=25)
@given(
    seed=st.integers(0, 10**6),
    discrete=st.booleans(),
    multi_class=st.sampled_from(["ovo", "ovr"]),
    rule=st.sampled_from(["balance", "performance"]),
    threshold=st.sampled_from([0.2, 0.5]),
    textbook=st.booleans(),
    convert=st.sampled_from([np.asarray, sparse.csc_array]),
)
def test_watermelon_follows_its_definition(
    seed, discrete, multi_class, rule, threshold, textbook, convert
):
    rng = np.random.default_rng(seed)
    y = rng.choice(rng.integers(2, 5), 72)
    X = rng.normal(size=(72, 3)) @ rng.normal(size=(3, 10)) + np.cos(np.outer(y, range(10)))
    X[:, 6:] *= rng.random((72, 4)) < [0.2, 0.5, 0.7, 0.9]
    X[:, 3:7] = X[:, 3:7].round()
    X[0] += 1
    X = X.round() if discrete else X
    options = {"discrete": discrete, "multi_class": multi_class, "rule": rule, "textbook": textbook}
    options |= {"correlation_threshold": 0.9 - threshold, "nmi_threshold": threshold}
    picks, errors = slow.watermelon(X, y, 6, **options)
    selector = Watermelon(6, **options).fit(convert(X), y)
    assert_array_equal(selector.order_, picks)
    assert_allclose(selector.errors_, errors, atol=1e-11)


def test_variant_b_s_leaves_out_the_reward():
    X, y = basic(rows=200)
    X = np.c_[X, X[:, 1].round()]
    options = {"correlation_threshold": 0.99, "nmi_threshold": 0.1}
    plain = slow.watermelon(X, y, 4, False, "ovo", "balance", 0.99, 0.999)[1]
    assert_allclose(Watermelon(4, variant="B-S", **options).fit(X, y).errors_, plain)
    assert not np.allclose(Watermelon(4, **options).fit(X, y).errors_, plain)


@pytest.mark.parametrize("factor", [1, -1e-7, 1e9])
@pytest.mark.parametrize("keep", [None, [1]])
def test_a_copy_is_not_picked(factor, keep):
    X, y = basic(rows=600)
    assert chosen(Watermelon(2, keep=keep), np.c_[X, factor * X[:, 1]], y) == [1, 4]


def test_a_kernel_narrower_than_the_grid_gives_numbers():
    X, y = basic()
    scores = Watermelon(min_bandwidth=1e-300).fit(X.round(), y).scores_
    assert set(scores.argsort()[-2:]) == {1, 4}


def test_dorothea_is_within_reach(challenge):
    data = challenge("dorothea")
    X, y = data.X_train, data.y_train
    selector = Watermelon(5, textbook=True).fit(X, y)
    for column in [*selector.order_, 0, 99_999]:
        x = X[:, [column]].toarray().ravel()
        assert_allclose(1 - selector.scores_[column], slow.error(x / x.std(), y < 0, y > 0, False))
