"""Feature selection for wide and sparse data, behind one scikit-learn contract."""

from importlib import import_module

import lazy_loader

# threadpoolctl must know of the core, and featsel of any fork, from the start.
from featsel.runtime import cores as _cores  # noqa: F401
from featsel.runtime import forks as _forks  # noqa: F401

# The names of `__init__.pyi` are imported on first use, as scikit-learn's import takes a second.
_getattr, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)


def __getattr__(name: str) -> object:
    # `dask` needs an extra, so `import *` must not ask for it.
    return import_module("featsel.dask") if name == "dask" else _getattr(name)
