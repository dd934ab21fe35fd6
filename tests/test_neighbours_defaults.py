"""What the Relief family, Watermelon and the forest find with their default settings."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from featsel import SURF, ForestImportance, MultiSURF, Relief, ReliefF, TuRF, Watermelon, chain
from featsel.metrics import ber
from featsel.models import Bias, NaiveBayes
from reference import neighbours as slow
from support import chosen

FAMILY = [Relief, ReliefF, SURF, MultiSURF, TuRF]
ALL = [*FAMILY, Watermelon, ForestImportance]


@pytest.mark.parametrize("cls", FAMILY)
@pytest.mark.parametrize("width", [3, 30, 70, 250])
def test_binary_columns_are_seen_at_any_width(cls, width):
    rng = np.random.default_rng(width)
    X = np.c_[rng.integers(2, size=(500, 2)), rng.lognormal(size=(500, width))]
    flips = rng.random(500) < 0.15
    assert chosen(cls(1), X, (X[:, 1] == 1) ^ flips) == [1]
    assert chosen(cls(2), X, (X[:, 0] == X[:, 1]) ^ flips) == [0, 1]


def test_one_indicator_of_many_is_seen():
    rng = np.random.default_rng(0)
    level = rng.integers(30, size=1500)
    X = np.c_[np.eye(30)[level], rng.normal(size=(1500, 3))]
    assert chosen(ReliefF(1), X, rng.random(1500) < 0.3 + 0.7 * (level == 21)) == [21]


@pytest.mark.parametrize("cls", ALL)
def test_one_percent_of_positives_is_seen_beside_binary_and_sparse_noise(cls):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(1500, 45)), np.arange(1500) < 15
    X[:, :2] += 2.5 * y[:, None]
    X[:, 5:8] = X[:, 5:8] > 0
    X[:, 30:] *= rng.random((1500, 15)) < 0.02
    assert chosen(cls(2), X, y) == [0, 1]


@pytest.mark.parametrize("cls", ALL)
def test_a_class_of_two_rows_does_not_win(cls):
    X, y = np.random.default_rng(0).normal(size=(162, 300)), np.r_[np.arange(160) % 2, 2, 2]
    X[:, 7] += 1.8 * (y == 1)
    assert chosen(cls(1), X, y) == [7]


@pytest.mark.parametrize("cls", ALL)
@pytest.mark.parametrize("filler", [0, 5, np.nan])
def test_nearly_empty_noise_does_not_win(cls, filler):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(240, 250)), np.arange(240) % 2
    X[:, 3] += 1.5 * y
    X[:, 60:][rng.random((240, 190)) < 0.98] = filler
    assert chosen(cls(1), X if cls.capabilities.gaps else np.nan_to_num(X), y) == [3]


@pytest.mark.parametrize(("cls", "useless"), [(Relief, 1), (ReliefF, 0)])
@pytest.mark.parametrize("rare", [30, 120, 200])
def test_noise_is_not_raised_by_a_rare_class(cls, useless, rare):
    X, y = np.random.default_rng(0).integers(2, size=(600, 100)), np.arange(600) < rare
    assert abs(cls().fit(X, y).scores_.mean() - useless) < 0.004


def test_relieff_sets_unequal_classes_against_each_other_evenly():
    X, y = np.random.default_rng(0).normal(size=(90, 25)), np.repeat([0, 1, 2], [6, 24, 60])
    deltas, sizes, terms, weights = slow.differences(X, []), np.bincount(y), [], []
    priors = (sizes - 1) / np.sqrt(sizes + 10)
    for row, own in enumerate(y):
        order = slow.by_distance(deltas, row)
        means = [deltas[row, order[y[order] == label][:10]].mean(axis=0) for label in range(3)]
        for other in {0, 1, 2} - {own}:
            terms.append(means[other] - means[own])
            weights.append(priors[own] * priors[other] / sizes[own])
    assert_allclose(ReliefF().fit(X, y).scores_, np.average(terms, 0, weights), atol=1e-12)


@pytest.mark.parametrize("cls", [Relief, ReliefF, SURF, MultiSURF, Watermelon])
def test_ordinary_columns_and_equal_classes_keep_the_published_scores(cls):
    X, y = np.random.default_rng(0).normal(size=(200, 30)), np.arange(200) % 2
    X[:, 0] += y
    published = cls(textbook=True) if cls in (Relief, Watermelon) else cls(rescore=False)
    assert_allclose(cls().fit(X, y).scores_, published.fit(X, y).scores_, atol=1e-12)


@pytest.mark.parametrize("cls", [SURF, MultiSURF])
def test_classes_that_lie_beyond_each_others_radius_are_compared(cls):
    X, y = np.random.default_rng(0).normal(size=(100, 40)), np.arange(100) % 2
    X[:, :30] += 8 * y[:, None]
    assert chosen(cls(min_score=0.2), X, y) == [*range(30)]


def test_a_sample_of_rows_includes_a_rare_class():
    X, y = np.random.default_rng(0).normal(size=(20_000, 12)), np.arange(20_000) < 40
    X[:, 5] += 2 * y
    assert chosen(ReliefF(1, n_samples=60), X, y) == [5]


def test_turf_hands_the_published_form_to_its_scorer():
    X, y = np.random.default_rng(0).normal(size=(80, 20)), np.arange(80) < 15
    published = MultiSURF(rescore=False).fit(X, y).scores_
    assert_array_equal(TuRF(textbook=True).fit(X, y).scores_, published)
    assert not np.allclose(TuRF().fit(X, y).scores_, published)


def test_relief_works_on_raw_dorothea(challenge):
    data = challenge("dorothea")
    model = chain(Relief(1000), Bias(NaiveBayes())).fit(data.X_train, data.y_train)
    assert ber(data.y_valid, model.predict(data.X_valid)) < 0.25
