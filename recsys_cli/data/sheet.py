"""A user's table, whatever it was saved as: find its separator, peek at its top, read its columns."""

import csv
import io
import itertools
import re
import warnings
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from recsys_cli.common.errors import InputError
from recsys_cli.common.text import read_text, require_file
from recsys_cli.data.records import Coded

SEPARATORS = ("::", "\t", ";", ",", "|")
SPACES = " "
PEEK_ROWS = 300
_PADDING = " \t\u00a0\u200b\ufeff\x1a\r\n"
_UNIT = "\x1f"  # stands in for a separator of several characters, which pandas reads slowly


class Sheet:
    """`top` holds the first rows, without padding or empty cells at the end; row numbers count from 0."""

    def __init__(self, path: Path, separator: str | None = None, columns: int = 2) -> None:
        self.path = path
        if path.suffix.lower() in (".xlsx", ".xlsm", ".parquet", ".pq"):
            text, separator = _binary_as_csv(path), ","
        else:
            text = read_text(path)
        if "\0" in text[:4096]:
            raise InputError(f"{path} is not text in UTF-8, Windows-1252 or UTF-16 with a BOM. Save it as UTF-8 CSV.")
        separator = {"tab": "\t", "\\t": "\t", "space": SPACES}.get(separator or "", separator)
        self.separator = separator or _detect(text[: 2**20], columns)
        self._text, self._dialect = _prepared(text, self.separator)
        self.top = list(map(_trimmed, itertools.islice(_reader(self._text[: 2**22], self._dialect), PEEK_ROWS)))
        widths = Counter(len(row) for row in self.top if len(row) >= columns) or Counter(map(len, self.top))
        if not any(self.top):
            raise InputError(f"{path} is empty. Check that it is the right file.")
        self.width = max(widths, key=lambda width: (widths[width], width))

    def line_of(self, row: int) -> int:
        """The line on which a row starts; a quoted cell can span lines."""
        reader = _reader(self._text, self._dialect)
        for _ in itertools.islice(reader, row):
            pass
        return reader.line_num + 1

    def error(self, row: int, problem: str) -> InputError:
        return InputError(f"{self.path}, line {self.line_of(row)}: {problem}")

    def read(self, first: int, width: int, numeric: Sequence[int] = ()) -> list[Any]:
        """The columns from row `first` on, each Coded, or floats if it is in `numeric` and holds only numbers."""
        import pandas as pd

        room = max(width, *map(len, itertools.islice(_reader(self._text[: 2**22], self._dialect), PEEK_ROWS))) + 1
        try:
            with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
                frame = pd.read_csv(
                    io.BytesIO(self._text.encode()),
                    sep=self._dialect["delimiter"],
                    quoting=self._dialect["quoting"],
                    skipinitialspace=True,
                    header=None,
                    names=range(room),
                    skiprows=first,
                    skip_blank_lines=False,
                    keep_default_na=False,
                    na_values={column: [""] for column in numeric},
                    dtype={column: object for column in range(room) if column not in numeric},
                )
        except pd.errors.ParserError as error:
            raise self._explain(str(error), width) from error
        columns = [_column(frame[column]) for column in range(room)]
        for extra in columns[width:]:
            if not (empty := blank(extra)).all():
                raise self._too_wide(first + int(np.argmin(empty)), width)
        return columns[:width]

    def rows(self) -> list[list[str]]:
        """Every row, as in `top`. For small tables: it does without pandas."""
        return list(map(_trimmed, _reader(self._text, self._dialect)))

    def _too_wide(self, row: int, width: int) -> InputError:
        return self.error(
            row, f"more than the table's {width} fields. Quote any cell that holds the separator, or set `separator`."
        )

    def _explain(self, message: str, width: int) -> InputError:
        if found := re.search(r"fields in line (\d+)", message):
            return self._too_wide(int(found[1]) - 1, width)
        if found := re.search(r"string starting at row (\d+)", message):
            return self.error(int(found[1]), "a quote opens and never closes. Close it or remove it.")
        return InputError(f"{self.path} is not a table ({message.strip()}). Save it as CSV.")


def blank(column: Any) -> Any:
    """Which rows of a column from `Sheet.read` are empty."""
    return among(column, {""}) if isinstance(column, Coded) else np.isnan(column)


def among(column: Coded, names: set[str] | frozenset[str]) -> Any:
    """Which rows hold one of these lower-case names."""
    return np.array([name.lower() in names for name in column.names], dtype=bool)[column.codes]


def _column(series: Any) -> Any:
    import pandas as pd

    if series.dtype.kind in "iuf":
        return series.to_numpy(float)
    codes, cells = pd.factorize(series.to_numpy(object))
    stripped = [str(cell).strip(_PADDING) for cell in cells.tolist()]
    merged, names = pd.factorize(np.array([*stripped, ""], dtype=object))  # the code -1 is a missing cell
    return Coded(merged.astype(np.int32)[codes], names.tolist())


def _prepared(text: str, separator: str) -> tuple[str, dict[str, Any]]:
    if separator == SPACES:
        text = text.replace("\t", " ")
    quoting = csv.QUOTE_MINIMAL
    if len(separator) > 1:
        text, separator, quoting = text.replace(separator, _UNIT), _UNIT, csv.QUOTE_NONE
    return text, {"delimiter": separator, "quoting": quoting, "skipinitialspace": True}


def _reader(text: str, dialect: dict[str, Any]) -> Any:
    csv.field_size_limit(2**31 - 1)
    return csv.reader(io.StringIO(text, newline=None), **dialect)


def _trimmed(cells: list[str]) -> list[str]:
    row = [cell.strip(_PADDING) for cell in cells]
    while row and not row[-1]:
        row.pop()
    return row


def _detect(text: str, columns: int) -> str:
    """The separator that gives most rows the same width; spaces only if no other gives any table."""

    def agreement(separator: str) -> float:
        rows = itertools.islice(_reader(*_prepared(text, separator)), PEEK_ROWS)
        widths = Counter(len(row) for row in rows if any(row))
        return max((n for width, n in widths.items() if width >= columns), default=0) / max(widths.total(), 1)

    scores = {separator: agreement(separator) for separator in SEPARATORS}
    best = max(scores, key=lambda separator: scores[separator])
    return best if scores[best] >= min(agreement(SPACES), 0.3) else SPACES


def _binary_as_csv(path: Path) -> str:
    """A workbook or Parquet file as CSV, so that one set of rules reads every table."""
    import pandas as pd

    excel = require_file(path).suffix.lower().startswith(".xls")
    try:
        if not excel:
            frame = pd.read_parquet(path, dtype_backend="numpy_nullable")  # a gap does not make ids decimal
            frame = frame.reset_index(drop=not any(frame.index.names))
            return frame.to_csv(index=False)
        sheets = pd.read_excel(path, None, header=None, dtype=object, keep_default_na=False, engine="openpyxl")
    except ImportError as error:
        extra, library = ("xlsx", "openpyxl") if excel else ("parquet", "pyarrow")
        raise InputError(f"reading {path} needs the `{extra}` extra. Run `pip install {library}`.") from error
    except Exception as error:  # each engine has errors of its own
        raise InputError(f"{path} cannot be read ({error}). Check that the file is whole.") from error
    filled = {name: frame for name, frame in sheets.items() if len(frame) > 1}
    if len(filled) > 1:
        raise InputError(
            f"{path} has tables on several sheets ({', '.join(filled)}). Save the right one as its own file."
        )
    return "".join(frame.to_csv(index=False, header=False) for frame in filled.values())
