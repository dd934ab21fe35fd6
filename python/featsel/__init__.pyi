# The public names. Some editors see one only in the form `X as X`.

from . import datasets as datasets
from . import metrics as metrics
from . import models as models
from . import plot as plot
from . import preprocessing as preprocessing
from . import study as study
from ._featsel import __version__ as __version__
from .base.report import Report as Report
from .choose.autochain.estimator import AutoChain as AutoChain
from .choose.probe import Probe as Probe
from .choose.select_cv import SelectCV as SelectCV
from .choose.stability import Stability as Stability
from .compose import Chain as Chain
from .compose import Ensemble as Ensemble
from .compose import chain as chain
from .compose import ensemble as ensemble
from .selectors.elimination import LSSVMRFE as LSSVMRFE
from .selectors.elimination import SVMRFE as SVMRFE
from .selectors.evidence import EvidenceSearch as EvidenceSearch
from .selectors.forest import ForestImportance as ForestImportance
from .selectors.gram_schmidt import GramSchmidt as GramSchmidt
from .selectors.information import CIFE as CIFE
from .selectors.information import CMIM as CMIM
from .selectors.information import DISR as DISR
from .selectors.information import ICAP as ICAP
from .selectors.information import JMI as JMI
from .selectors.information import JMIM as JMIM
from .selectors.information import MIFS as MIFS
from .selectors.information import MIFSU as MIFSU
from .selectors.information import MIM as MIM
from .selectors.information import MRMR as MRMR
from .selectors.information import InfoGain as InfoGain
from .selectors.neighbours.radius import SURF as SURF
from .selectors.neighbours.radius import MultiSURF as MultiSURF
from .selectors.neighbours.ratio import Relief as Relief
from .selectors.neighbours.relief import ReliefF as ReliefF
from .selectors.neighbours.turf import TuRF as TuRF
from .selectors.radius_margin import RadiusMargin as RadiusMargin
from .selectors.row_sparse import L21 as L21
from .selectors.row_sparse import RFS as RFS
from .selectors.stepwise import StepwiseLogistic as StepwiseLogistic
from .selectors.subsets import CFS as CFS
from .selectors.subsets import FCBF as FCBF
from .selectors.subsets import INTERACT as INTERACT
from .selectors.subsets import Consistency as Consistency
from .selectors.univariate import S2N as S2N
from .selectors.univariate import TP as TP
from .selectors.univariate import FisherScore as FisherScore
from .selectors.univariate import FScore as FScore
from .selectors.univariate import Gini as Gini
from .selectors.univariate import TraceRatio as TraceRatio
from .selectors.univariate_tests import Chi2 as Chi2
from .selectors.univariate_tests import FTest as FTest
from .selectors.univariate_tests import Pearson as Pearson
from .selectors.univariate_tests import TTest as TTest
from .selectors.watermelon import Watermelon as Watermelon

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
