"""The data sets of the papers: read, downloaded or generated."""

from featsel.datasets.fetch import fetch_asu, fetch_nips2003
from featsel.datasets.files import load
from featsel.datasets.probes import add_probes
from featsel.datasets.readers.nips2003 import load_nips2003
from featsel.datasets.readers.source import Dataset
from featsel.datasets.submission import write_submission
from featsel.datasets.synthetic import (
    make_corral,
    make_led,
    make_madelon,
    make_monk3,
    make_noisy_xor,
    make_parity,
    make_sd,
    make_xor,
)

__all__ = [
    "Dataset",
    "add_probes",
    "fetch_asu",
    "fetch_nips2003",
    "load",
    "load_nips2003",
    "make_corral",
    "make_led",
    "make_madelon",
    "make_monk3",
    "make_noisy_xor",
    "make_parity",
    "make_sd",
    "make_xor",
    "write_submission",
]
