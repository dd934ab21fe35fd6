"""The preprocessing steps of the papers."""

from featsel.preprocessing.discretize import Discretize
from featsel.preprocessing.scaling import Normalize, Standardize

__all__ = ["Discretize", "Normalize", "Standardize"]
