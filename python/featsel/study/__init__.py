"""Comparing selectors over classifiers and data sets."""

from featsel.study.comparison import Results, compare
from featsel.study.ranks import Friedman, critical_difference, friedman

__all__ = ["Friedman", "Results", "compare", "critical_difference", "friedman"]
