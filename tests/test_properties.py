"""Whatever small table hypothesis makes, a selector refuses it clearly or keeps the contract."""

import pickle
import warnings

import numpy as np
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_array_equal
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning

from featsel.problem.containers import take_columns
from featsel.runtime.threads import Job
from support import is_ranker, is_wrapper, selectors, takes_nan, takes_nominal, takes_weights

AWKWARD = [0, 0, 1, 1, 2, 0.1, 255, 1e9, 1e9 + 1, 1e-30, 1e30]
CONTAINERS = [np.asarray, np.asfortranarray, sparse.csr_array, sparse.csc_array, pd.DataFrame]


@st.composite
def problems(draw, cls):
    rows, columns = draw(st.integers(2, 14)), draw(st.integers(1, 6))
    values = st.sampled_from([*AWKWARD, -1, *[np.nan] * takes_nan(cls)]) | st.integers(0, 50)
    X = draw(arrays(float, (rows, columns), elements=values, fill=st.sampled_from([0, 1])))
    y = draw(arrays(int, rows, elements=st.integers(0, 2), fill=st.nothing()))
    some = st.sets(st.integers(0, columns - 1), max_size=2).map(sorted)
    options = {"k": draw(st.integers(0, columns)), "keep": draw(some)}
    if takes_nominal(cls):
        options["categorical"] = draw(some)
    weights = arrays(float, rows, elements=st.sampled_from([1, 0, 2, 0.3]), fill=st.nothing())
    given = {"sample_weight": draw(st.none() | weights)} if takes_weights(cls) else {}
    return cls(**options), X, y, given


@selectors()
@settings(max_examples=settings().max_examples // 2)
@given(st.data(), st.sampled_from(CONTAINERS))
def test_any_table_is_refused_or_keeps_the_contract(cls, data, convert):
    selector, X, y, given = data.draw(problems(cls))
    before, table = X.copy(), convert(X)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        try:
            selector.fit(table, y, **given)
        except ValueError as error:
            # Those of numpy and LAPACK name nothing that the user gave.
            causes = "class", "rows", "sample_weight", "Negative values"
            assert any(cause in str(error) for cause in causes), error  # noqa: PT017
            return
    support, most = selector.get_support(), max(selector.k, len(selector.keep))
    assert_array_equal(X, before)
    assert not np.isnan(selector.scores_).any()
    assert sorted(selector.ranking_) == list(range(1, X.shape[1] + 1))
    assert support[selector.keep].all()
    assert support.sum() <= most
    assert support.sum() == most or selector.categorical or not is_ranker(cls) or is_wrapper(cls)
    assert_array_equal(selector.report()["selected"], support)
    taken = pickle.loads(pickle.dumps(selector)).transform(table)
    assert type(taken) is type(table)
    assert_array_equal(taken.toarray() if sparse.issparse(taken) else taken, X[:, support])


@given(st.data(), st.sampled_from(["u1", "f4", "f8", "?"]), st.sampled_from(["i4", "i8"]))
def test_columns_of_csr_are_those_that_scipy_takes(data, dtype, width):
    shape = data.draw(st.tuples(st.integers(1, 5), st.integers(1, 150)))
    X = sparse.csr_array(data.draw(arrays(np.uint8, shape, fill=st.just(0))))
    columns = np.array(sorted(data.draw(st.sets(st.integers(0, shape[1] - 1)))), int)
    expected = X[:, columns]
    X.data, X.indices, X.indptr = (
        X.data.astype(dtype),
        X.indices.astype(width),
        X.indptr.astype(width),
    )
    found = take_columns(X, columns, Job())
    assert found.dtype == dtype
    assert_array_equal(found.data, expected.data.astype(dtype))
    assert_array_equal(found.indices, expected.indices)
    assert_array_equal(found.indptr, expected.indptr)
