"""Selection on Dask collections, for data larger than memory or than one machine."""

try:
    import dask  # noqa: F401
except ImportError:
    raise ImportError('featsel.dask needs Dask: pip install "dask[array]" distributed') from None

from featsel.dask.driver import fit

__all__ = ["fit"]
