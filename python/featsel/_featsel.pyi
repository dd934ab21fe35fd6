# The Rust core. Arrays go in and come out flat.

from collections.abc import Callable
from typing import TypeAlias, final

from featsel.runtime.threads import Job
from featsel.runtime.types import Array

__all__ = [
    "EXPLAINED",
    "MOST_BINS",
    "SPENT",
    "USUAL_BINS",
    "BinnedTable",
    "__version__",
    "advance_criterion",
    "apply_cuts",
    "apply_kernel",
    "are_repeats",
    "bounds",
    "count_between",
    "count_tables",
    "cuts_of_sketch",
    "eliminate",
    "eliminate_by_linear_svm",
    "entropies",
    "exact_pvalues",
    "extent",
    "find_columns",
    "find_cuts",
    "forest_importances",
    "gini_gains",
    "gram_schmidt",
    "group_lasso",
    "is_canonical",
    "kernel_expansion",
    "kernel_matrix",
    "merge_sketches",
    "parse_libsvm",
    "parse_nips",
    "relief_sums",
    "relieff",
    "rrelieff",
    "saliency",
    "sketch",
    "solve_dual",
    "summarize",
    "surf",
    "tie_floor",
    "train_svm",
    "watermelon",
]
__version__: str
MOST_BINS: int
USUAL_BINS: int
SPENT: float
EXPLAINED: float

# The shape, whether rows are the stored lanes, the values, and any indices and indptr.
Matrix: TypeAlias = tuple[tuple[int, int], bool, Array, tuple[Array, Array] | None]
# Each row's class, the number of classes, and layers x rows of weights.
Grouping: TypeAlias = tuple[Array, int, Array]
# Each column's shift and scale.
Space: TypeAlias = tuple[Array, Array]
# coef0, degree and gamma.
Kernel: TypeAlias = tuple[float, int, float]
# The method, and any number of bins.
Binning: TypeAlias = tuple[str | None, int | None]
# Columns and their gains.
Picks: TypeAlias = tuple[list[int], list[float]]

def is_canonical(job: Job, matrix: Matrix) -> bool: ...
def bounds(job: Job, matrix: Matrix) -> tuple[float, float, bool]: ...
def find_columns(job: Job, matrix: Matrix, columns: Array) -> tuple[Array, Array]: ...
def summarize(job: Job, matrix: Matrix, grouping: Grouping) -> tuple[Array, Array, Array, bool]: ...
def extent(job: Job, matrix: Matrix) -> Array: ...
def count_between(
    job: Job, matrix: Matrix, grouping: Grouping, bounds: tuple[float, float]
) -> Array: ...
def gini_gains(job: Job, matrix: Matrix, grouping: Grouping, nominal: Array) -> Array: ...
def exact_pvalues(job: Job, tables: Array) -> Array: ...
def relief_sums(
    job: Job, matrix: Matrix, space: Space, grouping: Grouping, contrasts: list[int], k: int
) -> Array: ...

# The matrix, a space that puts it between 0 and 1, each row's offset, and the rows to score.
Points: TypeAlias = tuple[Matrix, Space, Array, Array]
# Each column's weighted differences, each row's weight, and a term for all columns.
Sums: TypeAlias = tuple[Array, Array, float]

def relieff(job: Job, points: Points, grouping: Grouping, k: int) -> Sums: ...
def rrelieff(job: Job, points: Points, target: Array, k: int) -> Sums: ...
def surf(job: Job, points: Points, target: Array, adaptive: bool, starred: bool) -> Sums: ...
def train_svm(
    job: Job,
    matrix: Matrix,
    space: Space,
    kernel: Kernel,
    class_of: Array,
    contrasts: list[int],
    shrinkage: float,
    stopping: tuple[float, int],
    cache_bytes: int,
) -> list[tuple[Array, float, int, bool]]: ...
def kernel_matrix(job: Job, matrix: Matrix, space: Space, kernel: Kernel) -> Array: ...
def kernel_expansion(
    job: Job, matrix: Matrix, space: Space, kernel: Kernel, basis: Matrix, coefficients: Array
) -> Array: ...
def parse_nips(
    job: Job, text: bytes, data_type: str, shape: tuple[int, int]
) -> tuple[Array, Array, Array]: ...
def parse_libsvm(job: Job, text: bytes) -> tuple[Array, tuple[Array, Array, Array]]: ...
def find_cuts(
    job: Job, matrix: Matrix, grouping: Grouping, binning: Binning
) -> tuple[Array, Array]: ...
def apply_cuts(job: Job, matrix: Matrix, cuts: tuple[Array, Array], origins: Array) -> Array: ...

