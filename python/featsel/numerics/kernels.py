"""What the methods that hold a rows x rows matrix share."""

from typing import Literal

import numpy as np

from featsel import _featsel
from featsel.runtime.memory import require_memory
from featsel.runtime.parameters import (
    Count,
    NonNegative,
    Positive,
    estimator,
)
from featsel.runtime.records import Kernel
from featsel.runtime.types import Array

LINEAR = Kernel(degree=1)


def require_kernel_memory(rows: int, owner: str) -> None:
    """The kernel matrix, its factors and their temporaries make about six such matrices."""
    way_out = "fit it on a sample of the rows, or use a linear method such as SVMRFE or L21"
    require_memory(6 * rows**2, f"{owner} on {rows:,} rows", way_out)


def kernel_values(
    kernel: Kernel, products: Array, norms: tuple[Array, Array] | None = None
) -> Array:
    """From the rows' products, and their squared norms if those are not on the diagonal."""
    if kernel == LINEAR:
        return products
    values, norms = products.copy(), norms or (products.diagonal().copy(),) * 2
    _featsel.apply_kernel(kernel, values.ravel(), *norms)
    if not np.isfinite(values).all():
        raise ValueError("the kernel overflows; scale the data, or lower the degree")
    return values


def typical_gamma(products: Array, weights: Array | None = None) -> float:
    """One over the mean squared distance between rows."""
    shares = (
        np.full(len(products), 1 / len(products)) if weights is None else weights / weights.sum()
    )
    return 1 / (2 * float(products.diagonal() @ shares - shares @ products @ shares) or 1)


@estimator
class Kernelized:
    """The parameters of a method that can use a kernel.

    Parameters
    ----------
    kernel
        The kernel: x.z; (x.z + coef0)**degree; or exp(-gamma |x - z|**2).
    degree
        The polynomial kernel's degree.
    coef0
        The polynomial kernel's constant. None is the rows' mean squared distance from their centre,
        so that the highest power does not drown the others on wide data.
    gamma
        The Gaussian kernel's factor. None sets it from the data.
    """

    kernel: Literal["linear", "poly", "rbf"] = "linear"
    degree: Count = 3
    coef0: NonNegative | None = None
    gamma: Positive | None = None

    def _kernels(
        self, products: Array, factors: tuple[float, ...] = (1,), weights: Array | None = None
    ) -> list[Kernel]:
        """The kernel; or, if gamma is open, one for each multiple of the typical gamma."""
        if self.kernel == "linear":
            return [LINEAR]
        typical = typical_gamma(products, weights)
        if self.kernel == "poly":
            coef0 = 0.5 / typical if self.coef0 is None else float(self.coef0)
            return [Kernel(coef0, int(self.degree))]
        gammas = [self.gamma] if self.gamma else [typical * factor for factor in factors]
        return [Kernel(gamma=float(gamma)) for gamma in gammas]
