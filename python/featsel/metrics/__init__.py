"""Measures of predictions and selections, most of them the challenge's (Guyon et al., 2004)."""

from featsel.metrics.predictions import auc, ber, ber_error, z_ber
from featsel.metrics.selections import (
    fraction_selected,
    probe_fdr,
    probe_fraction,
    stability,
    success_index,
)

__all__ = [
    "auc",
    "ber",
    "ber_error",
    "fraction_selected",
    "probe_fdr",
    "probe_fraction",
    "stability",
    "success_index",
    "z_ber",
]
