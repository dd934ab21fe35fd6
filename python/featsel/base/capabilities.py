"""What a selector can take, and how it works."""

from dataclasses import dataclass, replace
from typing import Any

from featsel.problem.problem import Problem

CLASSES = frozenset({"classification"})
ONE_OUTPUT = CLASSES | {"regression"}
ANY_OUTPUTS = ONE_OUTPUT | {"multilabel", "multioutput"}


@dataclass(frozen=True)
class Capabilities:
    """The one record behind a selector's tags, its refusals and the tables that list it."""

    # What X may hold.
    gaps: bool = False
    nominal: bool = False
    negatives: bool = True
    sparse: bool = True
    # Whether `fit` takes `sample_weight`, and the kinds of y, as `task_` names them.
    weights: bool = False
    tasks: frozenset[str] = CLASSES
    pvalues: bool = False
    # Whether a column's score depends on no other column.
    marginal: bool = False
    # Whether the method ends by itself, so that `k` is only a cap.
    finds_own_size: bool = False
    # Whether it is a search that goes no further than `k`, and so takes time for each column.
    stops_at_k: bool = False

    def but(self, **changes: Any) -> "Capabilities":
        return replace(self, **changes)

    @property
    def several_outputs(self) -> bool:
        return self.tasks >= ANY_OUTPUTS

    def require(self, problem: Problem, owner: str) -> None:
        """Gaps and negative values are refused later, by the first pass over the values."""
        if not self.nominal:
            problem.data.refuse_nominal(owner)
        if problem.target.task not in self.tasks:
            raise ValueError(
                f"y is numeric (continuous), but {owner} needs classes. Select with a method "
                "for regression, such as FTest, or set task='classification'"
            )
        if not self.weights and problem.target.is_weighted:
            raise ValueError(f"{owner} takes no sample_weight. Some selectors do, such as MRMR")

    def set_tags(self, tags: Any) -> None:
        inputs = tags.input_tags
        inputs.allow_nan, inputs.sparse, inputs.positive_only = (
            self.gaps,
            self.sparse,
            not self.negatives,
        )
