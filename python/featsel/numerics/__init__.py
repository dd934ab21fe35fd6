"""Moments, scaling, kernels, binning and tail probabilities."""
