"""The rounds in which `Probe` sets the columns against their shuffled copies."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import clone

from featsel.base.search import SearchPath, search_on
from featsel.base.selector import learn
from featsel.numerics.ties import RUN, count_above, tie_floor
from featsel.problem.problem import Problem
from featsel.runtime.threads import Job
from featsel.runtime.types import Array


class Exceedances:
    """Counts the probes at or above each column's score: those of all columns, and its own."""

    def __init__(self, columns: int) -> None:
        self.probes = 0
        self.pooled, self.own, self.rounds = np.zeros((3, columns), int)

    def add(self, scores: Array, probes: Array, origins: Array) -> None:
        """One round, whose `probes` are the scores of shuffled copies of the columns `origins`."""
        self.probes += len(probes)
        self.pooled += count_above(scores, [probes])
        self.own[origins] += probes >= tie_floor(scores[origins], RUN)
        self.rounds[origins] += 1

    def pvalues(self) -> Array:
        """A score may favour some kind of column, such as one of many levels. A column's own
        probes share its kind, and give an exact test as far down as they reach."""
        own = np.where(self.own > 0, (1 + self.own) / (1 + self.rounds), 0)
        return np.maximum((1 + self.pooled) / (1 + self.probes), own)


@dataclass
class Probing:
    """Sets the columns against `count` probes. A round makes one of each `varied` column."""

    inner: Any
    problem: Problem
    varied: Array
    count: int
    rng: np.random.RandomState
    job: Job

    def against_nulls(self, scores: Array) -> Array:
        """The p-values of marginal scores. Shuffling y scores every probe without making any."""
        counts = Exceedances(len(scores))
        for counted in self._rounds():
            nulls, origins = (
                learn(self.inner, self.problem.null(self.rng), self.job),
                self.varied[counted],
            )
            counts.add(scores, nulls.scores[origins], origins)
        return counts.pvalues()

    def beside_probes(self) -> tuple[Array, Array]:
        """Each column's mean score over the rounds, and its p-value."""
        width, total, rounds = len(self.varied), np.zeros(self.problem.data.columns), []
        for both, counted in self._widened():
            scores = learn(self.inner, both, self.job).scores
            total += scores[width:]
            rounds.append((scores[:width][counted].copy(), self.varied[counted]))
        means, counts = total / len(rounds), Exceedances(len(total))
        for probes, origins in rounds:
            counts.add(means, probes, origins)
        return means, counts.pvalues()

    def race(self, fdr: float, pvalue: float) -> tuple[Array, Array]:
        """For a search: the p-values, and what to order the columns by.

        A search passes over a related column that repeats a pick, and a score alone misses an
        interaction. So a column is tested both ways, and pays for that with twice the p-value.
        """
        width, columns = len(self.varied), self.problem.data.columns
        by_place, by_score, mean_places = (
            Exceedances(columns),
            Exceedances(columns),
            np.zeros(columns),
        )
        search, size = clone(self.inner), 16
        for both, counted in self._widened():
            path, size = self._until_probes_enter(search, both, size, fdr, pvalue)
            picks, origins = path.picks[len(both.keep) :], self.varied[counted]
            places = np.full(path.count, float(len(picks)))
            places[picks] = np.arange(len(picks))
            by_place.add(-places[width:], -places[:width][counted], origins)
            by_score.add(path.scores[width:], path.scores[:width][counted], origins)
            mean_places += places[width:]
        pvalues = np.minimum(2 * np.minimum(by_place.pvalues(), by_score.pvalues()), 1)
        return pvalues, -1.0 * np.lexsort((mean_places, pvalues)).argsort()

    def _until_probes_enter(
        self, search: Any, both: Problem, size: int, fdr: float, pvalue: float
    ) -> tuple[SearchPath, int]:
        """Doubles a search's size until so many probes enter that no later pick could pass."""
        width, kept = len(self.varied), len(both.keep)
        while True:
            path = search_on(
                search.set_params(k=min(size + kept, both.data.columns)), both, self.job
            )
            picks = path.picks[kept:]
            needed = max(2 + 2 * fdr * len(picks), pvalue * width)
            if np.count_nonzero(picks < width) >= needed or len(picks) != size:
                return path, size
            size *= 2

    def _rounds(self) -> Iterator[Array | slice]:
        """Which of each round's probes count. In the last, that may be only some."""
        width = len(self.varied)
        for done in range(0, self.count, width):
            self.problem.data.job.report("scoring probes", done, self.count)
            left = self.count - done
            yield slice(None) if left >= width else self.rng.permutation(width)[:left]

    def _widened(self) -> Iterator[tuple[Problem, Array | slice]]:
        controls = self.problem.data.take_columns(self.varied).by_rows()
        for counted in self._rounds():
            yield self.problem.beside_shuffled([controls], self.rng), counted
