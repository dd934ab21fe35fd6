"""What the selectors over discretised columns share."""

from abc import abstractmethod
from typing import Any

from featsel import _featsel
from featsel.base.search import Search
from featsel.base.selector import Weighted
from featsel.numerics.binning import binning_of, classes_of, naming_columns
from featsel.problem.data import Data
from featsel.problem.target import Numbers
from featsel.runtime.records import Plan
from featsel.runtime.threads import Job
from featsel.runtime.types import Array


class Binned(Weighted):
    """A subclass declares `bins`."""

    bins: Any

    _takes_nan = _takes_nominal = _takes_numeric_target = True

    def _table(self, data: Data, target: Any) -> _featsel.BinnedTable:
        classes = classes_of(target, data), isinstance(target, Numbers)
        with naming_columns(data):
            return _featsel.BinnedTable(
                data.job, data.matrix, *classes, binning_of(self.bins), data.kinds
            )


class BinnedSearch(Binned, Search):
    @abstractmethod
    def _search(self, table: _featsel.BinnedTable, job: Job, plan: Plan) -> "_featsel.Picks": ...

    def _relevance(self, table: _featsel.BinnedTable) -> Array:
        return table.relevance()

    def _learn(self, data: Data, target: Any) -> tuple[Array, Array]:
        table = self._table(data, target)
        constant = table.constant()
        self._record(data, self._search(table, data.job, self._plan(data)), constant)
        return self._relevance(table), constant
