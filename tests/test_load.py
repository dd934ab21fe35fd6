import gzip
import io

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from scipy import sparse
from scipy.io import savemat
from sklearn.datasets import dump_svmlight_file, load_svmlight_file

from featsel import _featsel
from featsel.datasets import load
from featsel.runtime.threads import Job

CLEAN = "dose,age,city,class\n1.5,61,Rome,ill\n,47,Oslo,well\n-2,50,,ill\n3e2,33,Rome,well\n"
EXPECTED = {
    "dose": [1.5, None, -2, 300],
    "age": [61, 47, 50, 33],
    "city": ["Rome", "Oslo", None, "Rome"],
}


@pytest.fixture
def save(tmp_path):
    def save(content, name="data.csv"):
        content = content.encode() if isinstance(content, str) else content
        (tmp_path / name).write_bytes(gzip.compress(content) if name.endswith(".gz") else content)
        return tmp_path / name

    return save


def by_line(edit):
    return "".join(f"{edit(at, line)}\n" for at, line in enumerate(CLEAN.splitlines()))


SAME = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "blanks": CLEAN.replace("\n,", "\nNA,").replace(",,", ",NA,").replace(",", "  "),
    "spaces": CLEAN.replace(",", " , "),
    "mark": "\ufeff" + CLEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "empty rows": "\n" + CLEAN.replace("\n", "\n\n,,,\n  \n"),
    "blank row": by_line(lambda at, line: f"r{at}," * bool(at) + line + "\n  " * (at == 2)),
    "spaced quotes": CLEAN.replace(",Rome", ', "Rome"'),
    "gaps": CLEAN.replace("\n,", "\nn/a,").replace(",,", ",NULL,"),
    "dash": CLEAN.replace("\n,", "\n-,"),
    "title": "Trial 7\n\n" + CLEAN,
    "padded title": "Trial 7,,,\n" + CLEAN,
    "letter case": CLEAN.replace("class", "Class"),
    "quotes": by_line(lambda _, line: ",".join(f'"{cell}"' for cell in line.split(","))),
    "last separator": by_line(lambda _, line: line + ","),
    "index": by_line(lambda at, line: f"{at or ''},{line}"),
    "row names": by_line(lambda at, line: f"r{at}," * bool(at) + line),
}


@pytest.mark.parametrize("variant", SAME)
@pytest.mark.parametrize("name", ["data.csv", "data.txt.gz"])
def test_a_table_as_people_save_it(save, variant, name):
    X, y, names = load(save(SAME[variant], name), "class")
    assert X.to_dict(as_series=False) == EXPECTED
    assert (y.tolist(), names) == (["ill", "well"] * 2, list(EXPECTED))


@pytest.mark.parametrize(
    ("content", "message", "options"),
    [
        (
            CLEAN.replace(",", ";").replace("1.5", "1,5"),
            "row 1 has '1,5'.*decimal=','",
            {"decimal": ","},
        ),
        ("Trial 7,May\n" + CLEAN, "skip_rows=1", {"skip_rows": 1}),
        ("Trial 7,May,Rome\n" + CLEAN, "skip_rows=1", {"skip_rows": 1}),
        ("Trial 7,May,,\n" + CLEAN, "skip_rows", {"skip_rows": 1}),
        (
            CLEAN.replace("\n,", "\nn.d.,"),
            "'dose' holds numbers.*missing='n.d.'",
            {"missing": "n.d."},
        ),
        (CLEAN.encode("utf-16"), "encoding", {"encoding": "utf-16"}),
        (CLEAN.replace("1.5", "1.5%").replace("-2", "-2%"), "'dose' holds numbers", None),
        (CLEAN.replace(",Oslo,well", ""), "line 3 has 2 fields", None),
        (CLEAN.replace("Oslo", "Os,lo"), "line 3 has 5 fields", None),
        (CLEAN.replace("age", "dose"), "two columns are named 'dose'", None),
        (CLEAN.replace("class", "clas"), "did you mean 'clas'", None),
        ("id,class\na,1\nb,2\nTotal,3\n", "sum up", None),
        (CLEAN.splitlines()[0], "no rows", None),
        ("", "no rows", None),
    ],
)
def test_a_doubtful_table_names_the_cause_and_the_option(save, content, message, options):
    with pytest.raises(ValueError, match=f"data.csv: .*{message}"):
        load(save(content), "class")
    if options:
        assert load(save(content), "class", **options).X.to_dict(as_series=False) == EXPECTED


def test_stray_words_do_not_outvote_a_column_of_few_numbers(save):
    with pytest.raises(ValueError, match="'a' holds numbers"):
        load(save("a,y\n" + "0,0\n1,1\n" * 9 + "#DIV/0!,0\n#VALUE!,1\n"), "y")


@pytest.mark.parametrize("first", ["1", "-"])
def test_a_number_can_mark_a_gap(save, first):
    X = load(save(f"a,y\n{first},0\n-999.0,1\n-999,0\n2,1\n"), "y", missing=-999).X
    assert_array_equal(X[1:, 0], [np.nan, np.nan, 2])


