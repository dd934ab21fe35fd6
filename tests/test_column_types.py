"""Every container gives the same typed columns, or an error that names the column."""

import pickle
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from featsel import MIM, MRMR, AutoChain, FTest
from featsel.datasets import load
from featsel.models import NaiveBayes
from featsel.preprocessing import Standardize
from featsel.problem.read_data import read_data
from featsel.runtime.threads import Job
from support import basic

DAY, NAN = 86_400, np.nan
GRADES = ["low", "mid", "high"]
CONTAINERS = {
    "pandas": lambda cells: pd.DataFrame({"c": cells}),
    "pandas of objects": lambda cells: pd.DataFrame({"c": pd.Series(cells, dtype=object)}),
    "pandas on Arrow": lambda cells: pa.table({"c": cells}).to_pandas(types_mapper=pd.ArrowDtype),
    "pandas nullable": lambda cells: pd.DataFrame({"c": cells}).convert_dtypes(),
    "polars": lambda cells: pl.DataFrame({"c": cells}),
    "Arrow": lambda cells: pa.table({"c": cells}),
    "Arrow batch": lambda cells: pa.record_batch({"c": cells}),
    "array": lambda cells: np.array(cells, object)[:, None],
    "lists": lambda cells: [[cell] for cell in cells],
}
# The cells, what they read as, and whether that is nominal.
COLUMNS = {
    "dates": ([date(1970, 1, 3), None, date(1969, 12, 31)], [2 * DAY, NAN, -DAY], False),
    "moments": ([datetime(1970, 1, 2, 0, 0, 1, 500_000), None], [DAY + 1.5, NAN], False),
    "zoned": (
        [datetime.fromisoformat("1970-01-02T01:00+01:00").astimezone(UTC), None],
        [DAY, NAN],
        False,
    ),
    "times": ([time(1, 1), None, time(0, 0, 2)], [3660, NAN, 2], False),
    "durations": ([timedelta(-1), None, timedelta(seconds=0.25)], [-DAY, NAN, 0.25], False),
    "ISO dates": (["1970-01-03", "NaT", "1970-01-01T02:00+01:00"], [2 * DAY, NAN, 3600], False),
    "money": ([Decimal("1.25"), None, Decimal("-3.00")], [1.25, NAN, -3], False),
    "ints": ([3, None, -1], [3, NAN, -1], False),
    "bools": ([True, None, False], [1, NAN, 0], False),
    "numbers as text": (["1.5", None, " 2", "?", "n/a"], [1.5, NAN, 2, NAN, NAN], False),
    "words": (["b", None, "a", "7", "NA"], [3, NAN, 2, 0, 1], True),
}


def read(X, **options):
    return read_data(X, Job(), "test", **options)


@pytest.mark.parametrize("container", CONTAINERS)
@pytest.mark.parametrize("column", COLUMNS)
def test_a_column_reads_the_same_in_every_container(container, column):
    cells, expected, is_nominal = COLUMNS[column]
    data = read(CONTAINERS[container](cells))
    assert_array_equal(data.values[:, 0], expected)
    assert data.nominal.tolist() == [is_nominal]


@pytest.mark.parametrize("unit", ["D", "s", "ms", "us", "ns"])
def test_a_date_is_the_same_in_any_unit(unit):
    days = np.array(["2021-03-04", "NaT"], f"M8[{unit}]")
    for X in (
        days[:, None],
        pd.DataFrame({"c": days}),
        pd.DataFrame({"c": pd.PeriodIndex(days, freq="D")}),
    ):
        assert_array_equal(read(X).values[:, 0], [18_690 * DAY, NAN])


@pytest.mark.parametrize("ordered", [True, False])
def test_a_category_keeps_its_order_and_its_gaps(ordered):
    cells = ["high", None, "low", "mid"]
    frame = pd.DataFrame({"c": pd.Categorical(cells, GRADES, ordered)})
    table = pa.Table.from_pandas(frame)
    for X in (
        frame,
        table,
        pa.concat_tables([table[:1], table[1:]]),
        table.to_pandas(types_mapper=pd.ArrowDtype),
        pl.DataFrame({"c": cells}, {"c": pl.Enum(GRADES) if ordered else pl.Categorical}),
    ):
        assert_array_equal(read(X).values[:, 0], [2, NAN, 0, 1] if ordered else [0, NAN, 1, 2])
        assert read(X).nominal[0] != ordered
        assert read(X, categorical="c").nominal[0]