@final
class BinnedTable:
    def __new__(
        cls,
        job: Job,
        matrix: Matrix,
        grouping: Grouping,
        ordered: bool,
        binning: Binning,
        kinds: tuple[Array, list[int]],
    ) -> BinnedTable: ...
    def constant(self) -> Array: ...
    def codes(self) -> tuple[Array, Array, Array]: ...
    def relevance(self) -> Array: ...
    def correlation(self) -> Array: ...
    def greedy(self, job: Job, keep: list[int], size: int, name: str, beta: float) -> Picks: ...
    def fcbf(self, job: Job, keep: list[int], threshold: float) -> Picks: ...
    def cfs(self, job: Job, keep: list[int], locally_predictive: bool) -> Picks: ...
    def consistency(self, job: Job, keep: list[int]) -> Picks: ...
    def interact(self, job: Job, keep: list[int], delta: float) -> Picks: ...

# The columns, those of them to keep, and the sizes to go through.
Schedule: TypeAlias = tuple[Array, list[int], list[int]]
# The columns from the last survivor on, their weights when dropped, and the first round's weights.
Ranking: TypeAlias = tuple[Array, Array, Array]

def gram_schmidt(
    job: Job,
    matrix: Matrix,
    columns: tuple[Array, Array],
    rows: tuple[Array, Array],
    center: bool,
    plan: tuple[list[int], int],
) -> tuple[list[int], list[float], Array]: ...
def eliminate(job: Job, weigh: Callable[[Array], Array], schedule: Schedule) -> Ranking: ...
def eliminate_by_linear_svm(
    job: Job,
    matrix: Matrix,
    scaling: tuple[Space, Array],
    rows: tuple[Array, list[int], Array],
    stopping: tuple[float, int],
    schedule: Schedule,
) -> tuple[Ranking, bool]: ...
def solve_dual(
    job: Job,
    matrix: Array,
    linear: Array,
    positive: list[bool],
    coefficients: Array,
    stopping: tuple[float, int],
) -> bool: ...
def saliency(
    job: Job, matrix: Matrix, means: Array, kernel: Kernel, pairs: tuple[Array, Array]
) -> Array: ...
def apply_kernel(kernel: Kernel, products: Array, row_norms: Array, other_norms: Array) -> None: ...
def group_lasso(
    job: Job,
    gram: Array,
    weights: Array,
    slopes: Array,
    penalty: float,
    stopping: tuple[float, int],
) -> None: ...
def forest_importances(
    job: Job,
    matrix: Matrix,
    target: tuple[Grouping, Array | None],
    kinds: tuple[Array, list[int]],
    tries: Callable[[int], int],
    forest: tuple[int, int, bool, bool, int],
) -> Array: ...
def watermelon(
    job: Job,
    matrix: Matrix,
    grouping: Grouping,
    estimate: tuple[bool, bool, float, int, int],
    rules: tuple[float, float, bool],
    plan: tuple[list[int], int],
) -> tuple[list[int], list[float], Array, Array]: ...

# Each column's values, their weights, and where each column's end.
Sketch: TypeAlias = tuple[Array, Array, Array]

def sketch(job: Job, matrix: Matrix, grouping: Grouping) -> Sketch: ...
def merge_sketches(job: Job, parts: list[Sketch]) -> Sketch: ...
def cuts_of_sketch(
    job: Job, sketch: Sketch, total: float, binning: Binning
) -> tuple[Array, Array, Array]: ...
def count_tables(job: Job, codes: Matrix, grouping: Grouping, levels: int) -> Array: ...
def entropies(tables: Array, size: int) -> Array: ...
def advance_criterion(
    rule: tuple[str, float, int], alone: Array, step: tuple[Array, Array, list[int], int] | None
) -> tuple[Array, Array]: ...
def are_repeats(weights: Array) -> bool: ...
def tie_floor(best: float) -> float: ...
