"""Under a cap on memory, a request that is too large raises, and the interpreter lives."""

import subprocess
import sys
import textwrap

import pytest

from featsel.runtime.memory import group_limits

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


@pytest.mark.parametrize(
    ("groups", "mounts", "files", "limit"),
    [
        (  # A job under Slurm, whose limit is two groups above the task's own.
            "0::/job/step/task",
            ["/ {}/v2 rw - cgroup2 none rw"],
            {
                "v2/job/memory.max": 500,
                "v2/job/step/task/memory.max": "max",
                "v2/other/memory.max": 1,
            },
            500,
        ),
        (  # Version 1, beside an empty version 2.
            "5:cpu:/other\n4:blkio,memory:/job/task\n0::/",
            ["/ {}/v1 rw shared:9 - cgroup cgroup rw,blkio,memory", "/ {}/v2 rw - cgroup2 none rw"],
            {
                "v1/job/memory.limit_in_bytes": 700,
                "v1/job/task/memory.limit_in_bytes": 2**63 - 4096,
            },
            700,
        ),
        (  # A container that has only its own group mounted.
            "4:memory:/docker/abc/inner",
            ["/docker/abc {}/v1 rw - cgroup cgroup rw,memory"],
            {"v1/memory.limit_in_bytes": 900, "v1/inner/memory.limit_in_bytes": 800},
            800,
        ),
        ("0::/", ["/ {}/v2 rw - cgroup2 none rw"], {"v2/memory.max": "max"}, None),
    ],
)
def test_the_limit_of_a_control_group(groups, mounts, files, limit, tmp_path):
    lines = [f"1 2 0:3 {mount.format(tmp_path)}" for mount in mounts]
    for name, text in {"cgroup": groups, "mountinfo": "\n".join(lines), **files}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{text}\n")
    assert min(group_limits(tmp_path), default=None) == limit