def test_new_rows_are_read_by_the_categories_of_the_fit():
    step = Standardize().fit(pd.DataFrame({"c": pd.Categorical(GRADES, GRADES, ordered=True)}))
    for cells in ["high", "mid"], pd.Categorical(["high", "mid"], ordered=True):
        assert_allclose(step.transform(pd.DataFrame({"c": cells})), [[1.5**0.5], [0]])
    with pytest.raises(
        ValueError, match="column 'c' held other categories in fit, but row 1 has 'top'"
    ):
        step.transform(pd.DataFrame({"c": ["low", "top"]}))


@pytest.mark.parametrize("later", [[1.0, 2.0], ["a", "b"], [timedelta(1), timedelta(2)]])
def test_a_date_column_must_stay_one(later):
    dates, others = (
        pd.DataFrame({"c": pd.date_range("2020", periods=2)}),
        pd.DataFrame({"c": later}),
    )
    with pytest.raises(ValueError, match="column 'c' held dates in fit"):
        Standardize().fit(dates).transform(others)
    with pytest.raises(ValueError, match="column 'c' held numbers in fit"):
        FTest().partial_fit(pd.DataFrame({"c": [1, 2]}), [0, 1]).partial_fit(dates, [0, 1])


def test_levels_of_another_type_are_refused():
    X, y = basic()
    X = pd.DataFrame({"x": X[:, 0], "site": pd.Categorical(y + 1)})
    model = AutoChain(cv=2).fit(X, y)
    assert model.score(X.astype({"site": float}), y) == 1
    with pytest.raises(ValueError, match="column 'site' has categories such as '1'"):
        model.predict(X.astype({"site": str}))


@pytest.mark.parametrize(
    "cells",
    [
        ["1.5", "2.5", "high", "4"],
        ["1", "2", "3", "3+"],
        ["$5", "$7", "$9", "$11"],
        ["1.5", "?", "-", "4"],
        ["a", "b", "c", "4"],
        ["1", "1", "1", "x"],
    ],
    ids=str,
)
def test_text_follows_the_rule_of_load(cells, tmp_path):
    def outcome(get):
        try:
            data = read(get())
        except ValueError as error:
            return "refused", "column 'dose' holds numbers" in str(error)
        return data.nominal[0], np.nan_to_num(data.values[:, 0], nan=-1).tolist()

    frame = pd.DataFrame({"dose": cells, "other": range(4)})
    frame.to_csv(tmp_path / "t.csv", index=False)
    assert (
        outcome(lambda: frame) == outcome(lambda: load(tmp_path / "t.csv").X) != ("refused", False)
    )
    assert read(frame, categorical="dose").nominal[0]
    assert read(frame.astype("category")).nominal[0]
    assert read(load(tmp_path / "t.csv", categorical="dose").X).nominal[0]


def test_a_frames_digits_are_codes():
    assert read(pd.DataFrame({"zip": ["02134", "90210"]})).nominal[0]
    assert read([["02134"], ["90210"]]).values.tolist() == [[2134], [90210]]


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ([1.5, "low", 2.5], "holds numbers, but row 1 has 'low'"),
        ([date(2020, 1, 1), "never"], "holds dates, but row 1 has 'never'"),
        (["2020-01-01", "TBD", "2020-01-02"], "holds dates, but row 1 has 'TBD'"),
        ([1, [1]], "holds a list in row 1"),
        ([1, {}], "holds a dict in row 1"),
        ([np.ones(2), np.ones(2)], "holds a ndarray in row 0"),
        ([1, 10**400], "holds a number that is too large"),
        ([1, 1j], "holds complex"),
    ],
)
def test_an_odd_cell_names_its_column(cells, message):
    with pytest.raises((ValueError, TypeError), match=f"column 'odd' {message}"):
        read(pd.DataFrame({"odd": pd.Series(cells, dtype=object)}))


