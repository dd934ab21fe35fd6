"""The range of a column or of a target, and the sizes that featsel can take."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from featsel._featsel import LARGEST, SMALLEST
from featsel.runtime.types import Array


def range_divisors(spans: Array) -> Array:
    """What scales ranges to 1. A constant is divided by infinity, and so becomes 0."""
    return np.where(spans > 0, spans, np.inf)


@dataclass
class Extent:
    """Each column's non-zero count, mean, minimum and maximum. Gaps make the mean NaN."""

    nonzeros: Array
    mean: Array
    least: Array
    greatest: Array

    @cached_property
    def spans(self) -> Array:
        return self.greatest - self.least

    @property
    def to_unit_range(self) -> Array:
        """The factor that gives each column a range of 1, or 0 for a constant."""
        return 1 / range_divisors(self.spans)

    @property
    def has_gaps(self) -> Array:
        return np.isnan(self.mean)

    @property
    def sizes(self) -> Array:
        """Each column's largest absolute value."""
        return np.maximum(self.greatest, -self.least)

    def beyond_limits(self) -> Array:
        sizes = self.sizes
        return (sizes > LARGEST) | ((sizes < SMALLEST) & (sizes > 0))
