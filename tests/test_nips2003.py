import gzip

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse

from featsel.datasets import load_nips2003

EXPECTED = [[0, 1, 1], [0, 0, 0], [1, 0, 0]]
TEXTS = {
    "non-sparse": "0 1 1 \n0 0 0 \n1 0 0 \n",
    "sparse-integer": "2:1 3:1 \n\n1:1 \n",
    "sparse-binary": "2 3 \n\n1 \n",
}


def write(folder, data_type="sparse-integer", change=lambda text: text, **replacements):
    files = {
        "param": f"Data type: {data_type}\nNumber of features: 3\nNumber of examples:\n"
        "\tPos_ex\tNeg_ex\tTot_ex\tCheck_sum\nTrain\t 1\t 2\t 3\t3.00\nValid\t0\t0\t0\n",
        "data": TEXTS[data_type],
        "labels": "-1\n1\n-1\n",
    }
    for kind, text in files.items():
        name = "toy.param" if kind == "param" else f"toy_train.{kind}"
        text = text.replace(*replacements.get(kind, ("", "")))
        (folder / name).write_bytes(change(text).encode())


@pytest.mark.parametrize("data_type", TEXTS)
@pytest.mark.parametrize(
    "change",
    [
        str,
        str.upper,
        str.rstrip,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace(" ", "\t"),
        lambda text: "\ufeff" + text + "\n\n",
    ],
)
def test_every_format_as_people_save_it(tmp_path, data_type, change):
    write(tmp_path, data_type, change)
    data = load_nips2003("toy", tmp_path)
    assert sparse.issparse(data.X_train) == (data_type != "non-sparse")
    assert_array_equal(sparse.csr_array(data.X_train).toarray(), EXPECTED)
    assert_array_equal(data.y_train, [-1, 1, -1])
    assert data.X_valid is data.y_valid is data.X_test is None


def test_gzip_letter_case_and_the_parent_folder(tmp_path):
    (folder := tmp_path / "TOY").mkdir()
    write(folder)
    plain, packed = folder / "toy_train.data", folder / "Toy_train.data.gz"
    packed.write_bytes(gzip.compress(plain.read_bytes()))
    plain.unlink()
    assert_array_equal(load_nips2003("Toy", str(tmp_path)).X_train.toarray(), EXPECTED)
    packed.write_bytes(packed.read_bytes()[:-9])
    with pytest.raises(ValueError, match=r"Toy_train\.data\.gz is a damaged gzip file"):
        load_nips2003("toy", tmp_path)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        ({"data": ("1:1", "1:x")}, r'toy_train.data, line 3: "1:x" is not index:value'),
        ({"data": ("1:1", "0:1")}, r"toy_train.data, line 3: .* not a feature from 1 to 3"),
        ({"data": ("3:1", "2:1")}, r"toy_train.data, line 1: feature 2 appears twice"),
        ({"data": ("1:1 \n", "")}, r"toy_train.data, line 2: the file has 2 rows"),
        ({"data": ("1:1", "1:2")}, r"toy_train.data: the values sum to 4.00.*verify=False"),
        ({"labels": ("\n1", "\n0")}, r'toy_train.labels, line 2: "0" is not the label 1 or -1'),
        ({"labels": ("\n1", "\n-1")}, r"toy_train.labels has 0 positive and 3 negative"),
        ({"param": ("sparse-integer", "odd")}, r"toy.param, line 1: expected one of the types"),
        ({"param": ("features: 3", f"features: {2**40}")}, r"toy.param, line 2: .* up to 2,147"),
        ({"param": ("\t 2\t 3\t3.00", "")}, r"toy.param, line 5: expected positives"),
        ({"param": ("Train", "Test")}, r"no line for the split 'train'"),
        ({"param": ("Data type", "Kind")}, r"gives no 'Data type'"),
    ],
)
def test_damage_is_named(tmp_path, damage, message):
    write(tmp_path, **damage)
    with pytest.raises(ValueError, match=message):
        load_nips2003("toy", tmp_path)


def test_absent_files_are_named(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"has no toy\.param"):
        load_nips2003("toy", tmp_path)


@pytest.mark.parametrize(
    ("name", "shape", "nonzeros", "has_test"),
    [
        ("arcene", (100, 10_000), 540_941, False),
        ("dexter", (300, 20_000), 28_218, True),
        ("dorothea", (800, 100_000), 727_760, True),
        ("madelon", (2000, 500), 999_999, True),
    ],
)
def test_the_challenge_files(challenge, name, shape, nonzeros, has_test):
    data = challenge(name)
    assert (data.X_train.shape, (data.X_train != 0).sum()) == (shape, nonzeros)
    assert (data.X_test is not None, data.y_test) == (has_test, None)


def test_the_inexact_gisette_needs_verify_false(shared):
    folder = shared / "data" / "nips2003" / "gisette"
    with pytest.raises(ValueError, match="check-sum"):
        load_nips2003("gisette", folder)
    data = load_nips2003("gisette", folder, verify=False)
    assert data.X_train is None
    assert_array_equal(data.X_valid, np.loadtxt(folder / "gisette_valid.data.gz"))