@pytest.mark.parametrize("labels", ["y,id\nc,s3\na,s1\na,s2\n", "a\na\nc\n", ",y\n0,a\n1,a\n2,c\n"])
def test_labels_reach_their_samples(save, labels):
    options = {"labels": save(labels, "y.csv"), "target": "y" if "y" in labels else None}
    X, y, _ = load(save("g,s1,s2,s3\ng1,1,2,3\ng2,4,5,6\n"), features_in_rows=True, **options)
    assert dict(zip(X[:, 0], y, strict=True)) == {1: "a", 2: "a", 3: "c"}


def test_a_row_can_hold_the_classes(save):
    genes = save("g,s1,s2\ng1,1,2\nclass,A,B\ng2,4,5\n")
    X, y, names = load(genes, "class", features_in_rows=True)
    assert (X.tolist(), y.tolist(), names) == ([[1, 4], [2, 5]], ["A", "B"], ["g1", "g2"])


def test_a_word_far_down_is_not_taken_for_a_level(save):
    with pytest.raises(ValueError, match="row 5001 has 'oops'"):
        load(save("x,y\n" + "1.5,0\n2,1\n" * 2500 + "oops,1\n"), "y")


def test_headers_are_told_from_data(save):
    assert load(save("1,2,a\n3,4,b\n5,6,a\n"), -1).X.tolist() == [[1, 2], [3, 4], [5, 6]]
    assert load(save("1,2,y\n3,4,0\n5,6,1\n"), -1).names == ["1", "2"]
    assert load(save(",0,1\n0,5,0\n1,6,1\n"), -1).X.tolist() == [[5], [6]]
    assert load(save("# a y\n5 0\n6 1\n"), "y").names == ["a"]
    assert len(load(save("a,,\nb,1,0\n"), header=False).X) == 2
    for unclear in "0,1,2\n3,4,0\n", "1,2,y\n3,4,a\n5,6,b\n", "1,2,y\n3,4,a\n5,6,a\n":
        with pytest.raises(ValueError, match="header=True or header=False"):
            load(save(unclear), -1)


def test_numbers_that_are_levels_stay_as_written(save):
    data = load(save("zip,flag,y\n01,TRUE,1\n1,false,2\n7,true,U\n"), "y", categorical="zip")
    assert data.X.rows() == [("01", 1), ("1", 0), ("7", 1)]
    assert (data.categorical, data.y.tolist()) == ([0], ["1", "2", "U"])


def test_labels_in_a_second_file_are_matched_by_name(save):
    labels = save("id,batch,y\nb,1,ill\nc,2,ill\na,1,well\n", "labels.csv")
    genes = save("about,gene,a,call,b,call\nx,G1,1,P,2,A\nx,G1,3,A,NA,A\n")
    X, y, names = load(genes, "y", labels=labels, features_in_rows=True)
    assert_array_equal(X, [[2, np.nan], [1, 3]])
    assert (y.tolist(), names) == (["ill", "well"], ["G1", "G1.1"])
    assert load(save("id,g\na,1\nc,2\n"), labels=labels).y.tolist() == ["well", "ill"]
    with pytest.raises(ValueError, match="column 'd' has no label"):
        load(save("gene,a,d\nG1,1,2\nG2,3,4\n"), labels=labels, features_in_rows=True)


@pytest.mark.parametrize("name", ["data.parquet", "data.parquet.gz"])
def test_parquet(save, name):
    pd.read_csv(io.StringIO(CLEAN)).set_axis([9, 3, 4, 1]).to_parquet(buffer := io.BytesIO())
    assert load(save(buffer.getvalue(), name), "class").X.to_dict(as_series=False) == EXPECTED


def test_arff_dense_and_sparse(save):
    head = "@relation r\n@attribute 'a %' real % note\n"
    head += "@attribute b {x,'?',z}\n@attribute c {no,yes}\n@data\n"
    X, y, names = load(save(head + "1.5,'?',yes\n?,?,no\n", "data.arff"))
    assert (X.rows(), y.tolist(), names) == (
        [(1.5, "?"), (None, None)],
        ["yes", "no"],
        ["a %", "b"],
    )
    data = load(save(head + "{0 ?,2 yes}\n{1 z}\n{}\n", "data.arff.gz"))
    assert_array_equal(data.X.toarray(), [[np.nan, 0], [0, 2], [0, 0]])
    assert (data.y.tolist(), data.categorical) == (["yes", "no", "no"], [1])
    with pytest.raises(ValueError, match=r"data\.arff: .*line 6"):
        load(save(head + "1,w,yes\n", "data.arff"))


