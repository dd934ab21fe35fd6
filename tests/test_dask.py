import os
import signal
import tracemalloc
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import dask
import dask.array as da
import dask.dataframe as dd
import joblib
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster, get_task_stream
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.base import clone
from sklearn.naive_bayes import GaussianNB

import featsel
from featsel import (
    JMI,
    MRMR,
    S2N,
    FTest,
    Gini,
    GramSchmidt,
    Pearson,
    ReliefF,
    SelectCV,
    Stability,
    study,
)
from featsel.dask import fit, grid
from featsel.dask.search import StripedSearch
from featsel.dask.source import source_of
from featsel.selectors.information import Greedy
from support import basic, counts, selectors, thin

distributable = selectors(
    lambda cls: cls().capabilities.marginal or isinstance(cls(), Greedy | GramSchmidt)
)
WORKER_BYTES = 400_000_000


@pytest.fixture(scope="module")
def cluster():
    options = {
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
        "memory_limit": WORKER_BYTES,
    }
    # The cluster would give up a worker that is down 15 seconds after it was last killed.
    patience = dask.config.set({"distributed.deploy.lost-worker-timeout": "1h"})
    options |= {"threads_per_worker": 1, "scheduler_kwargs": {"dashboard": False}}
    with patience, LocalCluster(2, **options) as cluster:
        yield cluster


@pytest.fixture
def on_cluster(cluster):
    with Client(cluster) as client:
        yield client


@pytest.fixture
def in_bands(monkeypatch):
    """Makes small data take the path of tall data."""
    monkeypatch.setattr(grid, "SHARD_VALUES", 1)
    monkeypatch.setattr(grid.Grid, "is_tall", lambda *_: True)


def chunked(X, chunks, convert=np.asarray):
    return da.from_array(X, chunks).map_blocks(convert, meta=convert(np.empty((1, 1))))


def assert_same(found, expected):
    assert_array_equal(found.order_, expected.order_)
    assert_array_equal(found.report()["reason"], expected.report()["reason"])
    for name in {"scores_", "gains_", "pvalues_"} & set(dir(expected)):
        # The guard of a numeric y's p-values rests on a histogram, which merges only nearly.
        rtol = 1e-4 if name == "pvalues_" else 1e-8
        assert_allclose(getattr(found, name), getattr(expected, name), rtol=rtol, atol=1e-11)


@distributable
@pytest.mark.parametrize("chunks", [(-1, 7), (25, -1), ((50, 0, 1, 69), (1, 30, 0, 11))])
@pytest.mark.parametrize("convert", [np.asarray, sparse.csr_array])
@pytest.mark.usefixtures("in_bands")
def test_any_chunking_gives_the_local_fit(cls, chunks, convert):
    X, y = counts()
    X, order = np.c_[X, X[:, 35], np.full(120, 3)], np.argsort(y, kind="stable")
    X, y, weights = X[order], y[order], 1 + np.arange(120) % 3
    if cls().capabilities.gaps:
        X[:60:7, 20] = np.nan
    with dask.config.set(scheduler="sync"):
        found = fit(
            cls(8, keep=[12, 41]), chunked(X, chunks, convert), da.from_array(y, 33), weights
        )
    expected = cls(8, keep=[12, 41]).fit(X, y, weights)
    if hasattr(cls, "fdr"):
        # Whether a common count is a column's background rests on a sample of the first band.
        assert_allclose(found.pvalues_[:12], expected.pvalues_[:12])
        assert_allclose(found.scores_, expected.scores_)
    else:
        assert_same(found, expected)


@pytest.mark.parametrize(
    "selector", [S2N(5), FTest(5), Gini(5), MRMR(5), JMI(5), GramSchmidt(5)], ids=repr
)
@pytest.mark.parametrize("chunks", [(-1, 9), (70, -1), (120, 11)])
@pytest.mark.usefixtures("on_cluster")
def test_a_cluster_gives_the_local_fit(selector, chunks):
    X, y = thin(300, 30, classes=3)
    y = y + X[:, 7] / 3 if "regression" in selector.capabilities.tasks else y
    assert_same(fit(clone(selector), chunked(X, chunks), y), clone(selector).fit(X, y))


