from . import datasets, metrics, models, plot, preprocessing, study
from ._featsel import __version__
from .base.report import Report
from .choose.autochain.estimator import AutoChain
from .choose.probe import Probe
from .choose.select_cv import SelectCV
from .choose.stability import Stability
from .compose import Chain, Ensemble, chain, ensemble
from .selectors.elimination import LSSVMRFE, SVMRFE
from .selectors.evidence import EvidenceSearch
from .selectors.forest import ForestImportance
from .selectors.gram_schmidt import GramSchmidt
from .selectors.information import (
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
from .selectors.neighbours.relief import SURF, MultiSURF, Relief, ReliefF, TuRF
from .selectors.radius_margin import RadiusMargin
from .selectors.row_sparse import L21, RFS
from .selectors.stepwise import StepwiseLogistic
from .selectors.subsets import CFS, FCBF, INTERACT, Consistency
from .selectors.univariate import S2N, TP, FisherScore, FScore, Gini, TraceRatio
from .selectors.univariate_tests import Chi2, FTest, Pearson, TTest
from .selectors.watermelon import Watermelon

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
