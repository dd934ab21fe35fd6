from itertools import combinations

import numpy as np
from scipy.stats import spearmanr
from sklearn.metrics import normalized_mutual_info_score


def density(x, group, discrete):
    if discrete:
        return np.mean(x[group] == np.unique(x)[:, None], axis=1)
    own, grid = x[group], x.mean() + np.linspace(-1, 1, 1000) * np.ptp(x)
    spread = min(own.std(), np.ptp(np.quantile(own, [0.25, 0.75])) / 1.34)
    width = max(0.3, 1.06 * spread * len(own) ** -0.2)
    heights = np.exp(-(((grid[:, None] - own) / width) ** 2) / 2).sum(axis=1)
    return heights / heights.sum()


def error(x, a, b, discrete, trust=None):
    p, q = density(x, a, discrete), density(x, b, discrete)
    higher = p > q * (1 + 1e-11)
    if trust is not None:
        return 0.5 - trust * abs(p - q).sum() / 4
    return (b.sum() * q[higher].sum() + a.sum() * p[~higher].sum()) / (a | b).sum()


def binned(x):
    n, least = len(x), max(10, np.log2(len(x)) + 1)
    width = 2 * np.ptp(np.quantile(x, [0.25, 0.75], method="midpoint")) / np.cbrt(n)
    edges = np.ceil(min(n, max(least, np.ptp(x) / width if width else 0)) - 1e-9)
    return np.digitize(x + 1e-10, np.linspace(x.min(), x.max(), int(edges)))


def watermelon(
    X, y, k, discrete, multi_class, rule, correlation_threshold, nmi_threshold, textbook=False
):
    """The picks, and their errors at the end."""
    X, classes = (X - X.mean(axis=0)) / X.std(axis=0), [y == label for label in np.unique(y)]
    pairs = [sorted(pair, key=sum, reverse=True) for pair in combinations(classes, 2)]
    tasks = pairs if multi_class == "ovo" else [(own, ~own) for own in classes]
    noise = np.sqrt([1 / a.sum() + 1 / b.sum() for a, b in tasks])
    trusted = list(
        zip(tasks, [None] * len(tasks) if textbook else noise.min() / noise, strict=True)
    )
    errors = np.array([[error(x, *task, discrete, trust) for task, trust in trusted] for x in X.T])
    codes = [np.unique(x, return_inverse=True)[1] if discrete else binned(x) for x in X.T]
    correlations = abs(spearmanr(X).statistic)

    def activation(value, threshold):
        return np.clip((value - threshold) / (1 - threshold), 0, 1)

    def meet(f):
        r = 0.95 ** (len(picks) - 1) * activation(
            correlations[f, picks].max(), correlation_threshold
        )
        v, updated = errors[f], []
        for s, c in zip(picks, stored, strict=True):
            a = activation(normalized_mutual_info_score(codes[f], codes[s]), nmi_threshold)
            updated.append(c - (1 - r) * a * (c - v).clip(0))
            v = v - a * (v - c).clip(0)
            v = v + r * (1 - v)
        return np.array([*updated, v])

    picks = [errors.sum(axis=1).round(12).argmin()]
    stored = errors[picks]
    while len(picks) < k:
        left = [f for f in range(X.shape[1]) if f not in picks]
        outcomes = np.array([meet(f) for f in left])
        changes = (outcomes.mean(axis=1) - stored.mean(axis=0)).clip(max=0).sum(axis=1).round(12)
        totals = changes if rule == "balance" and changes.any() else outcomes.sum(axis=(1, 2))
        best = totals.round(12).argmin()
        picks, stored = [*picks, left[best]], outcomes[best]
    return picks, stored