@pytest.mark.parametrize("zero_based", [False, True])
def test_libsvm_agrees_with_scikit_learn(tmp_path, zero_based):
    rng, path = np.random.default_rng(0), str(tmp_path / "train")
    X = rng.lognormal(0, 6, (3000, 60)).round(4) * rng.integers(-1, 2, (3000, 60))
    dump_svmlight_file(
        X, rng.normal(size=3000), path, zero_based=zero_based, query_id=range(3000), comment="a: b"
    )
    (X, y, names), expected = load(path), load_svmlight_file(path)
    assert (expected[0] != X).nnz == 0
    assert_array_equal(y, expected[1])
    assert names[0] == str(1 - zero_based)


@given(
    st.lists(st.floats(allow_nan=False, allow_infinity=False) | st.floats(-1e6, 1e6), min_size=1),
    st.integers(0, 17),
)
def test_libsvm_numbers_are_rounded_as_python_rounds_them(values, digits):
    texts = [
        f"{value:.{digits}{kind}}" for value in values for kind in "fg" if abs(value) < 1e300
    ] or ["0"]
    line = "1 " + " ".join(f"{at}:{text}" for at, text in enumerate(texts))
    assert _featsel.parse_libsvm(Job(), line.encode())["rows"]["values"].tolist() == list(
        map(float, texts)
    )


@pytest.mark.parametrize("convert", [np.asarray, sparse.csc_array])
def test_mat_and_npz(save, convert):
    X, y = convert(np.eye(3)[:, :2]), np.array(["a", "bb", "a"], object)
    savemat(buffer := io.BytesIO(), {"X": X, "Y": y[:, None]})
    data = load(save(buffer.getvalue(), "data.mat.gz"))
    assert (sparse.issparse(data.X), data.X.shape, data.y.tolist()) == (
        sparse.issparse(X),
        (3, 2),
        y.tolist(),
    )
    buffer = io.BytesIO()
    sparse.save_npz(buffer, X) if sparse.issparse(X) else np.savez(buffer, X)
    data = load(save(buffer.getvalue(), "data.npz"), labels=save("y\na\nbb\na\n", "y.csv"))
    assert (sparse.issparse(data.X), data.X.shape, data.y.tolist()) == (
        sparse.issparse(X),
        (3, 2),
        y.tolist(),
    )


@pytest.mark.parametrize("suffix", ["parquet", "arff", "libsvm", "mat", "npz", "xlsx"])
@pytest.mark.parametrize("content", [b"", b"PK\x03\x04 \xff nonsense" * 20])
def test_a_file_of_another_kind_is_named(save, suffix, content):
    with pytest.raises(ValueError, match=f"data.{suffix}: "):
        load(save(content, f"data.{suffix}"))


@pytest.mark.parametrize(
    ("pattern", "shape", "options"),
    [
        ("nips2003/arcene/*.[dl]a*", (100, 10_000), {}),
        ("nips2003/dexter/*_[tv][ra]*", (300, 20_000), {}),
        ("nips2003/dorothea/*.param", (800, 100_000), {}),
        ("nips2003/gisette/*valid*", (1000, 5000), {}),
        ("nips2003/madelon/*valid*", (600, 500), {}),
        ("asu/PCMAC.mat", (1943, 3289), {}),
        ("asu/USPS.mat", (9298, 256), {}),
        ("other/golub/golub_train*", (38, 7129), {"target": "class"}),
        ("other/monk3/*.train", (122, 6), {"target": 0, "drop": -1}),
        ("other/mnist*", (5000, 784), {"target": -1}),
        ("other/gametes/*", (1600, 20), {"target": -1}),
        ("formats/arff/weather*", (14, 4), {}),
        ("formats/arff/iris*", (150, 2), {}),
        ("formats/arff/unbalanced*", (856, 32), {}),
        ("formats/arff/cpu*", (209, 6), {}),
        ("formats/arff/supermarket*", (4627, 216), {}),
        ("formats/arff/anneal*", (898, 38), {}),
        ("formats/arff/Corel*", (5000, 499), {"target": range(499, 873)}),
        ("formats/libsvm/heart*", (270, 13), {}),
        ("formats/libsvm/*train", (6513, 126), {}),
        ("formats/libsvm/*test", (1611, 126), {}),
    ],
)
def test_real_files_have_their_shapes(shared, pattern, shape, options):
    found = [load(path, **options) for path in (shared / "data").glob(pattern)]
    assert {(X.shape, len(y), len(names)) for X, y, names in found} == {(shape, *shape)}


@pytest.mark.parametrize(("raw", "tidy"), [("train", "train"), ("independent", "test")])
def test_golubs_files_give_their_tidy_form(shared, raw, tidy):
    folder = shared / "data" / "other" / "golub"
    X, y, names = load(
        folder / f"data_set_ALL_AML_{raw}.csv.gz",
        labels=folder / "actual.csv",
        features_in_rows=True,
    )
    expected = pl.read_csv(folder / f"golub_{tidy}.csv.gz")
    assert_array_equal(X, expected.drop("class").to_numpy())
    assert (y.tolist(), names) == (expected["class"].to_list(), expected.columns[:-1])
