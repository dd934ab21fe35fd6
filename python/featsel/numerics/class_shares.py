"""How much each class counts, so that a rare one is seen and a tiny one cannot win on luck.

Luck in a class shrinks with the root of its size. A class that counts by that root therefore
brings no more luck to a score than any other. Both functions need two classes of two rows or more.
"""

import numpy as np

from featsel.runtime.types import Array

# A class under this size cannot give a row its usual ten neighbours. It counts by its size, and
# not by the root.
FEW_ROWS = 10


def class_priors(sizes: Array) -> Array:
    """They add up to 1. A class of one row shows nothing of its spread, and gets 0."""
    weights = np.maximum(sizes - 1, 0) / np.sqrt(sizes + FEW_ROWS)
    return weights / weights.sum()


def class_shares(sizes: Array) -> Array:
    """Each class's part in the pairs of classes, where a pair counts by the product of its priors.

    They add up to 1. Two classes get half each, and classes of equal size get equal shares.
    """
    priors = class_priors(sizes)
    parts = priors * (1 - priors)
    return parts / parts.sum()
