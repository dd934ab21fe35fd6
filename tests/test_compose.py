import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.base import clone
from sklearn.decomposition import PCA
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.feature_selection import VarianceThreshold
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.svm import SVC

from featsel import S2N, TP, FTest, Relief, chain, ensemble
from featsel.models import Bias, KernelSVC, NaiveBayes, Subsample
from featsel.preprocessing import Normalize, Standardize
from support import basic, counts


def test_a_chain_composes_its_supports():
    X, y = basic()
    X = np.c_[np.zeros(60), X]
    inner = chain(Standardize(), S2N(4))
    model = chain(VarianceThreshold(), SimpleImputer(), inner, Bias(chain(FTest(2), NaiveBayes())))
    assert isinstance(model, Pipeline)
    assert clone(model).fit(X, y).get_support(indices=True).tolist() == [2, 5]
    assert model.fit(X, y)[:1].get_support().tolist() == [False] + [True] * 6


def test_a_chain_keeps_names():
    X, y = basic()
    model = chain(FTest(4), Normalize(), Standardize(), S2N(2))
    assert model.fit(pd.DataFrame(X, columns=[*"abcdef"]), y).get_feature_names_out().tolist() == [
        "b",
        "e",
    ]


def test_mixed_columns_are_not_passed_off_as_inputs():
    X, y = basic()
    assert chain(S2N(2), PCA(1), NaiveBayes()).fit(X, y).get_support(True).tolist() == [1, 4]
    with pytest.raises(ValueError, match="outputs of PCA"):
        chain(PCA(6), S2N(2)).fit(X, y).get_support()


def test_sparse_data_stays_sparse_through_a_chain():
    X, y = counts()
    model = chain(TP(30), Standardize(center=False), Normalize(), Relief(9), KernelSVC(1, 2, 0, 1))
    expected = model.fit(X, y).decision_function(X)
    X = sparse.csr_array(X)
    assert_allclose(model.fit(X, y).decision_function(X), expected, atol=1e-3)
    assert sparse.issparse(model[:-1].transform(X))
    assert sparse.issparse(model[-1].support_vectors_)


def test_an_ensemble_sums_outputs():
    X, y = basic()
    members = NaiveBayes(), KernelSVC(shrinkage=1), RandomForestClassifier(5, random_state=0)
    outputs = [model.fit(X, y).decision_function(X) for model in members[:2]]
    outputs = np.array([*outputs, 2 * members[2].fit(X, y).predict_proba(X)[:, 1] - 1])
    weights = np.array([1, 2, 0.5])
    for options, expected in [
        ({"raw": True}, outputs),
        ({"signed": True}, np.sign(outputs)),
        ({}, outputs / np.sqrt((outputs**2).mean(axis=1, keepdims=True))),
    ]:
        model = ensemble(*members, weights=weights, **options).fit(X, y)
        assert_allclose(model.decision_function(X), weights @ expected)
    with pytest.raises(ValueError, match="3 models, but 1 weights"):
        ensemble(*members, weights=[1]).fit(X, y)


def test_an_ensemble_of_chains_can_be_tuned():
    X, y = counts()
    y = np.array(["a", "b", "c"])[y]
    model = ensemble(
        chain(S2N(1), NaiveBayes()), chain(TP(1, pos_label="b"), KernelSVC(shrinkage=1))
    )
    best = GridSearchCV(model, {"chain-1__s2n__k": [1, 12]}, cv=3).fit(X, y).best_estimator_
    first, second = (member.get_support() for member in best.models_)
    assert first.sum() == 12
    assert_array_equal(best.get_support(), first | second)
    assert best.score(X, y) > 0.8


def test_support_through_other_peoples_steps():
    X, y = basic()
    X[:, 0] = np.nan
    with pytest.warns(UserWarning, match="without any observed"):
        model = chain(
            SimpleImputer(), FTest(2), PCA(2), Bias(chain(Standardize(), KernelSVC()))
        ).fit(X, y)
    assert model.get_support(indices=True).tolist() == [1, 4]
    assert Bias(make_pipeline(FTest(2), NaiveBayes())).fit(X, y).get_support().sum() == 2
    texts = chain(CountVectorizer(), FTest(1)).fit(["aa bb", "aa", "cc bb", "cc"], [0, 0, 1, 1])
    with pytest.raises(ValueError, match="get_feature_names_out"):
        texts.get_support()


@pytest.mark.parametrize(
    ("member", "message"),
    [(SVC(decision_function_shape="ovo"), "'ovr'"), (LinearRegression(), "needs classifiers")],
)
def test_members_whose_outputs_would_be_misread_are_refused(member, message):
    for model in (Bias(member), ensemble(chain(S2N(), member))):
        with pytest.raises(ValueError, match=message):
            model.fit(*counts())


def test_learned_weights_see_through_a_member_that_memorises():
    X, y = basic(rows=300)
    parrot = chain(S2N(1, keep=[0]), KNeighborsClassifier(1))
    model = ensemble(parrot, NaiveBayes(), weights="learn", signed=True).fit(X, y)
    assert model.weights_[0] < 0.1 < 0.7 < model.weights_[1]


@pytest.mark.parametrize(
    ("options", "sizes"),
    [
        ({"balance": True}, [10, 10]),
        ({"balance": True, "n_samples": 30}, [20, 10]),
        ({"n_samples": 2}, [1, 1]),
        ({"rows": [0, 1, 59]}, [1, 2]),
        ({}, [50, 10]),
    ],
)
def test_a_subsample_trains_on_its_rows_alone(options, sizes):
    X, y = basic()[0], 1 * (np.arange(60) < 10)
    model = Subsample(KNeighborsClassifier(1), **options).fit(X, y)
    assert np.bincount(y[model.rows_]).tolist() == sizes
    expected = KNeighborsClassifier(1).fit(X[model.rows_], y[model.rows_]).predict(X)
    assert (model.predict(X) == expected).all()


def test_a_chain_that_fails_in_its_last_step_keeps_the_fit_before():
    X, y = basic()
    model = chain(S2N(2), KernelSVC()).fit(X, y)
    expected = model.decision_function(X)
    with pytest.raises(ValueError, match="NaN"):
        model.fit(np.where(np.eye(60, 6), np.nan, X)[:, ::-1], y)
    assert np.array_equal(model.decision_function(X), expected)
