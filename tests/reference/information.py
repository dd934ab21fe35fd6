"""Columns hold whole numbers. Everything is in bits."""

from collections import Counter
from functools import cache

import numpy as np


def H(*columns):
    shares = np.array(list(Counter(zip(*columns, strict=True)).values())) / len(columns[0])
    return -np.sum(shares * np.log2(shares))


def mi(a, b):
    return H(a) + H(b) - H(a, b)


def cmi(a, b, given):
    return H(a, given) + H(b, given) - H(a, b, given) - H(given)


def joint(f, s, y):
    return H(f, s) + H(y) - H(f, s, y)


CRITERIA = {
    "MIFS": lambda f, S, y: mi(f, y) - 0.5 * sum(mi(f, s) for s in S),
    "MIFSU": lambda f, S, y: mi(f, y) - sum(mi(s, y) / H(s) * mi(f, s) for s in S),
    "MRMR": lambda f, S, y: mi(f, y) - np.mean([mi(f, s) for s in S]),
    "JMI": lambda f, S, y: sum(joint(f, s, y) for s in S),
    "JMIM": lambda f, S, y: min(joint(f, s, y) for s in S),
    "CMIM": lambda f, S, y: min(mi(f, y), *(cmi(f, y, s) for s in S)),
    "CIFE": lambda f, S, y: mi(f, y) - sum(mi(f, s) - cmi(f, s, y) for s in S),
    "ICAP": lambda f, S, y: mi(f, y) - sum(max(0, mi(f, s) - cmi(f, s, y)) for s in S),
    "DISR": lambda f, S, y: sum(joint(f, s, y) / H(f, s, y) for s in S),
}


def greedy(name, X, y, k, keep=()):
    picks, gains = [], []
    for step in range(k):
        S = [X[:, s] for s in picks]
        left = [keep[step]] if step < len(keep) else sorted(set(range(X.shape[1])) - set(picks))
        scores = [CRITERIA[name](X[:, f], S, y) if S else mi(X[:, f], y) for f in left]
        picks.append(left[np.argmax(scores >= np.max(scores) - 1e-12)])
        gains.append(max(scores))
    return picks, gains


def su(a, b):
    return round(2 * mi(a, b) / (H(a) + H(b)), 12)


def by_su(X, y):
    return sorted(range(X.shape[1]), key=lambda f: -su(X[:, f], y))


def fcbf(X, y):
    picks = []
    for f in by_su(X, y):
        if su(X[:, f], y) > max([0, *(su(X[:, f], X[:, s]) for s in picks)]):
            picks.append(f)
    return picks


def best_first(merit, candidates, start):
    best, queue, stale = start, [start], 0
    while queue and stale < 5:
        parent, stale = queue.pop(0), stale + 1
        for subset in ([*parent, f] for f in candidates if f not in parent):
            if merit(subset) > merit(best) + 1e-5:
                best, stale = subset, 0
            queue = sorted([*queue, subset], key=lambda subset: -round(merit(subset), 11))[:5]
    return best


def cfs(X, y, keep=(), as_weka=False):
    """Weka takes two exactly independent columns for copies."""
    with_class = np.array([su(x, y) for x in X.T])

    @cache
    def among(member):
        row = np.array([su(x, X[:, member]) for x in X.T])
        return np.where(as_weka & (row < 1e-6), 1, row)

    @cache
    def merit(*S):
        S = list(S)
        return with_class[S].sum() / np.sqrt(
            sum(1 + 2 * among(g)[S[i + 1 :]].sum() for i, g in enumerate(S[:-1])) + 1
        )

    picks = best_first(lambda S: merit(*S), np.flatnonzero(with_class), list(keep))
    for f in by_su(X, y):
        if (
            f not in picks
            and with_class[f] > 0
            and all(among(g)[f] <= with_class[f] for g in picks)
        ):
            picks = [*picks, f]
    return picks


def consistency_of(X, y, subset):
    majorities = {}
    for (row, _), count in Counter(zip(map(bytes, X[:, subset].copy()), y, strict=True)).items():
        majorities[row] = max(majorities.get(row, 0), count)
    return sum(majorities.values()) / len(y)


def balanced_consistency(X, y, subset):
    """The chance that a row has the class of a row drawn from its equals, with balanced classes."""
    weights = 1 / np.maximum(np.bincount(y)[y], 10)
    equal = (X[:, None, subset] == X[None, :, subset]).all(axis=2)
    return np.average((equal & (y[:, None] == y)) @ weights / (equal @ weights), weights=weights)


def consistency(X, y, keep=()):
    return best_first(lambda S: consistency_of(X, y, S), range(X.shape[1]), list(keep))


def interact(X, y):
    picks = by_su(X, y)
    for f in picks[::-1]:
        others = [g for g in picks if g != f]
        if consistency_of(X, y, picks) - consistency_of(X, y, others) <= 1e-4:
            picks = others
    return picks


def mdl_cuts(x, y):
    values = np.unique(x)
    cuts = (values[:-1] + values[1:]) / 2
    if not len(cuts):
        return []
    left = [np.mean(x <= c) * H(y[x <= c]) + np.mean(x > c) * H(y[x > c]) for c in cuts]
    cut = cuts[np.argmax(left <= np.min(left) + 1e-13)]
    low = x <= cut
    (k0, h0), (k1, h1), (k2, h2) = ((len(set(part)), H(part)) for part in (y, y[low], y[~low]))
    cost = np.log2(len(cuts)) + np.log2(3.0**k0 - 2) - k0 * h0 + k1 * h1 + k2 * h2
    if h0 - min(left) <= max(cost / len(y), 1e-13):
        return []
    return [*mdl_cuts(x[low], y[low]), cut, *mdl_cuts(x[~low], y[~low])]
