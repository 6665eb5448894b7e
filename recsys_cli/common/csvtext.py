"""CSV output in which users' text never becomes a spreadsheet formula."""

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import Any

from recsys_cli.common.types import Array, Row

_FORMULA = re.compile(r"'*(?![+-]?\d+(\.\d+)?$)[=+@\t\r-].", re.DOTALL)


def defuse(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run."""
    return f"'{text}" if _FORMULA.match(text) else text


def restore(text: str) -> str:
    """Undo `defuse`."""
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def grid_csv(lines: Iterable[Sequence[Any]]) -> str:
    stream = io.StringIO()
    csv.writer(stream, lineterminator="\n").writerows(
        [defuse(cell) if isinstance(cell, str) else cell for cell in line] for line in lines
    )
    return stream.getvalue()


def columns_of(rows: Iterable[Row]) -> list[str]:
    return list(dict.fromkeys(key for row in rows for key in row))


def rows_csv(rows: Sequence[Row]) -> str:
    names = columns_of(rows)
    return grid_csv([names, *([row.get(name) for name in names] for row in rows)]) if rows else ""


def columns_csv(columns: Mapping[str, Array]) -> str:
    """The same from whole columns, which is far quicker for many rows."""
    stream = io.StringIO()
    safe = cache(defuse)
    cells = [map(safe, column) if column.dtype == object else column.tolist() for column in columns.values()]
    csv.writer(stream, lineterminator="\n").writerows([list(columns), *zip(*cells, strict=True)])
    return stream.getvalue()
