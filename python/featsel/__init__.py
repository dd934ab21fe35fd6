"""Feature selection for wide and sparse data, behind one scikit-learn contract."""

import lazy_loader

import featsel.base.cores  # noqa: F401  threadpoolctl must know of the core from the start.

# The names of `__init__.pyi` are imported on first use, as scikit-learn's import takes a second.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
