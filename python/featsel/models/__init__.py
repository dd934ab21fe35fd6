"""The classifiers of the papers."""

from featsel.models.bias import Bias
from featsel.models.kernel_ridge import KernelRidgeClassifier
from featsel.models.lssvm import LSSVM
from featsel.models.mlp import BayesianMLP
from featsel.models.naive_bayes import NaiveBayes
from featsel.models.radius_margin import RadiusMarginSVC
from featsel.models.subsample import Subsample
from featsel.models.svc import KernelSVC

__all__ = [
    "LSSVM",
    "BayesianMLP",
    "Bias",
    "KernelRidgeClassifier",
    "KernelSVC",
    "NaiveBayes",
    "RadiusMarginSVC",
    "Subsample",
]
