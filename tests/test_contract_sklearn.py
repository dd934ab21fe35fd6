"""scikit-learn's own checks and tools, on every estimator."""

import pickle
import pickletools

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import sklearn
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks

from featsel import S2N, AutoChain, FTest, Probe, SelectCV, Stability, chain, ensemble
from featsel.models import (
    LSSVM,
    BayesianMLP,
    Bias,
    KernelRidgeClassifier,
    KernelSVC,
    NaiveBayes,
    RadiusMarginSVC,
    Subsample,
)
from featsel.preprocessing import (
    Discretize,
    Normalize,
    PCExtract,
    RangeScale,
    ShiftScale,
    Standardize,
)
from support import PLAIN, basic, counts, selectors, takes_weights

TRANSFORMERS = [
    *(cls() for cls in PLAIN),
    Probe(FTest(), pvalue=1.0, k=2, n_probes=50),
    SelectCV(FTest(), cv=2),
    Stability(FTest(2), n_subsamples=3, threshold=0.1),
    Standardize(),
    Standardize(center=False),
    Normalize(),
    RangeScale(),
    ShiftScale(),
    PCExtract(),
    Discretize(),
    Discretize("mdl"),
]
CLASSIFIERS = [
    KernelSVC(),
    KernelSVC(degree=0, gamma=0.5),
    LSSVM(),
    LSSVM(kernel="rbf"),
    KernelRidgeClassifier(),
    RadiusMarginSVC(max_iter=5),
    BayesianMLP(n_init=1),
    AutoChain(cv=2),
    NaiveBayes(),
    Bias(NaiveBayes()),
    Subsample(NaiveBayes(), balance=True),
    ensemble(NaiveBayes(), KernelSVC(shrinkage=1), weights="learn"),
    ensemble(NaiveBayes(), KernelSVC(shrinkage=1)),
]


def failing_checks(estimator):
    if not isinstance(estimator, SelectCV | Stability):
        return {}
    names = (f"check_sample_weight_equivalence_on_{kind}_data" for kind in ("dense", "sparse"))
    return dict.fromkeys(names, "a row is drawn whole, but its repeats would be parted")


# The checks provoke warnings on purpose, and look for those that they need.
@pytest.mark.filterwarnings("ignore")
@estimator_checks.parametrize_with_checks(
    [*TRANSFORMERS, *CLASSIFIERS], expected_failed_checks=failing_checks
)
def test_estimator_checks(estimator, check, monkeypatch):
    monkeypatch.setenv("SCIPY_ARRAY_API", "1")  # Or one check skips itself.
    check(estimator)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("estimator", TRANSFORMERS, ids=repr)
@pytest.mark.parametrize(
    "check",
    [
        estimator_checks.check_dataframe_column_names_consistency,
        estimator_checks.check_get_feature_names_out_error,
        estimator_checks.check_transformer_get_feature_names_out,
        estimator_checks.check_transformer_get_feature_names_out_pandas,
        estimator_checks.check_set_output_transform,
        estimator_checks.check_set_output_transform_polars,
    ],
)
def test_names_and_set_output(estimator, check):
    check(type(estimator).__name__, estimator)


@selectors()
def test_set_output_to_pandas(cls):
    (X, y), selector = basic(cls), cls(2, keep=[1, 4]).set_output(transform="pandas")
    assert selector.fit_transform(X, y).columns.tolist() == ["x1", "x4"]
    frame = pd.DataFrame(X, columns=[*"abcdef"], index=np.arange(60)[::-1])
    expected = frame[["b", "e"]]
    pd.testing.assert_frame_equal(selector.fit_transform(frame, y), expected)
    for other in pa.Table.from_pandas(frame, preserve_index=False), pl.from_pandas(frame):
        pd.testing.assert_frame_equal(selector.transform(other), expected.reset_index(drop=True))
        assert selector.set_output(transform="polars").transform(other).columns == ["b", "e"]
        selector.set_output(transform="pandas")


@selectors(takes_weights)
def test_weights_are_routed(cls):
    (X, y), weights = counts(), np.arange(120) % 4
    with sklearn.config_context(enable_metadata_routing=True):
        model = chain(cls(3).set_fit_request(sample_weight=True))
        model.fit(X, y, sample_weight=weights)
    assert np.array_equal(model[0].scores_, cls(3).fit(X, y, sample_weight=weights).scores_)


@selectors()
def test_cross_validation_of_noise_gives_chance(cls):
    X, y = np.random.default_rng(0).standard_normal((60, 2000)).clip(0), np.arange(60) % 2
    model = make_pipeline(cls(20, keep=[0]), LogisticRegression())
    assert cross_val_score(model, X, y).mean() < 0.7


@selectors()
def test_a_pickle_holds_no_rows(cls):
    small, large = (pickle.dumps(cls(2).fit(*basic(cls, rows))) for rows in (60, 1200))
    assert len(large) < len(small) + 200


@pytest.mark.parametrize(
    "estimator", [*TRANSFORMERS, *CLASSIFIERS, chain(S2N(), NaiveBayes())], ids=repr
)
def test_a_pickle_names_only_public_classes(estimator):
    X, y = counts()
    fitted = sklearn.clone(estimator).fit(pd.DataFrame(X).add_prefix("c"), y)
    texts = {
        text for _, text, _ in pickletools.genops(pickle.dumps(fitted)) if isinstance(text, str)
    }
    modules = {text.partition(":")[0] for text in texts if text.startswith("featsel")}
    assert modules
    assert modules <= {"featsel", "featsel.models", "featsel.preprocessing", "featsel.stored"}
