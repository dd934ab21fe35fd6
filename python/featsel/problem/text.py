"""When a column of text holds numbers. Files and tables in memory follow this one rule."""

import re
from typing import NamedTuple

import numpy as np

from featsel.runtime.types import Array

# Gaps in any column of a file. Among numbers, these and a few more count in any letter case.
GAPS = ("", "NA", "N/A", "n/a", "na", "NaN", "nan", "NULL", "null", "#N/A", "<NA>", "?")
NUMERIC_GAPS = {gap.upper() for gap in (*GAPS, "None", "-", ".")}
_CURRENCY = r"$\u00a2-\u00a5\u20a0-\u20bf"
# A number as people write it: with signs, groups, a currency, a percent sign or a short unit.
NUMBERLIKE = (
    rf"^[\s{_CURRENCY}<>~=+\-\u2212(']*[.,]?\d[\d\s.,'\u2019]*([eE][+-]?\d+)?"
    rf"(\s*[%){_CURRENCY}-]|\s[a-zA-Z]{{1,3}}|[kmc]?[gml]|m?s|lbs?)?$"
)
_NUMBERLIKE = re.compile(NUMBERLIKE)


class Census(NamedTuple):
    """What a column of text holds, gaps aside."""

    # The distinct values that are numbers or look like them, and all distinct values.
    numberlike: int
    values: int
    # The rows that hold a number, and all rows.
    number_rows: int
    rows: int

    @property
    def is_numeric(self) -> bool:
        """Whether its words are strays among numbers, and not categories."""
        return 2 * self.numberlike > self.values or 2 * self.number_rows > self.rows


class Parsed(NamedTuple):
    """The distinct values of a column that has text."""

    # NaN for all but the numbers.
    numbers: Array
    # The masks of the values that are neither a number nor a gap, and that look like a number.
    words: Array
    numberlike: Array

    @classmethod
    def of(cls, levels: Array) -> "Parsed":
        texts = [str(level).strip() for level in levels.tolist()]
        numberlike = np.fromiter(map(bool, map(_NUMBERLIKE.match, texts)), bool, len(texts))
        numbers = np.full(len(texts), np.nan)
        numbers[numberlike] = [_number(texts[at]) for at in np.flatnonzero(numberlike)]
        words = np.isnan(numbers)
        if numberlike.any():
            words &= [text.upper() not in NUMERIC_GAPS for text in texts]
        return cls(numbers, words, numberlike)

    def census(self, counts: Array) -> Census:
        """`counts` holds the rows of each value."""
        is_number = ~np.isnan(self.numbers)
        is_value = is_number | self.words
        return Census(
            self.numberlike.sum(), is_value.sum(), counts[is_number].sum(), counts[is_value].sum()
        )


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return np.nan
