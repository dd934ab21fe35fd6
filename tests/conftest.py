import os
from functools import cache
from pathlib import Path

import pytest
from hypothesis import settings

from featsel.datasets import load_nips2003

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.register_profile("long", deadline=None, max_examples=1000, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    folder = Path(os.environ.get("FEATSEL_SHARED", Path(__file__).parents[2] / "shared"))
    if not folder.is_dir():
        pytest.skip(f"no reference data at {folder}; set FEATSEL_SHARED")
    return folder


@pytest.fixture(scope="session")
def challenge(shared):
    return cache(lambda name: load_nips2003(name, shared / "data" / "nips2003"))
