"""Each takes one column without gaps, and its classes."""

import numpy as np
from scipy import stats


def best_against_rest(score):
    return lambda x, y: max(score(x[y == c], x[y != c]) for c in np.unique(y))


@best_against_rest
def s2n(a, b):
    return abs(a.mean() - b.mean()) / ((a.std() + b.std()) / 2)


@best_against_rest
def f_score(a, b):
    mean = np.r_[a, b].mean()
    return ((a.mean() - mean) ** 2 + (b.mean() - mean) ** 2) / (a.var(ddof=1) + b.var(ddof=1))


@best_against_rest
def student(a, b):
    return abs(stats.ttest_ind(a, b).statistic)


@best_against_rest
def welch(a, b):
    return abs(stats.ttest_ind(a, b, equal_var=False).statistic)


def pearson(x, y):
    return max(abs(np.corrcoef(x, y == c)[0, 1]) for c in np.unique(y))


def anova(x, y):
    return stats.f_oneway(*(x[y == c] for c in np.unique(y))).statistic


def scatter(x, y):
    means = np.array([x[y == c].mean() for c in y])
    return np.sum((means - x.mean()) ** 2), np.sum((x - means) ** 2)


def fisher(x, y):
    return np.divide(*scatter(x, y))


def chi2(x, y):
    observed = np.array([x[y == c].sum() for c in np.unique(y)])
    expected = np.array([x.sum() * np.mean(y == c) for c in np.unique(y)])
    return np.sum((observed - expected) ** 2 / expected)


def impurity(y):
    return 1 - np.sum((np.unique(y, return_counts=True)[1] / len(y)) ** 2)


def gini(x, y):
    sides = [(y[x <= cut], y[x > cut]) for cut in np.unique(x)[:-1]]
    return impurity(y) - min(len(a) * impurity(a) + len(b) * impurity(b) for a, b in sides) / len(y)
