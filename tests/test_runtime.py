"""Threads, progress, Ctrl-C and fork."""

import io
import subprocess
import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor

import joblib
import numpy as np
import pytest
from scipy import linalg
from threadpoolctl import ThreadpoolController, threadpool_info, threadpool_limits

import featsel
from featsel import RFS, Relief
from featsel.runtime import threads
from featsel.runtime.cores import thread_count
from support import basic, chosen, counts, selectors


def run(code):
    """A hang fails by the timeout."""
    command = [sys.executable, "-c", "import numpy as np, featsel\n" + textwrap.dedent(code)]
    return subprocess.run(command, capture_output=True, text=True, timeout=120, check=True).stdout


def test_thread_limits_are_honoured(monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    cores = joblib.cpu_count()
    assert [thread_count(n) for n in (None, -1, 3, -1000)] == [cores, cores, 3, 1]
    with threadpool_limits(1):
        assert thread_count(None) == 1
    assert thread_count(None) == cores
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    assert thread_count(None) == 1


@selectors()
def test_verbose_shows_progress(cls, capsys):
    cls(2).fit(*basic(cls))
    assert capsys.readouterr() == ("", "")
    cls(2, verbose=True).fit(*basic(cls))
    assert f"{cls.__name__}: " in capsys.readouterr().err


@pytest.mark.parametrize("model", ["Relief()", "models.KernelSVC(degree=3, max_iter=10**12)"])
def test_ctrl_c_stops_a_fit_that_would_take_hours(model):
    code = f"""
        import signal, threading
        signal.signal(signal.SIGINT, signal.default_int_handler)
        X = np.random.default_rng(0).standard_normal((2_000_000, 8), dtype=np.float32)
        threading.Timer(1.5, signal.raise_signal, [signal.SIGINT]).start()
        try:
            featsel.{model}.fit(X, np.arange(len(X)) % 2)
        except KeyboardInterrupt:
            print("stopped")
    """
    assert run(code) == "stopped\n"


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no fork")
def test_a_forked_child_can_fit():
    code = """
        import os
        X, y = np.random.default_rng(0).standard_normal((2000, 500)), np.arange(2000) % 2
        fit = lambda: featsel.Relief(n_jobs=3).fit(X, y).scores_
        before = fit()
        if os.fork() == 0:
            os._exit(int((fit() != before).any()))
        print(os.wait()[1])
    """
    assert run(code) == "0\n"


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no fork")
def test_a_forked_child_needs_none_of_polars_threads(tmp_path):
    rows = "".join(f"{i},{i % 7},{'ab'[i % 2]},{i % 3}\n" for i in range(150))
    (path := tmp_path / "t.csv").write_text("x,z,city,y\n" + rows)
    code = f"""
        import os, signal, polars, pytest
        from featsel.models import Bias, NaiveBayes
        X, y, _ = featsel.datasets.load({str(path)!r}, "y", categorical="z")
        X, y = X.with_columns(day=polars.col("x").cast(polars.Date)), polars.Series(y)
        X = polars.concat([X[:70], X[70:]], rechunk=False)
        if os.fork() == 0:
            signal.alarm(30)
            inner = featsel.MRMR(1)
            for own in inner, featsel.SelectCV(inner), featsel.Stability(inner):
                own.fit(X, y).transform(X)
            featsel.AutoChain().fit(X, y).predict(X)
            Bias(NaiveBayes()).fit(X[:, [0, 3]], y)
            inner.set_output(transform="pandas").transform(X)
            inner.inverse_transform(X[:, [0]])
            with pytest.raises(RuntimeError, match="spawn"):
                featsel.datasets.load({str(path)!r})
            os._exit(0)
        print(os.wait()[1])
    """
    assert run(code) == "0\n"


def test_python_threads_can_fit_at_once():
    X, y = counts(rows=600, columns=300)
    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(lambda _: chosen(Relief(n_jobs=2), X, y), range(8)))
    assert answers == [chosen(Relief(), X, y)] * 8


def test_python_threads_leave_the_threads_of_blas_as_they_were():
    with threadpool_limits(2, "blas"), ThreadPoolExecutor(4) as pool:
        before = threadpool_info()
        list(pool.map(lambda rows: RFS().fit(*basic(rows=rows)), range(20, 120, 5)))
        assert threadpool_info() == before


def test_joblib_workers_share_the_cores():
    code = """
        import joblib
        from featsel.runtime.cores import thread_count
        X, y = np.random.default_rng(0).standard_normal((600, 300)), np.arange(600) % 2
        fit = lambda: (thread_count(None), featsel.ReliefF().fit(X, y).scores_.tolist())
        found = joblib.Parallel(2)(joblib.delayed(fit)() for _ in range(2))
        print(found == [(max(joblib.cpu_count() // 2, 1), fit()[1])] * 2)
    """
    assert run(code) == "True\n"


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no fork")
def test_a_fork_frees_the_limit_that_another_thread_holds():
    code = """
        import os, threadpoolctl
        from featsel.runtime import blas
        fit = lambda: featsel.RFS(1).fit([[1], [2], [8], [9]], [0, 0, 1, 1])
        fit()
        threadpoolctl.threadpool_limits(2, "blas")
        before = threadpoolctl.threadpool_info()
        with blas.blas_threads_for(0), blas.ONE_BLAS_THREAD.lock:
            if os.fork() == 0:
                fit()
                os._exit(int(threadpoolctl.threadpool_info() != before))
        print(os.wait()[1])
    """
    assert run(code) == "0\n"


@pytest.mark.parametrize(
    ("is_terminal", "patience", "verbose", "shows"),
    [
        (True, 0, None, True),
        (True, 1e9, None, False),
        (False, 0, None, False),
        (True, 0, False, False),
    ],
)
def test_a_long_fit_shows_progress_on_a_terminal(
    is_terminal, patience, verbose, shows, monkeypatch
):
    class Screen(io.StringIO):
        def isatty(self):
            return is_terminal

    monkeypatch.setattr(sys, "stderr", Screen())
    monkeypatch.setattr(threads, "PATIENCE", patience)
    Relief(verbose=verbose).fit(*basic())
    assert ("Relief: " in sys.stderr.getvalue()) == shows


@pytest.mark.parametrize("name", ["LSSVMRFE", "EvidenceSearch", "StepwiseLogistic", "AutoChain"])
def test_loops_of_lapack_calls_keep_blas_to_one_thread(name, monkeypatch):
    counts = set()

    def watching(call):
        def watched(*given, **options):
            counts.update(own.num_threads for own in libraries.lib_controllers)
            return call(*given, **options)

        return watched

    libraries = ThreadpoolController().select(user_api="blas")
    for module, call in (np.linalg, "eigh"), (np.linalg, "pinv"), (linalg, "get_lapack_funcs"):
        monkeypatch.setattr(module, call, watching(getattr(module, call)))
    with threadpool_limits(2, "blas"):
        getattr(featsel, name)().fit(*basic())
    assert counts == {1}
