"""Measures of a choice of columns. A `support` is a mask, or anything with `get_support`."""

from typing import Any

import numpy as np

from featsel.problem.columns import column_mask
from featsel.runtime.types import Array


def fraction_selected(support: Any) -> float:
    """The share of the columns that are selected.

    Examples
    --------
    >>> from featsel.metrics import fraction_selected
    >>> fraction_selected([True, False, False, False])
    0.25
    """
    return float(_mask(support).mean())


def probe_fraction(support: Any, probes: Any) -> float:
    """The share of the selected columns that are `probes`, given as a mask or as indices."""
    mask = _mask(support)
    return float(np.sum(_named(probes, "probes", len(mask)) & mask) / max(mask.sum(), 1))


def probe_fdr(support: Any, probes: Any) -> float:
    """An estimate of the false discovery rate: `probe_fraction` over that of all columns.

    It can exceed 1.

    Examples
    --------
    >>> from featsel.metrics import probe_fdr
    >>> probe_fdr([1, 1, 1, 1, 0, 0, 0, 0], probes=[3, 4, 5, 6])
    0.5
    """
    if not (overall := probe_fraction(np.ones_like(_mask(support)), probes)):
        raise ValueError("probes names no column")
    return probe_fraction(support, probes) / overall


def success_index(support: Any, relevant: Any) -> float:
    """The index of success (Bolón-Canedo et al., 2013): 100 for just the relevant columns.

    It is the percentage of the relevant columns that are selected, less a smaller penalty for
    the others. `relevant` holds indices, a mask, or lists of indices. Of such a list one column is
    wanted, and any further one counts as irrelevant.

    Examples
    --------
    >>> from featsel.metrics import success_index
    >>> round(success_index([1, 1, 1, 1, 0, 1] + [0] * 93, relevant=range(4)), 2)
    99.96
    """
    mask, groups = _mask(support), list(relevant)
    if not any(map(np.ndim, groups)):
        groups = np.flatnonzero(_named(groups, "relevant", len(mask))).tolist()
    if not groups:
        raise ValueError("relevant names no column")
    hits = sum(mask[column_mask(group, "relevant", len(mask), None)].any() for group in groups)
    others = max(len(mask) - len(groups), 1)
    penalty = min(0.5, len(groups) / others) * (mask.sum() - hits) / others
    return float(100 * (hits / len(groups) - penalty))


def stability(supports: Any) -> float:
    """How well several selections agree (Nogueira et al., 2018): 1 if fully, about 0 by chance.

    `supports` has a row for each selection, which is a mask over the columns.

    Examples
    --------
    >>> from featsel.metrics import stability
    >>> stability([[1, 1, 0, 0], [1, 0, 1, 0]])
    0.0
    """
    supports = [own.get_support() if hasattr(own, "get_support") else own for own in supports]
    masks = np.asarray(supports if len(set(map(np.shape, supports))) == 1 else [])
    if masks.ndim != 2 or len(masks) < 2 or not masks.size or not np.isin(masks, [0, 1]).all():
        raise ValueError("supports must be two or more masks of one length, as get_support() gives")
    return stability_of(masks.mean(axis=0), len(masks))


def stability_of(frequencies: Array, selections: int) -> float:
    """Selections that all take nothing, or everything, agree fully."""
    variance = np.mean(frequencies * (1 - frequencies)) * selections / (selections - 1)
    return float(1 - variance / (frequencies.mean() * (1 - frequencies.mean()) or 1))


def _named(columns: Any, parameter: str, count: int) -> Array:
    """Indices, or a mask. One of zeros and ones for every column cannot be indices."""
    is_mask = count > 2 and np.shape(columns) == (count,) and np.isin(columns, [0, 1]).all()
    return _mask(columns) if is_mask else column_mask(columns, parameter, count, None)


def _mask(support: Any) -> Array:
    mask = np.asarray(support.get_support() if hasattr(support, "get_support") else support)
    if mask.ndim != 1 or not mask.size or not np.isin(mask, [0, 1]).all():
        raise ValueError("support must be a mask over the columns, as get_support() gives")
    return mask.astype(bool)
