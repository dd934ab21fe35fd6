"""What every reader starts from, and what it ends with."""

import codecs
import gzip
import io
import re
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from difflib import get_close_matches
from numbers import Integral
from pathlib import Path
from typing import Any, overload

import numpy as np

from featsel.problem.columns import as_list
from featsel.problem.containers import take_columns
from featsel.runtime.threads import Job
from featsel.runtime.types import Array, Table
from featsel.stored import Stored


@dataclass
class Dataset(Stored):
    """What `load` returns. `X, y, names = dataset` takes it apart.

    Attributes
    ----------
    X : array, CSR matrix or polars frame
        Sparse where the file is; else a frame if some column is nominal; else an array.
    y : array or None
    names : sequence of str
        Of the columns of X.
    categorical : list of int
        The nominal columns. A frame knows them itself. In a sparse X they hold the numbers of
        their levels, so pass this to the selector.
    target : str or None
        The name of y.
    """

    X: Table
    y: Array | None
    names: Sequence[str]
    categorical: list[int] = field(default_factory=list)
    target: str | None = None

    def __iter__(self) -> Iterator[Any]:
        return iter((self.X, self.y, self.names))

    def take(self, columns: Array) -> "Dataset":
        """With just these columns, which ascend."""
        X, names = take_columns(self.X, columns, Job()), [self.names[at] for at in columns.tolist()]
        nominal = np.flatnonzero(np.isin(columns, self.categorical)).tolist()
        return Dataset(X, self.y, names, nominal, self.target)


@dataclass
class Options:
    """Those of `load`."""

    target: Any = None
    labels: Any = None
    features_in_rows: bool = False
    drop: Any = None
    categorical: Any = None
    n_features: int | None = None
    separator: str | None = None
    decimal: str = "."
    header: bool | None = None
    skip_rows: int = 0
    missing: Any = None
    encoding: str = "utf-8"


@dataclass
class Numbered(Sequence[str]):
    """The names of columns that have only numbers. Millions of strings would take time."""

    numbers: range

    def __len__(self) -> int:
        return len(self.numbers)

    @overload
    def __getitem__(self, at: int) -> str: ...
    @overload
    def __getitem__(self, at: slice) -> list[str]: ...
    def __getitem__(self, at: int | slice) -> str | list[str]:
        return list(map(str, self.numbers[at])) if isinstance(at, slice) else str(self.numbers[at])


@contextmanager
def naming(path: Path) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise ValueError(str(error) if str(path) in str(error) else f"{path}: {error}") from None


def suffix_of(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def read_bytes(file: Path) -> bytes:
    content = file.read_bytes()
    if file.suffix.lower() == ".gz":
        try:
            content = gzip.decompress(content)
        except (OSError, EOFError, zlib.error) as error:
            raise ValueError(f"{file} is a damaged gzip file: {error}") from None
    return content.removeprefix(codecs.BOM_UTF8)


def as_text(content: bytes, encoding: str) -> str:
    try:
        return io.TextIOWrapper(io.BytesIO(content), encoding).read()
    except (UnicodeError, LookupError) as error:
        raise ValueError(
            f"cannot be read as {encoding} ({error}); name its encoding, such as encoding='cp1252'"
        ) from None


def places_of(columns: Any, names: Sequence[str], option: str) -> list[int]:
    """Of columns given by position or by name. A name may be in any letter case, or a position."""
    places, known = [], None
    for item in as_list(columns):
        if isinstance(item, Integral):
            if not -len(names) <= int(item) < len(names):
                raise ValueError(f"{option} is {item}, but the columns are 0 to {len(names) - 1}")
            places.append(int(item) % len(names))
            continue
        known = np.array(names[:], object) if known is None else known
        found = np.flatnonzero(known == item)
        if not len(found):
            found = np.flatnonzero([name.casefold() == str(item).casefold() for name in known])
        if not len(found) and re.fullmatch(r"-?\d{1,12}", str(item)):
            found = np.array(places_of(int(item), names, option))
        if len(found) != 1:
            close = get_close_matches(str(item), known[:100_000], 1)
            hint = f"did you mean {close[0]!r}?" if close else f"they start with {list(known[:5])}"
            raise ValueError(f"{option} is {item!r}, which is not among the columns; {hint}")
        places.append(int(found[0]))
    return places


def as_target(values: Array) -> Array:
    """Whole numbers become ints, as labels mostly are."""
    is_whole = (
        values.dtype.kind == "f" and (np.abs(values) < 2**53).all() and not (values % 1).any()
    )
    return values.astype(np.int64) if is_whole else values