@pytest.mark.parametrize("cells", [[[1], [2]], [{"a": 1, "b": 2}] * 2])
@pytest.mark.parametrize("frame", [pl.DataFrame, pa.table])
def test_a_nested_column_is_named(frame, cells):
    with pytest.raises((ValueError, TypeError), match="column 'odd' holds"):
        read(frame({"odd": cells}))


class Endless:
    """As an AnnData, whose every item is another."""

    def __len__(self):
        return 60

    def __getitem__(self, _):
        return self


@pytest.mark.parametrize(
    "other", [Endless(), [Endless()], {"a": [1]}, "a.csv", pl.LazyFrame(), None]
)
def test_what_is_no_table_is_refused(other):
    X, y = basic()
    for estimator in FTest(), NaiveBayes(), AutoChain():
        with pytest.raises(TypeError, match="X must be an array"):
            estimator.fit(other, y)
        with pytest.raises(ValueError, match="y"):
            estimator.fit(X, other)


LABELS = {
    "numbers": pd.Index([400, 410, 420, 430, 440, 450]),
    "shuffled positions": pd.Index([5, 4, 3, 2, 1, 0]),
    "floats": pd.Index([0.5, 1.5, 2.5, NAN, 4.5, 5.5]),
    "dates": pd.date_range("2020", periods=6),
    "two levels": pd.MultiIndex.from_product([["hr", "bp"], ["min", "mean", "max"]]),
    "numpy strings": pd.Index(list(np.array([*"uvwxyz"])), dtype=object),
    "mixed": pd.Index(["a", 1, 2, 3, 4, 5]),
    "repeated": pd.Index([*"aacdef"]),
}


@pytest.mark.parametrize("labels", LABELS.values(), ids=LABELS)
def test_labels_of_any_type_are_checked_and_shown(labels):
    X, y = basic()
    X = pd.DataFrame(X, columns=labels)
    selector, step = MIM(2).fit(X, y), Standardize().fit(X)
    pd.testing.assert_frame_equal(selector.transform(X), X.iloc[:, [1, 4]])
    assert selector.get_feature_names_out().tolist() == [str(labels[1]), str(labels[4])]
    assert step.get_feature_names_out()[1] == str(labels[1])
    assert selector.report()["name"][4] == labels[4]
    assert str(labels[4]) in repr(selector.report())
    assert len(selector.report().to_polars()) == len(selector.report().to_pandas()) == 6
    assert selector.set_params(keep=[str(labels[2])]).get_support()[2]
    for fitted in selector, step:
        for other in X.iloc[:, ::-1], X.iloc[:, :5], X.set_axis(range(10, 16), axis=1):
            with pytest.raises(ValueError, match="fit"):
                fitted.transform(other)


def test_positions_as_labels_are_checked_but_not_shown():
    X, y = basic()
    selector = FTest(2).fit(pd.DataFrame(X), y)
    assert selector.get_feature_names_out().tolist() == ["x1", "x4"]
    assert_array_equal(selector.transform(X), X[:, [1, 4]])
    with pytest.raises(ValueError, match="column 0 is 5 and was 0"):
        selector.transform(pd.DataFrame(X).iloc[:, ::-1])


def test_a_fit_keeps_no_identifiers():
    X, y = basic()
    frame = pd.DataFrame({"x": X[:, 1], "id": [f"patient {row}" for row in range(60)]})
    assert b"patient" not in pickle.dumps(MRMR(1).fit(frame, y))


@pytest.mark.parametrize("dtype", ["U", "S", "T"])
def test_an_array_of_strings_holds_numbers(dtype):
    X = basic()[0]
    assert_array_equal(read(X.astype(str).astype(dtype)).values, X)


def test_intervals_keep_their_order_in_arrow():
    frame = pd.DataFrame({"c": pd.cut([5, 1, 9], 3)})
    assert read(pa.Table.from_pandas(frame)).values.tolist() == [[1], [0], [2]]


def test_a_mask_with_labels_goes_by_them():
    X, y = basic()
    keep = pd.Series([True, *[False] * 5], [*"fedcba"])
    assert FTest(1, keep=keep).fit(pd.DataFrame(X, columns=[*"abcdef"]), y).get_support()[5]
