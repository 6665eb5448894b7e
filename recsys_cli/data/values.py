"""Cells as numbers and as moments in time. What is ambiguous is refused, never guessed."""

import re
import warnings
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from recsys_cli.common.types import Array
from recsys_cli.data.records import Coded

MISSING = frozenset({"", "na", "n/a", "#n/a", "nan", "nat", "null", "none", "-", "--", "?", "\\n", "\u2013", "\u2014"})
_NUMBER = re.compile(r"[+\u2212-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?")
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([.,' \u00a0\u202f])\d{3}(\1\d{3})*")
_DAY_AND_MONTH = re.compile(r"(\d{1,2})([./-])(\d{1,2})\2\d{2,4}\b")
_UNITS = {"s": 1.0, "ms": 1e-3, "us": 1e-6, "ns": 1e-9}
_SPREADSHEET_EPOCH = 25569  # 1970-01-01, in days since 1899-12-30

Complain = Callable[[int, str], Exception]  # (row, problem) -> the error to raise


def is_number(text: str) -> bool:
    return bool(_NUMBER.fullmatch(text))


def _first_row(column: Coded, name: str) -> int:
    return int(np.argmax(column.codes == column.names.index(name)))


def numbers(column: Coded, what: str, decimal: str | None, complain: Complain) -> Array:
    """Floats, with NaN for a cell that is empty or marked as missing."""
    filled = [name for name in column.names if name.lower() not in MISSING]

    def refuse(names: Sequence[str], problem: str) -> None:
        if names:
            row = int(np.argmax(np.isin(column.codes, np.flatnonzero(pd.Index(column.names).isin(names)))))
            raise complain(row, f"the {what} '{column.names[column.codes[row]]}' {problem}")

    commas = [name for name in filled if "," in name and is_number(name)]
    if decimal is None and commas and all(map(_GROUPED.fullmatch, commas)):
        refuse(commas, "may hold a decimal comma or a thousands comma. Set `decimal` to ',' or '.'.")
    if decimal is None and commas:
        refuse([n for n in filled if "." in n and _GROUPED.fullmatch(n)], "may hold a thousands point. Set `decimal`.")
    thousands = {",": ".", ".": ","}.get(decimal or "")
    bare = {name: name.replace(thousands, "") if thousands and _GROUPED.match(name) else name for name in filled}
    refuse([name for name in filled if not is_number(bare[name])], "is not a number. Correct it or leave it empty.")
    value = {name: float(text.replace(",", ".").replace("\u2212", "-")) for name, text in bare.items()}
    refuse([name for name in filled if np.isinf(value[name])], "is too large. Correct it.")
    return np.array([value.get(name, np.nan) for name in column.names])[column.codes]


def times(column: Any, form: str | None, complain: Complain) -> Array:
    """Seconds since 1970 (UTC), from epoch numbers or dates. `form` is a unit or a strftime pattern."""
    if not isinstance(column, Coded):
        if not _compact_dates(column) and (form is None or form in _UNITS):
            return _epoch(column, form)
        codes, days = pd.factorize(column, use_na_sentinel=False)
        column, form = Coded(codes, [f"{day:.0f}" for day in days]), form or "%Y%m%d"
    filled = [name for name in column.names if name.lower() not in MISSING]
    if "%" not in (form or "") and all(is_number(name) or _GROUPED.fullmatch(name) for name in filled):
        bare = [re.sub(r"\D", "", name) if _GROUPED.fullmatch(name) else name for name in column.names]
        return times(numbers(Coded(column.codes, bare), "timestamp", None, complain), form, complain)
    seconds = _dates(filled, form, lambda name, problem: complain(_first_row(column, name), problem))
    return pd.Series(seconds, filled, dtype=float).reindex(column.names).to_numpy()[column.codes]


def _compact_dates(values: Array) -> bool:
    """Whether every number reads as YYYYMMDD."""
    known = values[~np.isnan(values)]
    if not len(known) or known.min() < 19000101 or known.max() > 21001231:
        return False
    return bool(((known % 100 <= 31) & (known // 100 % 100 <= 12)).all())


def _epoch(values: Array, unit: str | None) -> Array:
    known = np.abs(values[~np.isnan(values)])
    if unit is None and len(known) and known.min() > _SPREADSHEET_EPOCH and known.max() < 73051:  # 1970 to 2100
        return np.round((values - _SPREADSHEET_EPOCH) * 86400)
    if unit:
        return values / round(1 / _UNITS[unit])
    return values / 1000.0 ** np.digitize(np.abs(values), [1e11, 1e14, 1e17])


def _dates(cells: list[str], form: str | None, complain: Callable[[str, str], Exception]) -> Array:
    def parsed(**how: Any) -> Array:
        with warnings.catch_warnings(action="ignore"):
            stamps = pd.to_datetime(pd.Series(cells, dtype=object), utc=True, errors="coerce", **how)
        return ((stamps - pd.Timestamp(0, tz="UTC")) / pd.Timedelta(seconds=1)).to_numpy(float, copy=True)

    try:
        seconds = parsed(format=form or "ISO8601")
    except ValueError as error:
        raise complain(cells[0], f"`time_format` is neither s, ms, us, ns nor a strftime pattern ({error}).") from error
    if form is None and np.isnan(seconds).any():
        unread = np.isnan(seconds)
        day_first = _day_first(cells, complain)
        if unread.all():  # one pattern for all is far quicker than a guess for each
            seconds = parsed(dayfirst=day_first) if _pattern_is_safe(cells[0]) else seconds
        if (unread := np.isnan(seconds)).any():
            seconds[unread] = parsed(format="mixed", dayfirst=day_first)[unread]
    if np.isnan(seconds).any():
        cell = cells[int(np.argmax(np.isnan(seconds)))]
        raise complain(
            cell,
            f"the timestamp '{cell}' is not a date. Correct it, set `time_format`, or leave the column out of "
            "`columns`.",
        )
    return seconds


def _pattern_is_safe(cell: str) -> bool:
    """pandas infers its pattern from the first cell, and follows `dayfirst` only for a four-digit year."""
    return bool(re.search(r"\d{4}", cell))


def _day_first(cells: list[str], complain: Callable[[str, str], Exception]) -> bool:
    dates = [found for found in map(_DAY_AND_MONTH.match, cells) if found]
    day_first = any(int(date[1]) > 12 for date in dates)
    month_first = any(int(date[3]) > 12 for date in dates)
    if day_first != month_first:
        return day_first
    unsure = [date.string for date in dates if int(date[1]) != int(date[3])]
    if unsure and (month_first or any(date[2] != "." for date in dates)):
        raise complain(
            unsure[0], f"'{unsure[0]}' may put the day or the month first. Set `time_format`, such as '%d/%m/%Y'."
        )
    return bool(dates)
