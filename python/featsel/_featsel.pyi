# The Rust core. Arrays go in and come out flat. It answers with the dicts that are typed here.

from collections.abc import Callable
from typing import Protocol, TypedDict, final, type_check_only

from featsel.runtime.records import (
    Binning,
    Candidates,
    Criterion,
    Estimate,
    Forest,
    Grouping,
    Kernel,
    Kinds,
    LastPick,
    Machines,
    Matrix,
    Neighbourhood,
    Plan,
    Rules,
    Schedule,
    Space,
    Stopping,
)
from featsel.runtime.threads import Job
from featsel.runtime.types import Array

__all__ = [
    "LARGEST",
    "MOST_BINS",
    "SMALLEST",
    "TIE",
    "USUAL_BINS",
    "Basis",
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
    "first_remainders",
    "forest_importances",
    "gini_gains",
    "gram_schmidt",
    "group_lasso",
    "is_canonical",
    "kernel_expansion",
    "kernel_matrix",
    "merge_sketches",
    "next_remainders",
    "observations_of",
    "pair_differences",
    "parse_libsvm",
    "parse_nips",
    "project",
    "relief_sums",
    "relieff",
    "row_hashes",
    "rrelieff",
    "saliency",
    "search",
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
TIE: float
SMALLEST: float
LARGEST: float

# Matrices and their columns.

@type_check_only
class Bounds(TypedDict):
    least: float
    greatest: float
    has_gaps: bool

@type_check_only
class Entries(TypedDict):
    places: Array  # Among the stored values.
    counts: Array  # Of each row.

@type_check_only
class Summary(TypedDict):
    cells: Array
    origin: Array
    constant: Array
    in_range: bool

def is_canonical(job: Job, matrix: Matrix) -> bool: ...
def bounds(job: Job, matrix: Matrix) -> Bounds: ...
def find_columns(job: Job, matrix: Matrix, columns: Array) -> Entries: ...
def project(job: Job, matrix: Matrix, vectors: Array) -> Array: ...
def row_hashes(job: Job, matrix: Matrix) -> Array: ...
def summarize(job: Job, matrix: Matrix, grouping: Grouping) -> Summary: ...
def extent(job: Job, matrix: Matrix) -> Array: ...
def count_between(
    job: Job, matrix: Matrix, grouping: Grouping, low: float, high: float
) -> Array: ...
def gini_gains(job: Job, matrix: Matrix, grouping: Grouping, nominal: Array) -> Array: ...
def exact_pvalues(job: Job, tables: Array) -> Array: ...
def observations_of(weights: Array, textbook: bool) -> float: ...
def are_repeats(weights: Array) -> bool: ...

# Searches and eliminations.

@type_check_only
class Picks(TypedDict):
    order: Array
    gains: Array

@type_check_only
class ScoredPicks(TypedDict):
    picks: Picks
    scores: Array  # Of each column, before the first pick or in the first round.

@type_check_only
class Searcher(Protocol):
    def propose(self) -> int | None:
        """The best column that is left, or None to stop."""
    def accept(self, column: int) -> float:
        """Takes a column, proposed or kept, and returns its gain."""

def search(job: Job, searcher: Searcher, plan: Plan) -> Picks: ...
def eliminate(job: Job, weigh: Callable[[Array], Array], schedule: Schedule) -> ScoredPicks: ...
def tie_floor(best: float) -> float: ...

# The Relief family.

@type_check_only
class Sums(TypedDict):
    columns: Array  # Each column's weighted differences.
    rows: Array  # Each row's weight.
    constant: float  # A term for all columns.
    neighbours: Array  # One neighbour of each scored row.

@type_check_only
class ReliefSums(TypedDict):
    columns: Array  # Contrasts x (hits, misses) x columns.
    neighbours: Array  # One neighbour of each row.

def relief_sums(
    job: Job,
    matrix: Matrix,
    space: Space,
    grouping: Grouping,
    contrasts: list[int],
    k: int,
    balances: bool,
) -> ReliefSums: ...
def pair_differences(job: Job, matrix: Matrix, rows: Array, partners: Array) -> Array: ...
def relieff(
    job: Job, points: Neighbourhood, grouping: Grouping, k: int, shares: Array, priors: Array
) -> Sums: ...
def rrelieff(job: Job, points: Neighbourhood, target: Array, k: int) -> Sums: ...
def surf(
    job: Job,
    points: Neighbourhood,
    target: Array,
    shares: Array,
    adaptive: bool,
    starred: bool,
    paired: bool,
) -> Sums: ...

# Kernels and support vector machines.

@type_check_only
class Solution(TypedDict):
    coefficients: Array
    intercept: float
    steps: int
    converged: bool

@type_check_only
class SvmRanking(TypedDict):
    ranking: ScoredPicks
    converged: bool

def train_svm(
    job: Job,
    matrix: Matrix,
    space: Space,
    kernel: Kernel,
    machines: Machines,
    shrinkage: float,
    stopping: Stopping,
    cache_bytes: int,
) -> list[Solution]: ...
def kernel_matrix(job: Job, matrix: Matrix, space: Space, kernel: Kernel) -> Array: ...
def kernel_expansion(
    job: Job, matrix: Matrix, space: Space, kernel: Kernel, basis: Matrix, coefficients: Array
) -> Array: ...
def apply_kernel(kernel: Kernel, products: Array, row_norms: Array, other_norms: Array) -> None: ...
def solve_dual(
    job: Job,
    matrix: Array,
    linear: Array,
    positive: list[bool],
    coefficients: Array,
    stopping: Stopping,
) -> bool: ...
def saliency(
    job: Job,
    matrix: Matrix,
    means: Array,
    kernel: Kernel,
    row_products: Array,
    dual_products: Array,
) -> Array: ...
def eliminate_by_linear_svm(
    job: Job,
    matrix: Matrix,
    space: Space,
    means: Array,
    machines: Machines,
    ridges: Array,
    stopping: Stopping,
    schedule: Schedule,
) -> SvmRanking: ...

# Least squares.

@type_check_only
class Remainders(TypedDict):
    remaining: Array
    covariances: Array
    scores: Array  # Negative for a column that the picks span.

@type_check_only
class Step(TypedDict):
    unit: Array
    explained: Array

@final
class Basis:
    def __new__(cls, weights: Array, outputs: Array, center: bool) -> Basis: ...
    def explains_all(self) -> bool: ...
    def add(self, job: Job, values: Array) -> Step: ...

def gram_schmidt(
    job: Job, candidates: Candidates, outputs: Array, plan: Plan, center: bool
) -> ScoredPicks: ...
def first_remainders(job: Job, candidates: Candidates, outputs: Array) -> Remainders: ...
def next_remainders(
    job: Job, candidates: Candidates, earlier: Remainders, step: Step, taken: int | None
) -> Remainders: ...
def group_lasso(
    job: Job, gram: Array, weights: Array, slopes: Array, penalty: float, stopping: Stopping
) -> None: ...

# Files.

@type_check_only
class Compressed(TypedDict):
    values: Array
    indices: Array
    starts: Array

@type_check_only
class LabelledRows(TypedDict):
    labels: Array
    rows: Compressed

def parse_nips(job: Job, text: bytes, data_type: str, rows: int, columns: int) -> Compressed: ...
def parse_libsvm(job: Job, text: bytes) -> LabelledRows: ...

# Bins, and the methods that count them.

@type_check_only
class Cuts(TypedDict):
    values: Array
    starts: Array  # Where each column's cuts begin.

def find_cuts(job: Job, matrix: Matrix, grouping: Grouping, binning: Binning) -> Cuts: ...
def apply_cuts(job: Job, matrix: Matrix, cuts: Cuts, origins: Array) -> Array: ...

@final
class BinnedTable:
    def __new__(
        cls,
        job: Job,
        matrix: Matrix,
        grouping: Grouping,
        ordered: bool,
        binning: Binning,
        kinds: Kinds,
    ) -> BinnedTable: ...
    def constant(self) -> Array: ...
    def codes(self) -> Compressed: ...
    def relevance(self) -> Array: ...
    def grades(self) -> Array: ...
    def correlation(self) -> Array: ...
    def greedy(self, job: Job, plan: Plan, name: str, beta: float) -> Picks: ...
    def fcbf(self, job: Job, keep: list[int], threshold: float) -> Picks: ...
    def cfs(self, job: Job, keep: list[int], locally_predictive: bool) -> Picks: ...
    def consistency(self, job: Job, keep: list[int]) -> Picks: ...
    def interact(self, job: Job, keep: list[int], delta: float) -> Picks: ...

@type_check_only
class Overlaps(TypedDict):
    picks: Picks
    errors: Array  # Picks x tasks.
    mean_errors: Array  # Of each column alone; 1 for a constant.

def forest_importances(
    job: Job,
    matrix: Matrix,
    kinds: Kinds,
    grouping: Grouping,
    numbers: Array | None,
    tries: Callable[[int], int],
    forest: Forest,
) -> Array: ...
def watermelon(
    job: Job, matrix: Matrix, grouping: Grouping, estimate: Estimate, rules: Rules, plan: Plan
) -> Overlaps: ...

# Blocks of a distributed table.

@type_check_only
class Sketch(TypedDict):
    values: Array
    masses: Array
    ends: Array  # Where each column's values end.

@type_check_only
class SketchedCuts(TypedDict):
    cuts: Cuts
    constant: Array

@type_check_only
class Standing(TypedDict):
    totals: Array
    scores: Array
    grades: Array

def sketch(job: Job, matrix: Matrix, grouping: Grouping) -> Sketch: ...
def merge_sketches(job: Job, parts: list[Sketch]) -> Sketch: ...
def cuts_of_sketch(
    job: Job, sketch: Sketch, total: float, observations: float, binning: Binning
) -> SketchedCuts: ...
def count_tables(job: Job, codes: Matrix, grouping: Grouping, levels: int) -> Array: ...
def entropies(tables: Array, size: int) -> Array: ...
def advance_criterion(rule: Criterion, alone: Array, last: LastPick | None) -> Standing: ...
