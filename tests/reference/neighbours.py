import numpy as np


def relief(X, y, k, scale):
    spans = np.ptp(X, axis=0)
    Z = X / np.where(spans > 0, spans, 1) if scale else X
    ratios = []
    for label in np.unique(y):
        inside, sums = y == label, np.zeros((2, X.shape[1]))
        for row in range(len(X)):
            order = np.argsort(((Z - Z[row]) ** 2).sum(axis=1).round(9), kind="stable")
            order = order[order != row]
            for miss in (0, 1):
                nearest = order[(inside[order] != inside[row]) == miss][:k]
                sums[miss] += abs(X[nearest] - X[row]).mean(axis=0)
        ratios.append(sums[1] / sums[0])
    return np.max(ratios, axis=0)
