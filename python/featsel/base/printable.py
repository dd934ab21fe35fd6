"""A table that prints well, and needs no frame library."""

from html import escape
from typing import Any

import numpy as np

from featsel.runtime.types import Array
from featsel.stored import Stored


class Printable(Stored):
    def __init__(self, title: str, table: dict[str, Array]) -> None:
        self.title = title
        self._table = table

    @property
    def columns(self) -> list[str]:
        return list(self._table)

    def __len__(self) -> int:
        return len(self[self.columns[0]])

    def __getitem__(self, column: str) -> Array:
        return self._table[column]

    def to_pandas(self) -> Any:
        import pandas

        return pandas.DataFrame(self._table)

    def to_polars(self) -> Any:
        import polars

        table = self._table.items()
        columns = {k: _of_one_type(v) if v.dtype == object else v for k, v in table}
        return polars.DataFrame(columns, strict=False)

    def to_string(self, rows: int | None = None) -> str:
        """The first `rows` rows as text, or all of them."""
        cells, footer = self._cells(rows)
        widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
        aligns = [">" if values.dtype.kind in "if" else "<" for values in self._table.values()]
        layout = "  ".join(f"{{:{a}{w}}}" for a, w in zip(aligns, widths, strict=True))
        return "\n".join([self.title, *(layout.format(*row).rstrip() for row in cells), *footer])

    def __repr__(self) -> str:
        return self.to_string(self._preview_rows())

    def _repr_html_(self) -> str:
        return self.to_html(self._preview_rows())

    def to_html(self, rows: int | None = None) -> str:
        (header, *body), footer = self._cells(rows)

        def line(tag: str, cells: list[str]) -> str:
            return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>"

        return (
            f"<table><caption>{escape(self.title)}</caption><thead>{line('th', header)}</thead>"
            f"<tbody>{''.join(line('td', row) for row in body)}</tbody></table>"
            + "".join(f"<p>{text}</p>" for text in footer)
        )

    def _print_order(self) -> Array:
        return np.arange(len(self))

    def _preview_rows(self) -> int | None:
        return None if len(self) <= 40 else 20

    def _cells(self, rows: int | None) -> tuple[list[list[str]], list[str]]:
        shown = self._print_order()[:rows]
        cells = [[_text(values[row]) for values in self._table.values()] for row in shown]
        hidden = len(self) - len(shown)
        return [self.columns, *cells], [f"... and {hidden:,} more"] if hidden else []


def _of_one_type(values: Array) -> list[Any]:
    """polars has no column for tuples, or for labels of mixed types."""
    items = values.tolist()
    is_plain = set(map(type, items)) <= {str, int, float, type(None)}
    return items if is_plain else list(map(str, items))


def _text(value: Any) -> str:
    if isinstance(value, np.bool_):
        return "yes" if value else "no"
    if isinstance(value, np.floating):
        return "" if np.isnan(value) else f"{value:.4g}"
    # A name must not move a terminal's cursor.
    return str(value) if str(value).isprintable() else repr(value)
