"""The records that the Rust core takes. Their arrays are flat."""

from typing import NamedTuple

from featsel.runtime.types import Array


class Matrix(NamedTuple):
    """A dense, CSR or CSC matrix."""

    rows: int
    columns: int
    # Whether one row is stored after another, as in C order and CSR.
    by_rows: bool
    values: Array
    # scipy's `indices` and `indptr`, for a sparse matrix.
    indices: Array | None = None
    starts: Array | None = None


class Grouping(NamedTuple):
    """Each row's class and weight."""

    class_of: Array
    classes: int
    # Several layers of weights, end to end, give a group for each layer and class.
    weights: Array


class Machines(NamedTuple):
    """One classifier for each class in `contrasts`, against all other classes."""

    class_of: Array
    contrasts: list[int]


class Space(NamedTuple):
    """Each column is read as (x - shift) * scale."""

    shift: Array
    scale: Array


class Kernel(NamedTuple):
    """(coef0 + x.z)**degree * exp(-gamma * |x - z|**2)."""

    coef0: float = 0.0
    degree: int = 0
    gamma: float = 0.0


class Stopping(NamedTuple):
    tolerance: float
    max_steps: int


class Binning(NamedTuple):
    # None gives each distinct value a bin of its own.
    method: str | None
    # None sets the number of bins from the rows.
    bins: int | None = None
    # Whole weights of any size are repeats, and no column is tested against chance.
    textbook: bool = False


class Kinds(NamedTuple):
    """The mask of the categorical columns, and those among them in which no value repeats."""

    nominal: Array
    identifiers: list[int]


class Plan(NamedTuple):
    """A forward search starts with the columns in `keep`, and ends with `size` or fewer."""

    keep: list[int]
    size: int


class Schedule(NamedTuple):
    """An elimination shrinks `columns` through the falling `sizes`, and spares those in `keep`."""

    columns: Array
    keep: list[int]
    sizes: list[int]


class Candidates(NamedTuple):
    """The columns that Gram-Schmidt picks from, with a weight for each row."""

    matrix: Matrix
    # What is taken off each column, so that a large offset does not cancel.
    shift: Array
    # Each column's squared norm. One of 0 is never picked.
    norms: Array
    weights: Array


class Neighbourhood(NamedTuple):
    """Rows among which to find neighbours, in a space that puts each column between 0 and 1."""

    matrix: Matrix
    space: Space
    # What each row's missing values add to its distances.
    offsets: Array
    # The rows whose neighbours count.
    scored: Array


class Forest(NamedTuple):
    trees: int
    max_depth: int
    # Whether every class has the same total weight.
    balances: bool
    # Whether importance is by permutation, and not by impurity.
    permutes: bool
    seed: int


class Estimate(NamedTuple):
    """How Watermelon estimates a column's errors."""

    discrete: bool
    against_rest: bool
    # Whether both groups of a task count alike, and a task by the rows behind it.
    corrected: bool
    min_bandwidth: float
    grid_size: int
    min_edges: int


class Rules(NamedTuple):
    """How Watermelon's picks change the errors of the other columns."""

    correlation_threshold: float
    information_threshold: float
    balances: bool


class Criterion(NamedTuple):
    """A greedy information criterion. Entropies are in the core's whole units."""

    name: str
    beta: float
    class_entropy: int
    # For the test against chance: each class's observations, and how many columns vary.
    class_sizes: list[float]
    columns: int
    textbook: bool


class LastPick(NamedTuple):
    """What a criterion needs to take one more pick into account."""

    # Each column's total and grade after the picks before it.
    totals: Array
    grades: Array
    # The entropies and numbers of levels of each column beside the pick, and of the pick alone.
    beside: Array
    alone: list[int]
    # How many picks there are with it.
    picks: int
