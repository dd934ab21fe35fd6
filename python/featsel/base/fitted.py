"""What a fitted estimator remembers of its columns, and how it checks new ones."""

from importlib import import_module
from typing import Any

import numpy as np
from narwhals import dependencies
from sklearn import get_config
from sklearn.utils.validation import validate_data

from featsel.problem.cells import cells_of, is_arrow
from featsel.problem.schema import Schema, first_difference, same_labels
from featsel.runtime.types import Array, Table
from featsel.stored import Stored


class KnowsColumns(Stored):
    _schema: Schema

    def _remember(self, schema: Schema) -> None:
        """It cannot fail, so a fit may call it after setting its results."""
        self._schema, self.n_features_in_ = schema.without_rows(), schema.count
        vars(self).pop("feature_names_in_", None)
        if schema.has_strings:
            self.feature_names_in_ = schema.labels

    def _require_columns(self, X: Table) -> None:
        """Those of the fit, in its order. X is a container."""
        known, given = self._schema, Schema.of(X)
        if known.labels is not None and given.labels is not None:
            if same_labels(known.labels, given.labels):
                return
            # scikit-learn explains a difference between names, and warns if only one side has any.
            is_plain = all(own.has_strings or own.names is None for own in (known, given))
            if not (is_plain and _sklearn_reads(X, given)):
                raise ValueError(_difference(known.labels, given.labels))
        stand_in = X if _sklearn_reads(X, given) else np.empty((1, given.count))
        validate_data(self, stand_in, reset=False, skip_check_array=True)


class NamesColumns(KnowsColumns):
    """A transformer whose output columns are among its input columns."""

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """The names of the output columns. Labels that are not strings are given as text."""
        if input_features is None and not hasattr(self, "feature_names_in_"):
            names = self._schema.names if hasattr(self, "_schema") else None
            input_features = None if names is None else list(map(str, names))
        return super().get_feature_names_out(input_features)  # type: ignore[misc]

    def _for_output(self, X: Table) -> Table:
        """scikit-learn's `set_output` cannot convert Arrow, and loses the dtypes of polars."""
        own = getattr(self, "_sklearn_output_config", {})
        wanted = own.get("transform", get_config()["transform_output"])
        if wanted == "pandas" and dependencies.is_polars_dataframe(X):
            columns = {own.name: cells_of(own).expanded() for own in X.get_columns()}
            return import_module(wanted).DataFrame(columns)
        if wanted == "default" or not is_arrow(X):
            return X
        return X.to_pandas() if wanted == "pandas" else import_module(wanted).from_arrow(X)


def _sklearn_reads(X: Table, given: Schema) -> bool:
    """It fails on repeated or mixed labels, and overlooks numpy's strings."""
    if given.labels is None or given.names is None:
        return True
    is_distinct = len(set(given.labels)) == given.count
    return is_distinct and (is_arrow(X) or set(map(type, X.columns)) == {str})


def _difference(known: Array, given: Array) -> str:
    if len(known) != len(given):
        return f"X has {len(given)} columns, but it had {len(known)} in fit"
    place = first_difference(known, given)
    return (
        f"X must have the columns that it had in fit, in their order, but column {place} is "
        f"{given[place]!r} and was {known[place]!r}"
    )
