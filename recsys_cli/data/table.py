"""Read a long table (a row for each user-item pair) or a user × item matrix. Every row is used or counted."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from recsys_cli.common.csvtext import restore
from recsys_cli.common.errors import InputError
from recsys_cli.common.types import Array
from recsys_cli.data import values
from recsys_cli.data.columns import NUMERIC_ROLES, Layout, locate
from recsys_cli.data.records import Coded, Records
from recsys_cli.data.sheet import Sheet, among, blank
from recsys_cli.data.spec import DatasetSpec

EPOCH_LIKE = 1e8


@dataclass
class LongTable:
    """Columns by role, for the rows that were kept."""

    sheet: Sheet
    layout: Layout
    rows: Array  # row numbers in the sheet
    columns: dict[str, Any]
    set_aside: dict[str, int]

    def error(self, row: int, problem: str) -> InputError:
        return self.sheet.error(int(self.rows[row]), problem)

    def keep(self, rows: Array) -> None:
        self.rows = self.rows[rows]
        self.columns = {role: column.take(rows) for role, column in self.columns.items()}

    def drop(self, mask: Array, reason: str | None) -> None:
        if mask.any():
            if reason:
                self.set_aside[reason] = int(mask.sum())
            self.keep(np.flatnonzero(~mask))


def read_long(
    path: Path, required: Sequence[str], optional: Sequence[str] = (), spec: DatasetSpec | None = None
) -> LongTable:
    """`required` starts with user and item. Without a `spec`, ids may be as this product's CSV files write them."""
    options = spec or DatasetSpec()
    sheet = Sheet(path, options.separator, len(required))
    layout = locate(sheet, required, optional, options.columns)
    place = layout.place
    cells = sheet.read(
        layout.first, layout.width, [place[role] for role in ("timestamp", "prediction") if role in place]
    )
    rows = np.arange(len(cells[place["user"]].codes)) + layout.first
    table = LongTable(sheet, layout, rows, {role: cells[column] for role, column in place.items()}, {})
    if layout.titles(sheet):
        table.set_aside["a line above the table"] = layout.titles(sheet)
    table.drop(np.logical_and.reduce([blank(column) for column in cells]), None)
    if layout.header:
        again = [among(table.columns[role], {layout.header[place[role]].lower()}) for role in ("user", "item")]
        table.drop(again[0] & again[1], "a repeat of the header")
    table.drop(blank(table.columns["user"]) | blank(table.columns["item"]), "no user or no item")
    table.keep(np.arange(len(table.rows)))
    for role in ("user", "item"):
        ids = table.columns[role]
        if broken := [code for code, name in enumerate(ids.names) if "\n" in name]:
            raise table.error(
                int(np.argmax(np.isin(ids.codes, broken))), "a quote runs past the end of the line. Close it."
            )
        if spec is None:
            table.columns[role] = Coded(ids.codes, [restore(name) for name in ids.names])
    for role in NUMERIC_ROLES:
        if isinstance(table.columns.get(role), Coded):
            table.columns[role] = values.numbers(table.columns[role], role, options.decimal, table.error)
    if "timestamp" in place:
        moments = values.times(table.columns["timestamp"], options.time_format, table.error)
        table.columns["timestamp"] = moments
    return table


def read_ratings(path: Path, spec: DatasetSpec) -> Records:
    table = (
        _read_matrix(path, spec)
        if spec.layout == "matrix"
        else read_long(path, ("user", "item", "rating"), ("timestamp",), spec)
    )
    if spec.layout == "long":
        table.drop(np.isnan(table.columns["rating"]), "no rating")
        if spec.unrated and values.is_number(spec.unrated):
            table.drop(table.columns["rating"] == _marker(spec), "marked as unrated")
    if not len(table.rows):
        raise InputError(f"{path} holds no rating. Check that it is the right file.")
    if spec.layout == "long" and not table.layout.header and not spec.columns:
        _check_guess(table)
    rating, time = table.columns["rating"], table.columns.get("timestamp")
    if spec.scale and (outside := (rating < spec.scale[0]) | (rating > spec.scale[1])).any():
        row = int(np.argmax(outside))
        raise table.error(
            row,
            f"the rating {rating[row]:g} is outside the scale {spec.scale[0]:g} to {spec.scale[1]:g}. Correct "
            "it or dataset.scale.",
        )
    dated = time is not None and not np.isnan(time).all()
    return Records(table.columns["user"], table.columns["item"], rating, time if dated else None, table.set_aside)


def _marker(spec: DatasetSpec) -> float:
    return float(str(spec.unrated).replace(",", "."))


def _check_guess(table: LongTable) -> None:
    """With no header, columns are taken as user, item, rating, timestamp. Refuse a file that looks otherwise."""
    rating, time = table.columns["rating"], table.columns.get("timestamp")
    fix = "Give each column's role, as in `columns: [user, item, rating, skip]`"
    if table.layout.width > 4 and len(table.columns["user"].names) == len(rating):
        raise table.error(0, f"no user has two rows, so this may be a matrix. {fix}, or set `layout: matrix`.")
    if np.median(rating) > EPOCH_LIKE:
        raise table.error(0, f"the third column looks like timestamps, not ratings. {fix}.")
    if time is not None and np.isnan(time).any() and (time < 100).any():
        raise table.error(
            int(np.argmax(time < 100)),
            f"only some rows have a fourth field; is it a decimal comma? Quote it. Or: {fix}.",
        )
    if (
        time is not None
        and len(rating) > 50
        and len(np.unique(time)) <= 11 < len(np.unique(rating))
        and (time < 100).all()
    ):
        raise table.error(0, f"the fourth column looks more like ratings than the third. {fix}.")


def _read_matrix(path: Path, spec: DatasetSpec) -> LongTable:
    """Item ids run along the first row and user ids down the first column."""
    sheet = Sheet(path, spec.separator)
    width = max(map(len, sheet.top))
    top = next(number for number, row in enumerate(sheet.top) if len(row) >= max(width - 1, 2) or len(row) == width)
    items = sheet.top[top] if len(sheet.top[top]) < width else sheet.top[top][1:]  # R writes no corner cell
    users, *cells = sheet.read(top + 1, width)
    if "" in items or len(set(items)) < len(items):
        raise sheet.error(top, "the first row of a matrix needs a distinct id above each item's column. Add them.")
    marker = str(spec.unrated or "").lower()
    rows, rated = [], []
    for column in cells:
        named = Coded(column.codes, ["" if name.lower() == marker else name for name in column.names])
        rating = values.numbers(named, "rating", spec.decimal, lambda row, problem: sheet.error(top + 1 + row, problem))
        rows.append(
            np.flatnonzero(~np.isnan(rating) & (rating != (_marker(spec) if values.is_number(marker) else np.nan)))
        )
        rated.append(rating[rows[-1]])
    item = Coded(np.repeat(np.arange(len(items)), list(map(len, rows))), items)
    row = np.concatenate(rows)
    columns = {"user": Coded(users.codes[row], users.names), "item": item, "rating": np.concatenate(rated)}
    table = LongTable(sheet, Layout(top + 1, width, items, {}), row + top + 1, columns, {})
    table.drop(blank(columns["user"]), "no user or no item")
    table.keep(np.argsort(table.rows, kind="stable"))
    if spec.unrated is None and (zero := table.columns["rating"] == 0).any():
        raise table.error(
            int(np.argmax(zero)),
            "0 may be a rating or mean unrated. Set `unrated: 0`, or `unrated: ''` if it is a rating.",
        )
    return table
