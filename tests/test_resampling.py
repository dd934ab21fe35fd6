import joblib
import numpy as np
import pandas as pd
import polars as pl
import pytest
import sklearn
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.feature_selection import RFE, SelectFromModel, SelectKBest
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GroupKFold, KFold, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from featsel import CFS, MRMR, S2N, FTest, Probe, ReliefF, SelectCV, Stability
from featsel.metrics import stability
from featsel.problem.nulls import shuffled_rows
from support import basic, chosen, counts


@pytest.mark.parametrize("cls", [FTest, MRMR])
def test_the_curve_is_that_of_a_pipeline_for_each_size(cls):
    (X, y), ks, model = counts(), [1, 3, 8, 20], KNeighborsClassifier()
    selector = SelectCV(cls(), model, ks=ks, cv=KFold(4), scoring="accuracy").fit(X, y)
    scores = np.array(
        [cross_val_score(make_pipeline(cls(k), model), X, y, cv=KFold(4)) for k in ks]
    )
    assert_allclose(selector.fold_scores_, scores.T)
    means, best = scores.mean(axis=1), scores.mean(axis=1).argmax()
    assert selector.k_ == ks[np.argmax(means >= means[best] - scores[best].std(ddof=1) / 2)]
    assert selector.get_support(indices=True).tolist() == chosen(cls(selector.k_), X, y)
    assert selector.set_params(rule="best").fit(X, y).k_ == ks[best]


def test_each_fold_ranks_once(monkeypatch):
    calls, learn = [], FTest._learn
    monkeypatch.setattr(FTest, "_learn", lambda *given: calls.append(1) or learn(*given))
    SelectCV(FTest(), ks=[1, 2, 3, 4, 5, 6]).fit(*basic())
    assert len(calls) == 6


def test_a_regressor_makes_whole_numbers_a_quantity():
    X = np.random.default_rng(0).normal(size=(200, 50))
    assert chosen(SelectCV(FTest(), Ridge()), X, X[:, :5].sum(axis=1).round()) == [0, 1, 2, 3, 4]


def test_a_small_class_uses_the_folds_that_it_has():
    selector = SelectCV(FTest(), scoring="roc_auc").fit(basic()[0], np.arange(60) < 3)
    assert len(selector.fold_scores_) == 3


def test_an_error_names_its_fold():
    with pytest.raises(ValueError, match="fold 1: y has only one class"):
        SelectCV(FTest(), cv=KFold(2)).fit(basic()[0], np.arange(60) < 20)


def test_noise_scores_chance():
    X, y = np.random.default_rng(0).normal(size=(60, 2000)), np.arange(60) % 2
    assert SelectCV(FTest(), ks=[20]).fit(X, y).mean_scores_[0] < 0.65


@pytest.mark.parametrize("numeric", [False, True])
def test_the_default_model_sees_an_interaction(numeric):
    X = np.random.default_rng(0).uniform(-1, 1, (300, 12)) * np.geomspace(1e-3, 1e3, 12)
    y = X[:, 3] * X[:, 9]
    assert chosen(SelectCV(ReliefF()), X, y if numeric else y > 0) == [3, 9]


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
@pytest.mark.parametrize(
    "wrapper", [SelectCV(MRMR()), Stability(MRMR(2), n_subsamples=10)], ids=repr
)
def test_gaps_and_nominal_columns(frame, wrapper):
    rng = np.random.default_rng(0)
    level, size = rng.integers(5, size=600), rng.normal(size=600)
    y = np.array([1, -1, 0, -1, 1])[level] + size > 0
    size[::20] = np.nan
    columns = {"id": [f"r{i}" for i in range(600)], "noise": rng.normal(size=600), "size": size}
    X = frame(columns | {"city": np.array([*"vwxyz"])[level]})
    assert wrapper.fit(X, y).get_feature_names_out().tolist() == ["size", "city"]
    assert type(wrapper.transform(X)) is frame


