"""Under a cap on memory, a request that is too large raises, and the interpreter lives."""

import subprocess
import sys
import textwrap

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")

START = """
import resource
import numpy as np, pytest, featsel
from scipy import sparse
from featsel import models
from featsel.cli.commands import METHODS
from featsel.datasets import load

mapped = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (mapped + (3 << 30),) * 2)
column = lambda rows: np.random.default_rng(0).random((rows, 1))
"""
END = """
print(featsel.FTest(1).fit([[1], [2], [8], [9]], [0, 0, 1, 1]).order_)
"""
REQUESTS = {
    "huge indices in a file": """
        open("a.svm", "w").write(f"0 1:1\\n1 {2**40}:1\\n")
        with pytest.raises(ValueError, match="line 2.*a feature from 0 to"):
            load("a.svm")
        open("a.svm", "w").write(f"0 1:1\\n1 {2**31 - 2}:1\\n")
        for cls in METHODS.values():
            with pytest.raises(MemoryError, match="2 x 2,147,483,646 would need"):
                cls().fit(*list(load("a.svm"))[:2])
    """,
    "many classes": """
        X, y = column(2_000_000), np.arange(2_000_000) // 2
        for cls in featsel.FTest, featsel.MRMR, featsel.AutoChain, models.KernelSVC:
            with pytest.raises(ValueError, match="1,000,000 classes, and the limit"):
                cls().fit(X, y)
        X, y = sparse.eye_array(100_000, format="csr"), y[:100_000]
        for name in "FTest", "Relief", "SVMRFE", "L21", "GramSchmidt", "Watermelon":
            with pytest.raises(MemoryError, match="GiB"):
                getattr(featsel, name)().fit(X, y)
    """,
    "a kernel on a million rows": """
        X, y = column(1_000_000), np.arange(1_000_000) % 2
        for model in (
            featsel.LSSVMRFE(), featsel.EvidenceSearch(), featsel.RadiusMargin(),
            featsel.SVMRFE(kernel="rbf"), models.LSSVM(), models.KernelRidgeClassifier(),
        ):
            with pytest.raises(MemoryError, match="on 1,000,000 rows would need"):
                model.fit(X, y)
    """,
}


@pytest.mark.parametrize("request_", REQUESTS)
def test_too_large_a_request_raises(request_, tmp_path):
    command = [sys.executable, "-c", START + textwrap.dedent(REQUESTS[request_]) + END]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120, cwd=tmp_path)
    assert done.stdout == "[0]\n", done.stderr
