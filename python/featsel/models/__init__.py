"""The classifiers of the papers."""

from featsel.models.bias import Bias
from featsel.models.naive_bayes import NaiveBayes
from featsel.models.svc import KernelSVC

__all__ = ["Bias", "KernelSVC", "NaiveBayes"]
