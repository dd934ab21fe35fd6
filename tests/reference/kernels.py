import numpy as np
from scipy import linalg, optimize
from scipy.spatial.distance import cdist


def standardized(X):
    return (X - X.mean(axis=0)) / X.std(axis=0)


def kernel(name, A, B=None):
    """Degree 2, and gamma 0.1."""
    B = A if B is None else B
    if name == "rbf":
        return np.exp(-0.1 * cdist(A, B, "sqeuclidean"))
    return A @ B.T if name == "linear" else (A @ B.T + 1) ** 2


def lssvm(K, signs, C):
    """The duals and the intercept."""
    n = len(signs)
    system = np.block([[K + np.eye(n) / C, np.ones((n, 1))], [np.ones(n), 0]])
    solution = np.linalg.solve(system, np.r_[signs, 0])
    return solution[:-1], solution[-1]


def evidence(K, signs):
    """The best C, and the log evidence there."""
    n = len(signs)
    basis = linalg.null_space(np.ones((1, n)))
    A, t = basis.T @ K @ basis, basis.T @ signs

    def cost(log):
        H = A + np.eye(n - 1) * np.exp(log)
        return np.linalg.slogdet(H)[1] + (n - 1) * np.log(t @ np.linalg.solve(H, t))

    grid = np.log(np.trace(A) / n * np.geomspace(1e-6, 1e6, 49))
    best = min(grid, key=cost)
    log = optimize.minimize_scalar(
        cost, bounds=(max(best - 0.6, grid[0]), min(best + 0.6, grid[-1]))
    ).x
    d = 1 + np.trace(np.linalg.solve(A + np.eye(n - 1) * np.exp(log), A))
    return np.exp(-log), -(cost(log) + np.log(max(d - 1, 1) * max(n - d, 1))) / 2


def eliminate(Z, name, train):
    """One column a round, by a cold fit and the fall in its cost. The last survivor is first."""
    left, order = list(range(Z.shape[1])), []
    while left:
        K = kernel(name, Z[:, left])
        duals = train(K)
        falls = [
            duals @ (K - kernel(name, np.delete(Z[:, left], j, 1))) @ duals
            for j in range(len(left))
        ]
        order.insert(0, left.pop(np.argmin(falls)))
    return order