@pytest.mark.parametrize("cv", [4, GroupKFold(4)])
def test_groups_stay_whole(cv):
    # Each row has four copies, so folds that part them reward any column.
    X, y = np.random.default_rng(0).normal(size=(80, 30)).repeat(5, 0), np.arange(400) // 5 % 2
    selector = SelectCV(FTest(), KNeighborsClassifier(1), ks=[10], cv=cv)
    assert selector.fit(X, y, groups=np.arange(400) // 5).mean_scores_[0] < 0.7
    assert selector.set_params(cv=4).fit(X, y).mean_scores_[0] > 0.95


@pytest.mark.parametrize(
    "inner",
    [SelectKBest(k=1), RFE(LogisticRegression()), CFS(), Probe(FTest())],
    ids=repr,
)
def test_other_selectors_are_sized_too(inner):
    assert chosen(
        SelectCV(inner, LogisticRegression(), rule="best", ks=[1, 2]), *basic(rows=600)
    ) == [1, 4]


def test_the_selectors_k_and_keep_bound_the_sizes():
    selector = SelectCV(FTest(12, keep=[0, 1])).fit(*counts())
    assert selector.ks_.tolist() == [2, 3, 4, 5, 7, 10, 12]
    assert selector.get_support()[:2].all()


@pytest.mark.parametrize(
    "wrapper", [SelectCV(FTest()), Stability(FTest(2), n_subsamples=20)], ids=repr
)
def test_containers_labels_and_workers_change_nothing(wrapper):
    X, y = counts()
    y[:2] = 7, 8
    y[2] = 8
    expected = wrapper.fit(X, y).report()
    with joblib.parallel_config("threading", n_jobs=2):
        found = wrapper.fit(sparse.coo_array(X), np.array([*"zyxwvutsr"])[y]).report()
    assert_array_equal(found["selected"], expected["selected"])
    assert_allclose(found["score"], expected["score"])


def test_stability_counts_the_choices(monkeypatch):
    (X, y), masks, learn = counts(), [], FTest._learn

    def recording(self, problem):
        result = learn(self, problem)
        if problem.data.rows < len(y):
            assert np.bincount(problem.target.y).tolist() == [20, 20, 20]
            masks.append(result.scores >= np.sort(result.scores)[-5])
        return result

    monkeypatch.setattr(FTest, "_learn", recording)
    selector = Stability(FTest(5), n_subsamples=30, false_picks=None).fit(X, y)
    assert len(masks) == 30
    assert_allclose(selector.scores_, np.mean(masks, axis=0))
    assert_array_equal(selector.get_support(), np.sum(masks, axis=0) >= 18)
    assert selector.stability_ == pytest.approx(stability(masks))
    assert selector.set_params(k=7).get_support().sum() == 7
    assert_array_equal(
        selector.set_params(k=None, threshold=1).get_support(), np.all(masks, axis=0)
    )


def test_stability_takes_any_selector_and_groups():
    selector = Stability(SelectFromModel(LogisticRegression()), n_subsamples=20)
    assert chosen(selector, *basic(rows=200), groups=np.arange(200) // 7) == [1, 4]


def test_the_stability_index():
    assert stability([[1, 0, 1]] * 3) == stability(np.zeros((2, 4))) == 1
    assert abs(stability(np.random.default_rng(0).random((200, 300)) < 0.1)) < 0.01
    # For sets of one size, the mean of Kuncheva's (2007) index: (shared * d - k^2) / (k (d - k)).
    masks = [[1, 1, 0, 0, 0], [1, 0, 1, 0, 0], [1, 1, 0, 0, 0]]
    assert stability(masks) == pytest.approx((1 / 6 + 1 + 1 / 6) / 3)
    with pytest.raises(ValueError, match="masks"):
        stability([[3, 5], [3, 7]])


@pytest.mark.parametrize("selector", [FTest(), MRMR()])
def test_stability_drops_the_noise_of_a_narrow_table(selector):
    X, y = basic(rows=200)
    picks = chosen(Stability(selector), np.c_[X, X[::-1, [0, 2, 3, 5]]], y)
    assert {1, 4} <= set(picks)
    assert len(picks) <= 3


def test_stability_keeps_a_narrow_table_that_is_mostly_signal():
    X, y = np.random.default_rng(0).normal(size=(200, 10)), np.arange(200) % 2
    X[:, :8] += 2 * y[:, None]
    assert set(range(8)) <= set(chosen(Stability(FTest()), X, y))


def test_stability_names_the_column_that_its_selector_refuses():
    X, y = basic()
    with pytest.raises(ValueError, match="column 'city' is nominal"):
        Stability(S2N()).fit(pd.DataFrame({"size": X[:, 1], "city": [*"abc"] * 20}), y)


WRAPPERS = [
    Probe(FTest()),
    Probe(MRMR()),
    SelectCV(FTest()),
    SelectCV(FTest(), make_pipeline(StandardScaler(), LogisticRegression()), scoring="roc_auc"),
    SelectCV(RFE(LogisticRegression()), cv=KFold(3)),
    Stability(FTest(1), n_subsamples=20),
    Stability(SelectFromModel(LogisticRegression(), max_features=1), n_subsamples=20),
]


@pytest.mark.parametrize("wrapper", WRAPPERS, ids=repr)
def test_the_heavy_rows_decide(wrapper):
    X, is_heavy = np.random.default_rng(0).normal(size=(400, 6)), np.arange(400) % 4 == 0
    y = np.where(is_heavy, X[:, 1], X[:, 4]) > 0
    assert chosen(wrapper, X, y, sample_weight=np.where(is_heavy, 1, 0.001)) == [1]
    assert chosen(wrapper, X, y, sample_weight=np.where(is_heavy, 0.001, 1)) == [4]


@pytest.mark.parametrize("wrapper", [Probe(FTest()), Stability(FTest(2), threshold=0.9)], ids=repr)
def test_large_weights_do_not_make_noise_look_certain(wrapper):
    X, y = np.random.default_rng(0).normal(size=(100, 200)), np.arange(100) % 2
    assert not chosen(wrapper, X, y, sample_weight=np.full(100, 1000))


@pytest.mark.parametrize(
    "wrapper",
    [Probe(ReliefF()), Stability(SelectKBest(k=1)), SelectCV(FTest(), KNeighborsClassifier())],
    ids=repr,
)
def test_weights_are_refused_where_a_part_takes_none(wrapper):
    with pytest.raises(ValueError, match=r"(ReliefF|KBest|Classifier)\)? takes no sample_weight"):
        wrapper.fit(*basic(), sample_weight=1 + np.arange(60) % 3)


def test_the_seed_also_sets_the_shuffled_copies():
    def shares(seed):
        # Every subsample holds all rows.
        wrapper = Stability(FTest(), fraction=0.999, n_subsamples=30, random_state=seed)
        return wrapper.fit(*counts(columns=20)).scores_.tolist()

    assert shares(1) == shares(1) != shares(2)


def test_a_shuffle_moves_groups_whole():
    rng = np.random.RandomState(0)
    groups = rng.permutation(np.arange(30).repeat(np.arange(30) % 4 + 1))
    rows = shuffled_rows(len(groups), groups, rng)
    assert len({*zip(groups, groups[rows], strict=True)}) == len(set(groups[rows])) == 30
    assert np.mean(groups[rows] == groups) < 0.3
    even = np.arange(40) % 10
    assert sorted(shuffled_rows(40, even, rng)) == [*range(40)]


@pytest.mark.parametrize("wrapper", [Probe(FTest()), Stability(FTest(2), n_subsamples=5)], ids=repr)
def test_weights_for_another_step_are_not_routed_here(wrapper):
    with sklearn.config_context(enable_metadata_routing=True):
        model = make_pipeline(wrapper, LogisticRegression().set_fit_request(sample_weight=True))
        model.fit(*basic(), sample_weight=np.arange(60) % 5)
    assert_array_equal(model[0].scores_, sklearn.clone(wrapper).fit(*basic()).scores_)


def test_a_subsample_of_one_group_is_split_by_rows():
    wrapper = Stability(SelectCV(FTest(), cv=2), n_subsamples=4)
    assert 1 in chosen(wrapper, *basic(rows=200), groups=np.arange(200) < 100)


def test_the_fitted_selector_keeps_by_name():
    X, y = basic()
    frame = pd.DataFrame(X, columns=[*"abcdef"])
    assert SelectCV(FTest(keep=["f"])).fit(frame, y).selector_.keep == ["f"]
    assert Stability(FTest(keep=["f"]), n_subsamples=4).fit(frame, y).scores_[5] == 1


@pytest.mark.parametrize("selector", [FTest(), FTest(0.5), MRMR(8), FTest("all")], ids=repr)
@pytest.mark.parametrize("width", [12, 70])
def test_stability_keeps_its_bound_on_false_picks(selector, width):
    wrapper, y = Stability(selector, n_subsamples=20), np.arange(100) % 2
    tables = np.random.default_rng(0).normal(size=(6, 100, width))
    assert np.mean([len(chosen(wrapper, X, y)) for X in tables]) <= 1
    tables[0, :, :3] += 1.5 * y[:, None]
    assert chosen(wrapper, tables[0], y)[:3] == [0, 1, 2]


def test_stability_breaks_ties_by_strength():
    X, y = basic(rows=200)
    X[:, 5] += 5 * y
    assert chosen(Stability(FTest(3), k=2, n_subsamples=10), X, y) == [1, 5]
