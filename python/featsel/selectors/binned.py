"""What the selectors over discretised columns share."""

from abc import abstractmethod

from featsel import _featsel
from featsel.base.capabilities import ONE_OUTPUT, Capabilities
from featsel.base.result import Result
from featsel.base.search import Search, path_of, plan_of
from featsel.base.selector import Weighted
from featsel.base.textbook import Corrected
from featsel.numerics.binning import Bins, binning_of, classes_of, naming_columns
from featsel.problem.problem import Problem
from featsel.problem.target import Numbers
from featsel.runtime.records import Plan
from featsel.runtime.threads import Job
from featsel.runtime.types import Array


class Binned(Corrected, Weighted):
    """A subclass declares `bins`."""

    bins: Bins

    capabilities = Capabilities(gaps=True, nominal=True, weights=True, tasks=ONE_OUTPUT)

    def _table(self, problem: Problem) -> _featsel.BinnedTable:
        data, target = problem.data, problem.target
        classes = classes_of(target, data, self.textbook), isinstance(target, Numbers)
        with naming_columns(data):
            return _featsel.BinnedTable(
                data.job, data.matrix, *classes, binning_of(self.bins, self.textbook), data.kinds
            )


class BinnedSearch(Binned, Search):
    @abstractmethod
    def _search(self, table: _featsel.BinnedTable, job: Job, plan: Plan) -> "_featsel.Picks": ...

    def _relevance(self, table: _featsel.BinnedTable) -> Array:
        return table.relevance()

    def _learn(self, problem: Problem) -> Result:
        table = self._table(problem)
        picks = self._search(table, problem.data.job, plan_of(self, problem))
        return path_of(self, problem, picks, self._relevance(table), table.constant())
