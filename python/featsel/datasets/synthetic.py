"""Data whose relevant columns are known. Bolón-Canedo et al. (2013) review most of these.

Each generator returns `X`, `y` and the indices of the relevant columns, and takes a seed.
"""

from itertools import product
from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from featsel.runtime.parameters import Rule, real, require, whole
from featsel.runtime.types import Array

Problem = tuple[Array, Array, Array]

# Top, upper left, upper right, middle, lower left, lower right, bottom.
DIGITS = "1110111 0010010 1011101 1011011 0111010 1101011 1101111 1010010 1111111 1111011"


def _bits(rows: int, columns: int, least: int, rng: np.random.RandomState) -> Array:
    require(whole(1), n_samples=rows)
    require(whole(least), n_features=columns)
    return rng.randint(2, size=(rows, columns))


def make_corral(n_features: int = 99, *, random_state: Any = None) -> Problem:
    """CorrAL (John et al., 1994): y = (x0 and x1) or (x2 and x3), on 32 rows.

    Columns 0 to 4 run through all their patterns. Column 5 is a decoy that equals y on 24 rows.
    The rest are random bits.

    Examples
    --------
    >>> from featsel.datasets import make_corral
    >>> X, y, relevant = make_corral()
    >>> X.shape, int(y.sum()), relevant
    ((32, 99), 14, array([0, 1, 2, 3]))
    """
    rng = check_random_state(random_state)
    X = _bits(32, n_features, 6, rng)
    X[:, :5] = list(product([0, 1], repeat=5))
    y = X[:, 0] & X[:, 1] | X[:, 2] & X[:, 3]
    X[:, 5] = y ^ (rng.permutation(32) < 8)
    return X, y, np.arange(4)


def make_xor(n_samples: int = 50, n_features: int = 99, *, random_state: Any = None) -> Problem:
    """XOR-100 (Kim et al., 2010): random bits, with y the exclusive or of the first two."""
    X = _bits(n_samples, n_features, 2, check_random_state(random_state))
    return X, X[:, 0] ^ X[:, 1], np.arange(2)


def make_parity(n_samples: int = 64, n_features: int = 12, *, random_state: Any = None) -> Problem:
    """Parity3+3: y is the parity of columns 0 to 2. Their copies, 3 to 5, are not listed."""
    X = _bits(n_samples, n_features, 6, check_random_state(random_state))
    X[:, 3:6] = X[:, :3]
    return X, X[:, :3].sum(axis=1) % 2, np.arange(3)


def make_led(
    n_samples: int = 50, n_features: int = 24, *, noise: float = 0.1, random_state: Any = None
) -> Problem:
    """Led (Breiman et al., 1984): a digit's seven segments, each flipped with the chance `noise`.

    The other columns are random bits. `n_features=99` gives Led-100.
    """
    require(real(0, 1), noise=noise)
    rng = check_random_state(random_state)
    X, y = _bits(n_samples, n_features, 7, rng), rng.permutation(n_samples) % 10
    segments = np.array([list(map(int, digit)) for digit in DIGITS.split()])
    X[:, :7] = segments[y] ^ (rng.random_sample((n_samples, 7)) < noise)
    return X, y, np.arange(7)


def make_monk3(n_samples: int = 122, *, noise: float = 0.05, random_state: Any = None) -> Problem:
    """Monk3 (Thrun et al., 1991): y = (x4 is 3 and x3 is 1) or (x4 is not 4 and x1 is not 3).

    The rows are distinct ones of the 432 patterns of six nominal columns, whose levels count
    from 1. The share `noise` of the labels is flipped.
    """
    require(real(0, 1), noise=noise)
    require(Rule("an int from 1 to 432", lambda count: count in range(1, 433)), n_samples=n_samples)
    rng = check_random_state(random_state)
    X = 1 + rng.permutation(np.array(list(np.ndindex(3, 3, 2, 3, 4, 2))))[:n_samples]
    y = (X[:, 4] == 3) & (X[:, 3] == 1) | (X[:, 4] != 4) & (X[:, 1] != 3)
    return X, 1 * (y ^ (rng.permutation(n_samples) < round(noise * n_samples))), np.array([1, 3, 4])


def make_sd(number: int = 1, n_samples: int = 75, *, random_state: Any = None) -> Problem:
    """SD1, SD2 or SD3 (Zhu et al., 2010): three classes, and 4,000 columns of noise.

    2, 4 or 6 groups of ten correlated columns come first. One column of each group is enough;
    `relevant.reshape(-1, 10)` gives the groups. The published class means could not be
    recovered, so ours are a stand-in.
    """
    require(Rule("1, 2 or 3", lambda value: value in (1, 2, 3)), number=number)
    require(whole(3), n_samples=n_samples)
    rng, y, partial = check_random_state(random_state), np.arange(n_samples) % 3, 2.5 * np.eye(3)
    groups = [[[0, 3.75, 1], [0, 1, 3.75]], [[-1.8, 0, 1.8], *partial], [*partial, *partial]]
    means = np.array(groups[number - 1]).T[y]
    shared = (means + np.sqrt(0.9) * rng.standard_normal(means.shape)).repeat(10, axis=1)
    genes = shared + np.sqrt(0.1) * rng.standard_normal(shared.shape)
    noise = rng.standard_normal((n_samples, 2000)), rng.uniform(-1, 1, (n_samples, 2000))
    return np.hstack([genes, *noise]), y, np.arange(genes.shape[1])


def make_madelon(
    n_samples: int = 2400, n_features: int = 500, *, random_state: Any = None
) -> Problem:
    """Madelon's recipe (Guyon, 2003): 32 clusters on the corners of a cube, 16 to each class.

    The 20 relevant columns are the cube's five axes, which are listed first, and 15 combinations
    of them. 1% of the labels are drawn anew. Columns are shuffled, shifted, scaled and rounded.
    """
    from sklearn.datasets import make_classification

    require(whole(2), n_samples=n_samples)
    require(whole(20), n_features=n_features)
    rng = check_random_state(random_state)
    X, y = make_classification(
        n_samples,
        n_features,
        n_informative=5,
        n_redundant=15,
        n_clusters_per_class=16,
        class_sep=2,
        shuffle=False,
        random_state=rng,
    )
    X = np.rint(X * rng.uniform(5, 40, n_features) + rng.uniform(450, 550, n_features))
    rows, columns = rng.permutation(n_samples), rng.permutation(n_features)
    return X[np.ix_(rows, columns)], y[rows], columns.argsort()[:20]


def make_noisy_xor(n_samples: int = 50, *, random_state: Any = None) -> Problem:
    """Noisy XOR (Lu et al., 2003): y is the exclusive or of two bits, columns 0 and 1.

    Columns 2 and 3 are those bits with noise of standard deviation 0.3, and 4 and 5 with 0.5.
    Ten more are noise of standard deviation 2.
    """
    rng = check_random_state(random_state)
    bits = _bits(n_samples, 2, 2, rng)
    X = rng.standard_normal((n_samples, 16)) * np.repeat([0, 0.3, 0.5, 2], [2, 2, 2, 10])
    X[:, :6] += np.tile(bits, 3)
    return X, bits[:, 0] ^ bits[:, 1], np.arange(2)
