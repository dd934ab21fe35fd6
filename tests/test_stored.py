"""What users pickled with any release opens, answers as it did, and can go on."""

import copy
import lzma
import pickle
from pathlib import Path

import joblib
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from featsel import S2N, FTest
from pickles.make import answers, tables
from support import basic

SAVED = [
    pytest.param(*item, id=f"{path.stem} {item[2]['repr'][:40]}")
    for path in sorted(Path(__file__).with_name("pickles").glob("*.xz"))
    for item in pickle.loads(lzma.decompress(path.read_bytes()))
]


def assert_answers(item, table, expected):
    found = answers(item, table)
    for name, value in expected.items():
        if np.asarray(value).dtype.kind == "f":
            assert_allclose(found[name], value, rtol=1e-7, atol=1e-12, err_msg=name)
        elif name != "repr" or not hasattr(item, "fit"):
            assert_array_equal(np.asarray(found[name], str), np.asarray(value, str), name)


@pytest.mark.parametrize(("saved", "table", "expected"), SAVED)
def test_a_released_pickle_answers_as_it_did(saved, table, expected):
    item = pickle.loads(saved)
    assert_answers(item, table, expected)
    assert_answers(pickle.loads(pickle.dumps(item)), table, expected)


@pytest.mark.parametrize(
    ("saved", "table", "expected"),
    [own for own in SAVED if hasattr(pickle.loads(own.values[0]), "partial_fit")],
)
def test_a_released_pickle_takes_more_rows(saved, table, expected):
    (given, y, quantity), selector = tables(), pickle.loads(saved)
    X, y = given[table or "numbers"], np.asarray(quantity if table == "array" else y)
    rows = np.r_[np.arange(48) if table else np.flatnonzero(y == 0), 10:40]
    fresh = type(selector)(**selector.get_params()).fit(X.take(rows, axis=0), y[rows])
    assert_allclose(selector.partial_fit(X[10:40], y[10:40]).scores_, fresh.scores_, rtol=1e-9)
    assert_array_equal(selector.get_support(), fresh.get_support())


def test_a_later_format_is_refused():
    state = S2N().__getstate__()
    with pytest.raises(ValueError, match="upgrade featsel"):
        S2N().__setstate__(state | {"_format": state["_format"] + 1})


class Subclass(FTest):
    pass


@pytest.mark.parametrize("cls", [FTest, Subclass])
def test_copies_and_joblib_keep_the_class(cls, tmp_path):
    selector = cls(fdr=0.05).fit(*basic())
    joblib.dump(selector, tmp_path / "saved")
    for other in copy.copy(selector), copy.deepcopy(selector), joblib.load(tmp_path / "saved"):
        assert type(other) is cls
        assert_array_equal(other.qvalues_, selector.qvalues_)
