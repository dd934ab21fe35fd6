import io
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.io import savemat

from featsel import FTest, ReliefF, datasets
from featsel.datasets import add_probes, fetch_asu, fetch_nips2003, load_nips2003, write_submission
from support import chosen, counts

FILES = {
    "DOROTHEA/dorothea.param": "Data type: sparse-binary\nNumber of features: 4\n"
    "Train 1 1 2 3.00\nValid 1 0 1 1.00\n",
    "DOROTHEA/dorothea_train.data": "1 4\n2\n",
    "DOROTHEA/dorothea_train.labels": "1\n-1\n",
    "DOROTHEA/dorothea_valid.data": "3\n",
    "dorothea_valid.labels": "1\n",
    "../Dataset.pdf": "",
}


def archive(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as out:
        for name, text in files.items():
            out.writestr(name, text)
    return buffer.getvalue()


def mat(**arrays):
    savemat(buffer := io.BytesIO(), arrays)
    return buffer.getvalue()


@pytest.fixture
def server(monkeypatch):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            own.requests.append(self.path)
            if own.body is None:
                return self.send_error(404)
            self.send_response(200)
            self.send_header("Content-Length", str(len(own.body) + own.shortfall))
            self.end_headers()
            self.wfile.write(own.body)

        def log_message(self, *_):
            pass

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as own:
        own.requests, own.shortfall, own.url = [], 0, f"http://127.0.0.1:{own.server_port}"
        threading.Thread(target=own.serve_forever, args=[0.01]).start()
        yield own
        own.shutdown()


def files_in(folder):
    return sorted(path.name for path in folder.rglob("*") if path.is_file())


def test_a_challenge_set_is_downloaded_once(server, tmp_path, capsys):
    server.body = archive(FILES)
    for _ in range(2):
        data = fetch_nips2003("Dorothea", data_home=tmp_path, base_url=server.url, progress=True)
        assert data.X_train.toarray().tolist() == [[1, 0, 0, 1], [0, 1, 0, 0]]
        assert data.y_valid.tolist() == [1]
    assert server.requests == ["/169/dorothea.zip"]
    assert len(files_in(tmp_path)) == 5
    assert "dorothea.zip" in capsys.readouterr().err


@pytest.mark.parametrize("folder", ["", "dorothea"])
def test_an_archive_unpacked_by_hand_loads(tmp_path, folder):
    zipfile.ZipFile(io.BytesIO(archive(FILES))).extractall(tmp_path / folder)
    data = load_nips2003("dorothea", tmp_path)
    assert (data.X_valid.shape, data.y_valid.tolist()) == ((1, 4), [1])


@pytest.mark.parametrize(
    ("body", "shortfall", "error", "message"),
    [
        (None, 0, ConnectionError, "404"),
        (archive(FILES), 9, ConnectionError, "ended after"),
        (b"<html>", 0, ValueError, "not a zip"),
        (archive(FILES | {"DOROTHEA/dorothea_train.data": "1\n2\n"}), 0, ValueError, "check-sum"),
    ],
    ids=["absent", "cut", "page", "changed"],
)
def test_a_bad_download_leaves_nothing(server, tmp_path, body, shortfall, error, message):
    server.body, server.shortfall = body, shortfall
    with pytest.raises(error, match=message):
        fetch_nips2003("dorothea", data_home=tmp_path, base_url=server.url)
    assert files_in(tmp_path) == []


def test_an_asu_set_is_verified_and_cached(server, tmp_path, monkeypatch):
    monkeypatch.setenv("FEATSEL_DATA", str(tmp_path))
    good = mat(X=np.eye(3), Y=[[1], [2], [1]])
    for server.body in b"<html>" * 40, b"", good[:-20], mat(X=np.eye(3), Y=[[1]]):
        with pytest.raises(ValueError, match="not kept"):
            fetch_asu("ORL", base_url=server.url)
    server.body, server.requests = good, []
    assert [fetch_asu("ORL", base_url=server.url).y.tolist() for _ in range(2)] == [[1, 2, 1]] * 2
    assert (server.requests, files_in(tmp_path)) == (["/ORL.mat"], ["ORL.mat"])
    (tmp_path / "asu" / "ORL.mat").write_bytes(good[:150])
    with pytest.raises(ValueError, match="delete it"):
        fetch_asu("ORL", base_url=server.url)


@pytest.mark.parametrize("fetch", [fetch_asu, fetch_nips2003])
def test_a_bad_name_is_refused_before_any_request(server, tmp_path, fetch):
    with pytest.raises(ValueError, match="name"):
        fetch("../x", data_home=tmp_path, base_url=server.url)
    assert not server.requests


def test_a_submission(tmp_path):
    path = tmp_path / "entry.zip"
    write_submission(path, {"DEXTER": {"valid": [0.5, 0, -2]}}, {"DEXTER": [7, 0]})
    with pytest.raises(ValueError, match="finite"):
        write_submission(path, {"dexter": {"valid": [np.nan]}})
    with zipfile.ZipFile(path) as entry:
        assert {name: entry.read(name).split() for name in entry.namelist()} == {
            "dexter_valid.resu": [b"+1", b"-1", b"-1"],
            "dexter_valid.conf": [b"0.5", b"0.0", b"2.0"],
            "dexter.feat": [b"8", b"1"],
        }
    assert files_in(tmp_path) == ["entry.zip"]


@pytest.mark.parametrize(
    ("name", "shape", "classes", "count"),
    [
        ("corral", (32, 99), 2, 4),
        ("xor", (50, 99), 2, 2),
        ("parity", (64, 12), 2, 3),
        ("led", (50, 24), 10, 7),
        ("monk3", (122, 6), 2, 3),
        ("sd", (75, 4020), 3, 20),
        ("madelon", (2400, 500), 2, 20),
        ("noisy_xor", (50, 16), 2, 2),
    ],
)
def test_a_generator_has_the_papers_shape_and_repeats(name, shape, classes, count):
    (X, y, relevant), again, other = (
        getattr(datasets, f"make_{name}")(random_state=s) for s in (0, 0, 1)
    )
    assert (X.shape, len(set(y)), len(relevant)) == (shape, classes, count)
    assert_array_equal(X, again[0])
    assert (other[0] != X).any()


@pytest.mark.parametrize(
    ("X", "y", "relevant"),
    [
        datasets.make_corral(random_state=0),
        datasets.make_xor(random_state=0),
        datasets.make_parity(random_state=0),
        datasets.make_led(200, noise=0, random_state=0),
        datasets.make_monk3(432, noise=0, random_state=0),
        datasets.make_noisy_xor(random_state=0),
    ],
)
def test_the_relevant_columns_settle_y(X, y, relevant):
    assert len(np.unique(np.c_[X[:, relevant], y], axis=0)) == len(
        np.unique(X[:, relevant], axis=0)
    )


def test_monk3_is_the_published_problem(shared):
    rows = np.loadtxt(shared / "data/other/monk3/monks-3.test", int, usecols=range(7))
    X, y, _ = datasets.make_monk3(432, noise=0)
    assert sorted(np.c_[y, X].tolist()) == sorted(rows.tolist())


def test_the_continuous_problems_have_their_signal_where_they_say():
    X, y, relevant = datasets.make_sd(3, 900, random_state=0)
    assert chosen(FTest(60), X, y) == relevant.tolist()
    within = np.corrcoef(X[y == 0, :11].T)[0]
    assert_allclose(within[1:], [0.9] * 9 + [0], atol=0.1)
    X, y, relevant = datasets.make_madelon(n_features=100, random_state=0)
    assert chosen(ReliefF(20), X, y) == sorted(relevant)


@pytest.mark.parametrize(
    "convert", [np.asarray, sparse.csr_array, sparse.coo_matrix, pd.DataFrame, pl.DataFrame]
)
def test_probes_are_shuffled_columns(convert):
    X = counts(columns=8)[0]
    both, probes = add_probes(given := convert(X), 16, random_state=0)
    assert type(both) is type(given)
    both = both.toarray() if sparse.issparse(both) else np.asarray(both)
    assert_array_equal(both[:, ~probes], X)
    assert sorted(np.sort(both[:, probes].T).tolist()) == sorted(2 * np.sort(X.T).tolist())
    assert (
        abs(
            np.corrcoef(both[:, both.mean(axis=0) > 1].T) - np.eye(np.sum(both.mean(axis=0) > 1))
        ).max()
        < 0.9
    )
