"""Adding columns that are known to be irrelevant."""

from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
from scipy import sparse
from sklearn.utils import check_random_state

from featsel.problem.containers import as_container, canonical
from featsel.runtime.parameters import whole
from featsel.runtime.threads import Job
from featsel.runtime.types import Array, Table


def add_probes(
    X: Table, n_probes: int | None = None, *, random_state: Any = None
) -> tuple[Table, Array]:
    """Appends copies of the columns, each with its rows shuffled, as the NIPS 2003 challenge did.

    Parameters
    ----------
    X : array, sparse matrix or frame
    n_probes : int, optional
        By default one for each column.
    random_state : int, optional

    Returns
    -------
    X
        In the same container. A frame's probes are named `probe_0`, `probe_1` and so on.
    probes : array
        The mask of the probes, as `featsel.metrics.probe_fraction` takes it.

    Examples
    --------
    >>> from featsel.datasets import add_probes
    >>> X, probes = add_probes([[1, 0], [2, 0], [3, 5]], 1)
    >>> X.shape, probes
    ((3, 3), array([False, False,  True]))
    """
    X, rng = as_container(X), check_random_state(random_state)
    rows, columns = X.shape
    count = columns if n_probes is None else n_probes
    if not (whole(0).accepts(count) and rows and columns):
        raise ValueError(f"cannot add {n_probes!r} probes to X of the shape {X.shape}")
    sources = np.resize(rng.permutation(columns), count)
    if isinstance(X, np.ndarray):
        probes = np.random.default_rng(rng.randint(2**31 - 1)).permuted(X[:, sources], axis=0)
        both = np.hstack([X, probes])
    elif sparse.issparse(X):
        own = canonical(X, Job()).tocsc().astype(X.dtype)
        probes = own[:, sources]
        # An affine map of its own between two shared shuffles takes no time for a column's zeros.
        units = np.flatnonzero(np.gcd(np.arange(rows), rows) == 1)
        factors, turns = (
            rng.choice(options, count).repeat(np.diff(probes.indptr)) for options in (units, rows)
        )
        places = rng.permutation(rows)[
            (factors * rng.permutation(rows)[probes.indices] + turns) % rows
        ]
        probes = type(probes)((probes.data, places, probes.indptr), shape=probes.shape)
        both = sparse.hstack([own, probes.sorted_indices()], X.format)
    else:
        both = _beside_frame(nw.from_native(X, eager_only=True), sources, rng)
    return both, np.arange(columns + count) >= columns


def _beside_frame(frame: Any, sources: Array, rng: np.random.RandomState) -> Table:
    plain, width = nw.maybe_reset_index(frame), len(frame.columns)
    # scikit-learn refuses names of mixed types.
    is_named = all(isinstance(name, str) for name in frame.columns)
    probes = [
        nw.maybe_reset_index(plain[:, int(source)][rng.permutation(len(frame))]).alias(
            f"probe_{at}" if is_named else width + at
        )
        for at, source in enumerate(sources)
    ]
    if taken := {probe.name for probe in probes} & set(frame.columns):
        raise ValueError(f"X has a column {min(taken)!r} already")
    both = nw.concat([plain, *(probe.to_frame() for probe in probes)], how="horizontal").to_native()
    if (index := nw.maybe_get_index(frame)) is not None:
        both.index = index
    return both
