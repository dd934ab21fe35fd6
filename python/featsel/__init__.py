"""Feature selection for wide and sparse data, behind one scikit-learn contract."""

from featsel import datasets, metrics, models, preprocessing
from featsel._featsel import __version__
from featsel.base.report import Report
from featsel.compose import Chain, Ensemble, chain, ensemble
from featsel.selectors.information import (
    CIFE,
    CMIM,
    DISR,
    ICAP,
    JMI,
    JMIM,
    MIFS,
    MIFSU,
    MIM,
    MRMR,
    InfoGain,
)
from featsel.selectors.neighbours import Relief
from featsel.selectors.subsets import CFS, FCBF, INTERACT, Consistency
from featsel.selectors.univariate import S2N, TP, FisherScore, FScore, Gini, TraceRatio
from featsel.selectors.univariate_tests import Chi2, FTest, Pearson, TTest

__all__ = [
    "CFS",
    "CIFE",
    "CMIM",
    "DISR",
    "FCBF",
    "ICAP",
    "INTERACT",
    "JMI",
    "JMIM",
    "MIFS",
    "MIFSU",
    "MIM",
    "MRMR",
    "S2N",
    "TP",
    "Chain",
    "Chi2",
    "Consistency",
    "Ensemble",
    "FScore",
    "FTest",
    "FisherScore",
    "Gini",
    "InfoGain",
    "Pearson",
    "Relief",
    "Report",
    "TTest",
    "TraceRatio",
    "__version__",
    "chain",
    "datasets",
    "ensemble",
    "metrics",
    "models",
    "preprocessing",
]
