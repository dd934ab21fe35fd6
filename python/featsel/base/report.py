"""The table that says what became of each column."""

import numpy as np

from featsel.base.printable import Printable
from featsel.runtime.types import Array


class Report(Printable):
    """One row for each input column, in the input's order. It prints best first.

    `report["score"]` is one of its `columns` as an array. `to_pandas` and `to_polars` give all.
    """

    def _print_order(self) -> Array:
        return np.lexsort((self["rank"], ~self["selected"]))
