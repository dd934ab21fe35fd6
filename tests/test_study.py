import joblib
import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import Ridge
from sklearn.model_selection import KFold, cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

from featsel import CFS, MRMR, FTest, Probe, SelectCV, Stability, plot, study
from support import basic, counts


@pytest.mark.filterwarnings("ignore:Features .* are constant", "ignore:invalid value")
def test_each_score_is_that_of_a_pipeline():
    data, models = (
        {"a": counts(), "b": counts(seed=1)},
        {"nb": GaussianNB(), "knn": KNeighborsClassifier()},
    )
    selectors = {"F": FTest(), "MRMR": MRMR(), "theirs": SelectKBest(), "all": None}
    with joblib.parallel_config("threading", n_jobs=2):
        results = study.compare(
            selectors, models, data, [3, 0.5, "log2"], KFold(3), scoring="accuracy"
        )
    assert len(results) == len(results.to_pandas()) == len(results.to_polars()) == 2 * 4 * 3 * 2 * 3
    for k, size in {3: 3, 0.5: 20, "log2": 5}.items():
        for name, step in {"F": FTest(k), "MRMR": MRMR(k), "theirs": FTest(k), "all": None}.items():
            own = results.where(dataset="b", selector=name, k=k, classifier="knn")
            expected = cross_val_score(make_pipeline(step, models["knn"]), *data["b"], cv=KFold(3))
            assert_allclose(own["score"], expected)
            assert set(own["n_selected"]) == {40 if step is None else size}
    expected = results.to_pandas().pivot_table("score", "dataset", "selector", sort=False)
    assert_allclose(results.means()[2], expected)


def test_selection_is_made_once_a_split_and_without_the_test_rows(monkeypatch):
    rows, fit = [], FTest.fit
    monkeypatch.setattr(FTest, "fit", lambda self, X, y: rows.append(len(y)) or fit(self, X, y))
    noise = {"noise": (np.random.default_rng(0).normal(size=(60, 2000)), np.arange(60) % 2)}
    given = [FTest()], [GaussianNB(), KNeighborsClassifier()], noise, [10, 20]
    assert study.compare(*given)["score"].mean() < 0.65
    assert study.compare(*given, leaky=True)["score"].mean() > 0.8
    assert rows == [48] * 5 + [60]


def test_an_empty_selection_scores_chance_and_regressors_serve():
    X, y = basic()
    results = study.compare([CFS()], [GaussianNB()], {"flat": (X[:, :1], y)})
    assert set(results["score"][results["n_selected"] == 0]) == {0.5}
    data = {"sum": {"X": pd.DataFrame(X), "y": X[:, 0] + X[:, 2], "groups": np.arange(60) // 6}}
    assert study.compare([FTest(2)], [Ridge()], data)["score"].min() > 0.9


def test_groups_as_a_third_item_stay_whole():
    X, rows = np.random.default_rng(0).normal(size=(60, 5)).repeat(5, 0), np.arange(300) // 5
    assert (
        study.compare([None], [KNeighborsClassifier(1)], {"d": (X, rows % 2, rows)})["score"].mean()
        < 0.7
    )


def test_friedman_agrees_with_scipy():
    scores = np.random.default_rng(0).normal(np.arange(5) / 2, 1, (12, 5))
    test, expected = study.friedman(scores), stats.friedmanchisquare(*scores.T)
    assert_allclose([test.statistic, test.pvalue], expected)
    assert test.f_pvalue == pytest.approx(stats.f.sf(11 * expected[0] / (48 - expected[0]), 4, 44))
    assert_allclose(study.friedman(scores, greater_is_better=False).ranks, 6 - test.ranks)
    apart = abs(test.ranks[:, None] - test.ranks) >= test.critical_difference(0.05)
    assert apart.any()
    assert_array_equal(test.nemenyi() <= 0.05, apart)
    assert study.friedman([[1, 2], [1, 2]]).f_pvalue == 0


def test_critical_differences_match_the_published_ones():
    found = [study.critical_difference(18, 17, alpha) for alpha in (0.1, 0.05, 0.01)]
    assert_allclose(found, [5.97, 6.39, 7.22], atol=0.005)


@pytest.fixture
def ax():
    axes = Figure().subplots()
    yield axes
    axes.figure.draw_without_rendering()


def test_scores_show_the_probes_threshold_and_names_as_text(ax):
    X, y = basic()
    probe = Probe(FTest()).fit(
        pd.DataFrame(X, columns=["a", r"$\nope$", "c", "d", "e" * 99, "f"]), y
    )
    assert plot.scores(probe, ax=ax) is ax
    assert_allclose([bar.get_width() for bar in ax.patches], np.sort(probe.scores_)[::-1])
    assert ax.lines[0].get_xdata()[0] == np.sort(probe.scores_)[-3]


def test_curves(ax):
    selector = SelectCV(FTest()).fit(*basic())
    assert plot.curve(selector, error=True, ax=ax) is ax
    assert_allclose(ax.lines[0].get_ydata().astype(float), 1 - selector.mean_scores_)
    results = study.compare([FTest(), MRMR()], [GaussianNB()], {"b": basic()}, [4, 1])
    assert plot.curve(results, ax=ax).lines[-1].get_xdata().tolist() == [1, 4]


def test_roc_and_stability(ax):
    line = plot.roc(["a", "a", "b", "b"], {"m": [1, 3, 2, 4]}, ax=ax).lines[0]
    assert np.trapezoid(line.get_ydata(), line.get_xdata()) == 0.75
    selector = Stability(FTest(2), n_subsamples=5).fit(*basic())
    assert plot.stability(selector, ax=ax).patches[0].get_width() == 1


def ranked(ranks, sets):
    return study.Friedman(list("abcde"), np.array(ranks), sets, 0, 0, 0, 0)


def test_bars_join_the_methods_that_do_not_differ(ax):
    plot.critical_difference(ranked([1.2, 2, 3, 4.4, 4.5], 20), ax=ax)  # The difference is 1.36.
    bars = [line.get_xdata().tolist() for line in ax.lines if line.get_linewidth() == 3]
    assert bars == [[1.2, 2], [2, 3], [4.4, 4.5]]


def test_arcs_lead_to_the_first_method_that_is_beaten(ax):
    plot.dominance(ranked([1.2, 2, 3, 4.3, 4.5], 20), ax=ax)  # 1.23, 1.36 and 1.63.
    arcs = {(*line.get_ydata()[[0, -1]].round(), line.get_linestyle()) for line in ax.lines[:-1]}
    assert arcs == {(0, 2, "-"), (1, 3, "-"), (2, 4, "--"), (2, 3, ":")}
