"""Pictures, with matplotlib. Each function takes an Axes as `ax`, or makes one, and returns it."""

from featsel.plot.ranks import critical_difference, dominance
from featsel.plot.selections import curve, roc, scores, stability

__all__ = ["critical_difference", "curve", "dominance", "roc", "scores", "stability"]
