import csv
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.datasets import dump_svmlight_file

from featsel.cli import main
from featsel.datasets import load
from support import PLAIN, basic

NAMES = ["a", "=1+1", "c", "d", "é", "f"]


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    X, y = basic(rows=200)
    pd.DataFrame(X, columns=NAMES).assign(label=y).to_csv("data.csv", index=False)

    def run(line):
        try:
            code = main(line.split())
        except SystemExit as stop:
            code = stop.code
        return code, *capsys.readouterr()

    return run


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("-k 2", ["=1+1", "é"]),
        ("-k 0.34 --method Relief-F --param n_neighbors=5", ["=1+1", "é"]),
        ("--method ftest --fdr 0.01", ["=1+1", "é"]),
        ("--method s2n --fdr 0.01", ["=1+1", "é"]),
        ("--method ftest --cv --param k=1", ["=1+1"]),
        ("-k 2 --keep D", ["d", "=1+1"]),
        ("-k 1 --drop =1+1 --method gini --categorical a", ["é"]),
    ],
)
def test_json_lists_the_names_best_first(run, options, expected):
    code, out, err = run(f"select data.csv --target label --json {options}")
    assert (code, json.loads(out)["selected"], err) == (0, expected, "")


def test_the_table_and_the_methods(run):
    lines = run("select data.csv --target -1 -k 2")[1].splitlines()
    assert [line.split()[:2] for line in lines[2:]] == [["1", "=1+1"], ["2", "é"]]
    listed = {line.split()[0] for line in run("methods")[1].splitlines()[2:]}
    assert listed == {cls.__name__.lower() for cls in PLAIN}


def test_a_name_like_a_formula_stays_text_in_the_report(run):
    assert run("select data.csv --target label -k 2 --report r.csv --plot p.png")[0] == 0
    rows = list(csv.DictReader(Path("r.csv").read_text("utf-8").splitlines()))
    assert [(row["name"], row["selected"]) for row in rows[:2]] == [
        ("'=1+1", "True"),
        ("é", "True"),
    ]
    assert len(rows) == 6
    assert Path("p.png").read_bytes().startswith(b"\x89PNG")


def test_text_like_a_formula_stays_text_in_the_reduced_data(run):
    kinds = ["@SUM(A1)", "-1", "-", None] * 5
    table = {"=a": kinds, "b": np.arange(20) - 9.5, "y": ["+x", "z"] * 10}
    pd.DataFrame(table).to_csv("texts.csv", index=False)
    assert run("select texts.csv --target y --categorical =a -k 2 --output o.csv")[0] == 0
    lines = ["'=a,b,y", "'@SUM(A1),-9.5,'+x", "-1,-8.5,z", "-,-7.5,'+x", ",-6.5,z"]
    assert Path("o.csv").read_text("utf-8").splitlines()[:5] == lines


@pytest.mark.parametrize("output", ["o.csv", "o.tsv.gz", "o.parquet", "o.libsvm", "o.npz"])
@pytest.mark.parametrize("source", ["data.csv --target label", "data.svm"])
def test_the_reduced_data_loads_again(run, source, output):
    X, y = basic(rows=200)
    dump_svmlight_file(X, y, "data.svm", zero_based=False)
    assert run(f"select {source} -k 2 --output {output}")[0] == 0
    found = load(output, None if output in ("o.libsvm", "o.npz") else -1)
    assert_allclose(found.X.toarray() if sparse.issparse(found.X) else found.X, X[:, [1, 4]])
    assert found.y.tolist() == y.tolist()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("absent.csv --target label", "absent.csv: No such file"),
        ("data.csv", "--target"),
        ("data.csv --target lable", "did you mean 'label'"),
        ("data.csv --target label --method mrnr", "did you mean 'mrmr'"),
        ("data.csv --target label --param bin=3", "did you mean 'bins'"),
        ("data.csv --target label --keep dd", "did you mean 'd'"),
        ("data.csv --target label --methd s2n", "did you mean --method"),
        ("data.csv --target label -k 2 --cv", "not allowed with"),
        ("data.csv --target label -k many", "k of MRMR must be"),
        ("data.csv --target label --method chi2", "column 'a', row 2"),
        ("data.csv --target a --method s2n", "--task 'classification'"),
        ("data.csv --target label --output ./data.csv", "would overwrite the input"),
        ("data.csv --target label --report link.csv", "would overwrite the input"),
        ("data.csv --target label --report r.csv --output r.csv", "the same file"),
        ("data.csv --target label --output no/o.csv", "a folder that exists"),
        (
            "data.csv --target label --keep a --categorical a --report r.csv --output o.npz",
            "nominal",
        ),
    ],
)
def test_an_error_is_one_line_and_writes_nothing(run, line, message):
    Path("link.csv").hardlink_to("data.csv")
    before = Path("data.csv").read_bytes()
    code, out, err = run(f"select {line}")
    assert (bool(code), out, err.count("\n")) == (True, "", 1)
    assert message in err
    assert {path.name: path.read_bytes() for path in Path().iterdir()} == dict.fromkeys(
        ["data.csv", "link.csv"], before
    )


def test_help_imports_nothing_slow():
    command = [sys.executable, "-X", "importtime", "-m", "featsel", "select", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "--target" in done.stdout
    assert not np.any([name in done.stderr for name in ("sklearn", "scipy", "polars")])
