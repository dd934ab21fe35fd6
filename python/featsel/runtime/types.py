"""Type aliases."""

from typing import Any, TypeAlias

from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
# Anything that holds rows and columns: an array, a nested list, a sparse matrix or a frame.
Table: TypeAlias = Any