@pytest.mark.usefixtures("on_cluster", "in_bands")
def test_the_cuts_of_tall_continuous_data_are_close():
    X, y = thin(30_000, 8)
    found, expected = fit(MRMR(3), chunked(X, (2500, -1)), y), MRMR(3).fit(X, y)
    assert_array_equal(found.order_, expected.order_)
    assert_allclose(found.scores_, expected.scores_, rtol=0.01, atol=1e-4)


@pytest.mark.usefixtures("in_bands")
def test_zeros_do_not_coarsen_the_sketch():
    rng = np.random.default_rng(0)
    X = rng.lognormal(size=(200_000, 1)) * (rng.random((200_000, 1)) < 0.008)
    selector, y = featsel.MIM(1, bins=32), X[:, 0] > 3.6
    found = fit(clone(selector), chunked(X, (25_000, -1)), y)
    assert_allclose(found.scores_, selector.fit(X, y).scores_, rtol=0.02)


def test_tables_merge_only_where_they_are_less_than_the_blocks():
    def is_tall(X, cells):
        return grid.Grid.of(source_of(X, {}, None, held=False), "MRMR", 1).is_tall(cells)

    X = da.random.default_rng(0).random((40_000, 1000), chunks=(2000, -1))
    assert is_tall(X, 242)
    assert not is_tall(X, 2420)
    assert not is_tall((X < 0.01).map_blocks(sparse.csr_array, meta=sparse.csr_array((1, 1))), 242)


def test_transform_stays_lazy_with_set_output_and_unknown_rows():
    X, y = basic()
    selector, lazy = S2N(2).fit(X, y).set_output(transform="pandas"), chunked(X, (20, 1))
    reduced = selector.transform(lazy[lazy[:, 0] > 0])
    assert isinstance(reduced, da.Array)
    assert_array_equal(reduced.compute(), selector.transform(X[X[:, 0] > 0]))
    with pytest.raises(TypeError, match="would gather"):
        selector.inverse_transform(reduced)


def test_gram_schmidt_stops_when_y_is_explained():
    X = basic()[0]
    assert fit(GramSchmidt(5), chunked(X, (-1, 2)), X[:, 0] - 2 * X[:, 5]).order_.tolist() == [5, 0]


@pytest.mark.usefixtures("on_cluster")
def test_a_frame_with_nominal_columns():
    X, y = basic(rows=300)
    frame = pd.DataFrame(X, columns=[*"abcdef"]).assign(id=np.arange(300).astype(str))
    frame["city"] = np.where(X[:, 4] > 0.7, "Rome", np.repeat(["Oslo", "Bern", "Riga"], 100))
    lazy = dd.from_pandas(frame.assign(y=y), 4)
    found = fit(JMI(3), lazy.drop(columns="y"), lazy["y"])
    assert_same(found, JMI(3).fit(frame, y))
    reduced = found.transform(lazy.drop(columns="y"))
    assert isinstance(reduced, dd.DataFrame)
    assert reduced.compute().columns.tolist() == found.get_feature_names_out().tolist()
    assert_same(fit(S2N(2), lazy[[*"abcdef"]], lazy["y"]), S2N(2).fit(frame[[*"abcdef"]], y))


def mixed_frame(rows=400):
    X, y = basic(rows=rows)
    frame = pd.DataFrame(X, columns=[*"abcdef"]).assign(
        y=X[:, 1] + X[:, 4] + y, w=1 + y, id=range(rows)
    )
    grades = pd.Categorical.from_codes((X[:, 4] > 0) + 1 * (X[:, 4] > 1), [*"zyx"], ordered=True)
    # Only the later partitions tell that `f` is not made of codes.
    text = [f"{value:.{0 if row < rows / 2 else 1}f}" for row, value in enumerate(X[:, 5])]
    return frame.assign(c=pd.to_datetime(1e6 * X[:, 2], unit="s"), d=grades, f=text)


