"""Dates, times of day and durations as seconds. Dates count from 1970, in UTC."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta
from typing import Any

import numpy as np

from featsel.runtime.types import Array

ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d([T ]\d.*)?")


def seconds(values: Array) -> Array:
    """Converts a datetime64 or timedelta64 array of any unit. NaT becomes NaN."""
    whole = values.astype(f"{values.dtype.kind}8[s]")
    return whole.view(np.int64) + (values - whole) / np.timedelta64(1, "s")


def time_letter(value: Any) -> str | None:
    """As numpy has it: "M" for a date, "m" for a duration or a time of day, and else None."""
    # A period of pandas has a start.
    if isinstance(value, date | np.datetime64) or hasattr(value, "start_time"):
        return "M"
    return "m" if isinstance(value, time | timedelta | np.timedelta64) else None


def seconds_of(value: Any) -> float:
    """Converts one time, or text that spells an ISO 8601 date. Anything else becomes NaN."""
    if isinstance(value, str) and ISO_DATE.fullmatch(value):
        with suppress(ValueError):
            value = datetime.fromisoformat(value)
    value = getattr(value, "start_time", value)
    if isinstance(value, np.datetime64 | np.timedelta64):
        return float(seconds(np.array([value]))[0])
    if isinstance(value, timedelta):
        return value.total_seconds()
    if isinstance(value, time):
        value = datetime.combine(date(1970, 1, 1), value)
    if not isinstance(value, date):
        return np.nan
    moment = value if isinstance(value, datetime) else datetime.combine(value, time())
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
