"""The preprocessing steps of the papers."""

from featsel.preprocessing.scaling import Normalize, Standardize

__all__ = ["Normalize", "Standardize"]
