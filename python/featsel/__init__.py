"""Feature selection for wide and sparse data, behind one scikit-learn contract."""

from featsel import datasets, metrics, models, plot, preprocessing, study
from featsel._featsel import __version__
from featsel.base.report import Report
from featsel.choose.auto import AutoChain
from featsel.choose.probe import Probe
from featsel.choose.select_cv import SelectCV
from featsel.choose.stability import Stability
from featsel.compose import Chain, Ensemble, chain, ensemble
from featsel.selectors.elimination import LSSVMRFE, SVMRFE
from featsel.selectors.evidence import EvidenceSearch, RadiusMargin
from featsel.selectors.forest import ForestImportance
from featsel.selectors.gram_schmidt import GramSchmidt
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
from featsel.selectors.neighbours import SURF, MultiSURF, Relief, ReliefF, TuRF
from featsel.selectors.row_sparse import L21, RFS
from featsel.selectors.stepwise import StepwiseLogistic
from featsel.selectors.subsets import CFS, FCBF, INTERACT, Consistency
from featsel.selectors.univariate import S2N, TP, FisherScore, FScore, Gini, TraceRatio
from featsel.selectors.univariate_tests import Chi2, FTest, Pearson, TTest
from featsel.selectors.watermelon import Watermelon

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
    "L21",
    "LSSVMRFE",
    "MIFS",
    "MIFSU",
    "MIM",
    "MRMR",
    "RFS",
    "S2N",
    "SURF",
    "SVMRFE",
    "TP",
    "AutoChain",
    "Chain",
    "Chi2",
    "Consistency",
    "Ensemble",
    "EvidenceSearch",
    "FScore",
    "FTest",
    "FisherScore",
    "ForestImportance",
    "Gini",
    "GramSchmidt",
    "InfoGain",
    "MultiSURF",
    "Pearson",
    "Probe",
    "RadiusMargin",
    "Relief",
    "ReliefF",
    "Report",
    "SelectCV",
    "Stability",
    "StepwiseLogistic",
    "TTest",
    "TraceRatio",
    "TuRF",
    "Watermelon",
    "__version__",
    "chain",
    "datasets",
    "ensemble",
    "metrics",
    "models",
    "plot",
    "preprocessing",
    "study",
]
