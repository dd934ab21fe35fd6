"""The contract that estimators keep: selectors, their results and reports, and classifiers."""

# Imported from deep within a chain of other imports, it takes a tenth longer on CPython 3.11.
import sklearn.feature_selection  # noqa: F401
