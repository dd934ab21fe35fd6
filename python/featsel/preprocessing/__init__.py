"""The preprocessing steps of the papers."""

from featsel.preprocessing.components import PCExtract
from featsel.preprocessing.discretize import Discretize
from featsel.preprocessing.images import Convolve, exp_kernel, gauss_kernel
from featsel.preprocessing.ranges import RangeScale, ShiftScale
from featsel.preprocessing.scaling import Normalize, Standardize

__all__ = [
    "Convolve",
    "Discretize",
    "Normalize",
    "PCExtract",
    "RangeScale",
    "ShiftScale",
    "Standardize",
    "exp_kernel",
    "gauss_kernel",
]
