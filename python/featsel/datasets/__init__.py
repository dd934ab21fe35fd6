"""Reading data sets."""

from featsel.datasets.nips2003 import load_nips2003

__all__ = ["load_nips2003"]