def joined(frame, _):
    parts = frame.drop(columns=["y", "w"]), frame[["id", "y", "w"]]
    return dd.merge(*(dd.from_pandas(part, 6) for part in parts), on="id")


def from_parquet(frame, folder):
    dd.from_pandas(frame, 5).to_parquet(folder)
    return dd.read_parquet(folder)


def drawn_anew(part):
    return part.sample(frac=1)


FRAMES = {
    "join": joined,
    "split join": lambda *given: joined(*given).repartition(npartitions=9),
    "Parquet": from_parquet,
    "sort": lambda frame, _: dd.from_pandas(frame, 5).sort_values("w"),
    "new index": lambda frame, _: dd.from_pandas(frame.assign(key=frame.id % 7), 5).set_index(
        "key"
    ),
    "own shuffle": lambda frame, _: dd.from_pandas(frame, 3).map_partitions(drawn_anew),
    "empty partitions": lambda frame, _: dd.from_pandas(
        pd.concat([frame.assign(id=-1), frame], ignore_index=True), 6
    ).query("id >= 0"),
}


@pytest.mark.parametrize("make", FRAMES.values(), ids=FRAMES)
@pytest.mark.parametrize("scheduler", ["sync", "threads", "cluster"])
def test_x_and_y_come_from_one_computation(make, scheduler, request, tmp_path):
    frame, columns = mixed_frame(), [*"abcdef"]
    scheduler = request.getfixturevalue("on_cluster") if scheduler == "cluster" else scheduler
    with dask.config.set(scheduler=scheduler):
        lazy = make(frame, tmp_path)
        for selector in FTest(2), MRMR(2), GramSchmidt(2):
            found = fit(clone(selector), lazy[columns], lazy.y, lazy.w)
            assert_same(found, selector.fit(frame[columns], frame.y, frame.w))


def test_a_join_on_the_scheduler_of_processes():
    frame = mixed_frame()
    with (
        ProcessPoolExecutor(1, get_context("spawn")) as pool,
        dask.config.set(scheduler="processes", pool=pool),
    ):
        lazy = joined(frame, None)
        found = fit(JMI(2), lazy[[*"abe"]], lazy.y)
    assert_same(found, JMI(2).fit(frame[[*"abe"]], frame.y))


def test_a_frame_that_is_new_each_time_is_computed_once():
    def draw(_):
        X = np.random.default_rng().normal(size=(50, 2))
        return pd.DataFrame(X, columns=["a", "b"]).eval("y = 2 * b")

    lazy = dd.from_map(draw, range(4))
    assert fit(Pearson(), lazy[["a", "b"]], lazy.y).scores_[1] == pytest.approx(1)


def test_rows_that_cannot_be_paired_are_refused():
    frame = mixed_frame()
    lazy, plain = joined(frame, None), dd.from_pandas(frame, 3)
    for X, y in (
        (lazy[["a"]], frame.y.to_numpy()),
        (lazy[["a"]].persist(), lazy.y),
        (lazy[["a"]].persist(), lazy.y.persist()),
        (lazy[["a"]].to_dask_array(), lazy.y.to_dask_array()),
        (plain.map_partitions(drawn_anew)[["a"]], frame.y.to_numpy()),
    ):
        with pytest.raises(ValueError, match=r"cannot be paired.*one Dask frame"):
            fit(FTest(), X, y)
    with pytest.raises(ValueError, match="index of y"):
        fit(FTest(), plain[["a"]], frame.y[::-1])
    held, expected = lazy.persist(), FTest().fit(frame[["b"]], frame.y).scores_
    for X, y in (plain[["b"]], frame.y), (held[["b"]].to_dask_array(), held.y.to_dask_array()):
        assert_allclose(fit(FTest(), X, y).scores_, expected)


