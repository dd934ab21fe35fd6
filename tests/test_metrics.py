import numpy as np
import pytest
from sklearn.metrics import balanced_accuracy_score, roc_auc_score

from featsel import metrics
from featsel.metrics import auc, ber, ber_error


@pytest.mark.parametrize("classes", [[-1, 1], [False, True], ["a", "b", "c"], [1, 2, 5, 9]])
def test_ber_is_one_minus_balanced_accuracy(classes):
    y, guess = np.random.default_rng(0).choice(classes, (2, 200))
    assert ber(y, guess) == pytest.approx(1 - balanced_accuracy_score(y, guess))


def test_outputs_are_cut_at_zero():
    assert ber(["no", "no", "yes", "yes"], [-0.5, 0.0, 0.0, 2.5]) == 0.25


def test_a_predicted_class_that_the_truth_lacks_is_an_error():
    assert ber([0, 0, 1, 1], [0, 2, 1, 1]) == 0.25


def test_the_error_bar():
    y = np.repeat([1, -1], [34, 316])
    guess = np.repeat([-1, 1, 1, -1], [6, 28, 33, 283])
    assert ber_error(y, guess) == pytest.approx(np.sqrt(6 * 28 / 34**3 + 33 * 283 / 316**3) / 2)


def test_auc_counts_ties_as_half():
    rng = np.random.default_rng(0)
    y, scores = rng.integers(3, size=200), rng.dirichlet([1, 1, 1], 200)
    coarse = scores[:, 0].round(1)
    assert auc(y == 0, coarse) == pytest.approx(roc_auc_score(y == 0, coarse))
    assert auc(y, scores) == pytest.approx(roc_auc_score(y, scores, multi_class="ovr"))


@pytest.mark.parametrize(
    ("measure", "y", "outputs", "message"),
    [
        (ber, [1, 1], [1, -1], "only one class"),
        (ber, [1, -1], [1, np.nan], "NaN.* row 1"),
        (ber, [0, 1], [0.2, 0.9], "probabilities"),
        (ber, ["a", "b"], [0, 1], "classes of y_true"),
        (ber, [0, 1], [0], "2 rows"),
        (auc, [1, -1], [1, np.nan], "NaN in row 1"),
        (auc, [0, 1, 2], [1, 2, 3], "3 classes"),
    ],
)
def test_undefined_measures_raise(measure, y, outputs, message):
    with pytest.raises(ValueError, match=message):
        measure(y, outputs)


@pytest.mark.parametrize("y", [[-1, -1, 1, 1], [0, 0, 1, 1], [1.0, 1.0, 2.0, 2.0]])
@pytest.mark.parametrize("outputs", [[-2.0, -1.0, 1.0, 3.0], [-1, -1, 1, 1]])
def test_whole_outputs_are_not_taken_for_labels(y, outputs):
    assert ber(y, outputs) == 0


def test_measures_of_a_selection():
    support, probes = np.arange(10) < 4, np.arange(10) >= 3
    assert metrics.fraction_selected(support) == 0.4
    assert (
        metrics.probe_fraction(support, probes)
        == metrics.probe_fraction(support, range(3, 10))
        == 0.25
    )
    assert metrics.probe_fdr(support, probes) == pytest.approx(0.25 / 0.7)
    assert (
        metrics.success_index(support, support)
        == metrics.success_index(support, 1 * support)
        == 100
    )
    # Two of three groups, and two columns too many among seven.
    assert metrics.success_index(support, [[0, 1], [2, 8], [9]]) == pytest.approx(
        100 * (2 / 3 - 3 / 7 * 2 / 7)
    )
    with pytest.raises(ValueError, match="mask"):
        metrics.fraction_selected([3, 5])


def test_z_counts_twice_the_smaller_class():
    expected = (0.1 - 0.2) / np.sqrt((0.09 + 0.16) / 20)
    assert (
        metrics.z_ber(0.1, 0.2, 20)
        == metrics.z_ber(0.1, 0.2, [0] * 90 + [1] * 10)
        == pytest.approx(expected)
    )
