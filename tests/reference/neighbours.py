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


def differences(X, nominal):
    """Rows x rows x columns, as Weka defines them. A column of one value differs nowhere."""
    out = np.zeros((len(X), *X.shape))
    for column, x in enumerate(X.T):
        seen = np.unique(x[~np.isnan(x)])
        if len(seen) < 2:
            continue
        u = (x - seen[0]) / (seen[-1] - seen[0])
        a, b = np.meshgrid(u, u)
        if column in nominal:
            out[:, :, column] = np.where(np.isnan(a + b), 1 - 1 / len(seen), a != b)
        else:
            known = np.fmax(a, b)
            one_gap = np.nan_to_num(np.maximum(known, 1 - known), nan=1)
            out[:, :, column] = np.where(np.isnan(a + b), one_gap, abs(a - b))
    return out


def mean_of(rows):
    return rows.sum(axis=0) / max(len(rows), 1)


def by_distance(deltas, row):
    order = np.argsort(deltas[row].sum(axis=1).round(9), kind="stable")
    return order[order != row]


def relieff(deltas, y, k, scored):
    terms = []
    for row in scored:
        order = by_distance(deltas, row)
        for label in np.unique(y):
            weight = -1 if label == y[row] else np.mean(y == label) / np.mean(y != y[row])
            terms.append(weight * mean_of(deltas[row, order[y[order] == label][:k]]))
    return np.sum(terms, axis=0) / len(scored)


def rrelieff(deltas, y, k, scored):
    A = B = C = 0
    for row in scored:
        nearest = by_distance(deltas, row)[:k]
        step = abs(y[nearest] - y[row])[:, None] / np.ptp(y)
        A += step.mean()
        B += mean_of(deltas[row, nearest])
        C += mean_of(step * deltas[row, nearest])
    return C / A - (B - C) / (len(scored) - A)


def surf(deltas, hits, multi, star, scored):
    others, distances = ~np.eye(len(deltas), dtype=bool), deltas.sum(axis=2)
    terms = []
    for row in scored:
        own = distances[row, others[row]]
        centre = own.mean() if multi else distances[scored][others[scored]].mean()
        margin = multi * own.std() / 2 + 1e-9
        near, far = distances[row] < centre - margin, distances[row] > centre + margin
        sides = [(near, deltas[row]), (far, 1 - deltas[row] if multi else -deltas[row])]
        for chosen, values in sides[: 1 + star]:
            misses, same = (chosen & others[row] & side for side in (~hits[row], hits[row]))
            terms.append(mean_of(values[misses]) - mean_of(values[same]))
    return np.sum(terms, axis=0) / len(scored) * deltas.any(axis=(0, 1))