@pytest.mark.parametrize("convert", [np.asarray, sparse.csr_array, sparse.csr_matrix])
@pytest.mark.parametrize("k", [0, 1, 9])
def test_transform_stays_lazy(convert, k):
    X, y = counts()
    reduced = (selector := S2N(k).fit(X, y)).transform(chunked(X, (50, 7), convert))
    assert isinstance(reduced, da.Array)
    blocks = reduced.map_blocks(lambda own: own.toarray() if sparse.issparse(own) else own, meta=X)
    assert_array_equal(blocks.compute(), selector.transform(X))


def test_errors_name_the_way_out_or_the_place():
    X, y = basic()
    with pytest.raises(ValueError, match=r"ReliefF has no distributed form.*Filter first"):
        fit(ReliefF(), chunked(X, 20), y)
    with pytest.raises(TypeError, match=r"featsel\.dask\.fit"):
        S2N().fit(chunked(X, 20), y)
    with pytest.raises(TypeError, match=r"instance, such as S2N\(\)"):
        fit(S2N, chunked(X, 20), y)
    X[47, 5] = np.inf
    with pytest.raises(ValueError, match="column 'row 5', row 47"):
        fit(S2N(), dd.from_pandas(pd.DataFrame(X).add_prefix("row "), 3), y)
    for selector in S2N(), MRMR(), GramSchmidt():
        with pytest.raises(ValueError, match="infinity in column 5, row 47"):
            fit(selector, chunked(X, (20, 2)), y)


@pytest.mark.parametrize("selector", [MRMR(6), GramSchmidt(6)], ids=repr)
@pytest.mark.parametrize("chunks", [(-1, 5), (30, 20)])
@pytest.mark.usefixtures("in_bands")
def test_a_worker_may_die_between_picks(on_cluster, monkeypatch, selector, chunks):
    (X, y), killed, proposals, propose = counts(), [], [], StripedSearch.propose

    def kill(search):
        proposals.append(search)
        if len(proposals) == 4:
            holder = max(on_cluster.has_what().items(), key=lambda item: len(item[1]))[0]
            killed.append(on_cluster.run(os.getpid)[holder])
            os.kill(killed[0], signal.SIGTERM if os.name == "nt" else signal.SIGKILL)
        return propose(search)

    monkeypatch.setattr(StripedSearch, "propose", kill)
    assert_same(fit(clone(selector), chunked(X, chunks), y), clone(selector).fit(X, y))
    assert killed
    on_cluster.wait_for_workers(2, timeout=20)


@pytest.mark.parametrize("selector", [S2N(2), MRMR(2)], ids=repr)
@pytest.mark.parametrize(
    "shape", [(100_000, 3000, (500, -1)), (3000, 100_000, (-1, 500))], ids=["tall", "wide"]
)
@pytest.mark.usefixtures("on_cluster")
def test_a_matrix_three_times_the_workers_memory(selector, shape):
    X = (
        da.random.default_rng(0)
        .integers(4, size=shape[:2], chunks=shape[2], dtype="u1")
        .astype(float)
    )
    assert X.nbytes >= 3 * 2 * WORKER_BYTES
    y = (X[:, 7] + X[:, 2900] > 3).compute()
    tracemalloc.start()
    try:
        assert fit(selector, X, y).get_support(indices=True).tolist() == [7, 2900]
        assert tracemalloc.get_traced_memory()[1] < X.nbytes / 20
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    "run",
    [
        lambda X, y: SelectCV(FTest()).fit(X, y).fold_scores_,
        lambda X, y: Stability(FTest(3), n_subsamples=6).fit(X, y).scores_,
        lambda X, y: study.compare([FTest(3)], [GaussianNB()], {"d": (X, y)})["score"],
    ],
    ids=["SelectCV", "Stability", "compare"],
)
def test_joblibs_dask_backend_spreads_the_folds(on_cluster, run):
    with get_task_stream(on_cluster) as stream, joblib.parallel_config("dask"):
        found = run(*counts())
    assert stream.data
    assert_allclose(found, run(*counts()), atol=1e-6)
