"""Which row of a sheet is its header, and which column plays which role."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from recsys_cli.common.errors import InputError, unknown
from recsys_cli.data.sheet import Sheet
from recsys_cli.data.values import is_number

HEADER_SEARCH_ROWS = 50


def _names(listed: str) -> list[str]:
    return listed.split()


def _ids(nouns: str) -> list[str]:
    return [noun + ending for ending in ("id", "", "no", "number", "idx", "key", "code") for noun in nouns.split()]


# For each role, the usual header names from the surest to the least sure.
ALIASES = {
    "user": _ids("user customer reviewer member person client visitor account rater") + _names("uid username u"),
    "item": _ids("item movie product book film song track article business anime game recipe joke artist")
    + _names("iid isbn asin sku url title movietitle i"),
    "rating": _names("rating ratings bookrating movierating userrating stars score overall rate vote grade value r"),
    "timestamp": _names("timestamp time datetime date ts ratedat createdat unixreviewtime unixtime ratingdate"),
    "prediction": _names("prediction predicted predictedrating pred est estimate yhat score"),
    "fold": ["fold"],
}
NUMERIC_ROLES = ("rating", "prediction")


@dataclass(frozen=True)
class Layout:
    first: int  # the first row of data
    width: int
    header: list[str]  # empty if there is none
    place: dict[str, int]  # role -> column

    def titles(self, sheet: Sheet) -> int:
        """How many rows above the table hold something."""
        return sum(map(bool, sheet.top[: self.first])) - bool(self.header)


def plain(name: str) -> str:
    """`User-ID`, `userId` and RecBole's `user_id:token` are all `userid`."""
    return re.sub(r"[\W_]+", "", re.sub(r":(token|float)(_seq)?$|\s*[(\[].*[)\]]$", "", name.casefold()))


def locate(
    sheet: Sheet, required: Sequence[str], optional: Sequence[str], columns: Sequence[str] | Mapping[str, str] | None
) -> Layout:
    """`columns` lists a role for each column, or maps roles to header names."""
    roles = [*required, *optional]
    if columns and not isinstance(columns, Mapping):
        listed = [next((role for role in roles if plain(name) in ALIASES[role]), name) for name in columns]
        if set(required) <= set(listed):
            return _by_position(sheet, listed, required, roles, stated=True)
        columns = dict(zip(roles, columns, strict=False))
    named = columns if isinstance(columns, Mapping) else {}
    for role in named.keys() - set(roles):
        raise InputError(f"columns: {unknown('role', role, roles)}")
    for number, row in enumerate(sheet.top[:HEADER_SEARCH_ROWS]):
        place = _roles_in(row, roles, named)
        if len(place) >= 2 and len(row) >= len(required) and not any(map(is_number, row)):
            return _by_header(sheet, number, required, named, place)
    if named:
        top = next(row for row in sheet.top if len(row) >= sheet.width)
        absent = next((name for name in named.values() if name not in top), "")
        raise InputError(f"{sheet.path}: columns: {unknown('column', absent, top)}")
    return _by_position(sheet, roles, required, roles, stated=False)


def _roles_in(row: Sequence[str], roles: Sequence[str], named: Mapping[str, str]) -> dict[str, int]:
    names = [plain(cell) for cell in row]
    place = {role: names.index(plain(name)) for role, name in named.items() if plain(name) in names}
    for role in (role for role in roles if role not in named):
        found = (names.index(alias) for alias in ALIASES[role] if alias in names)
        if (column := next((column for column in found if column not in place.values()), None)) is not None:
            place[role] = column
    return place


def _by_header(
    sheet: Sheet, number: int, required: Sequence[str], named: Mapping[str, str], place: dict[str, int]
) -> Layout:
    header = sheet.top[number]
    for role in named.keys() - place.keys():
        raise sheet.error(number, f"columns.{role}: {unknown('column', named[role], header)}")
    for role in (role for role in required if role not in place):
        raise sheet.error(
            number,
            f"no column of {', '.join(header[:12])} is known as the {role}. Name it with `columns: {{{role}: NAME}}`.",
        )
    for column in place.values():
        if sum(cell.casefold() == header[column].casefold() for cell in header) > 1:
            raise sheet.error(
                number, f"two columns are named '{header[column]}'. Rename one, or list `columns` in order."
            )
    return Layout(number + 1, len(header), header, place)


def _by_position(
    sheet: Sheet, listed: Sequence[str], required: Sequence[str], roles: Sequence[str], stated: bool
) -> Layout:
    place = {role: column for column, role in enumerate(listed) if role in roles}
    needed = max(place[role] for role in required) + 1
    if sheet.width < needed:
        raise InputError(
            f"{sheet.path} has {sheet.width} column(s), but needs {needed}: {', '.join(required)}. "
            "Check the file, or set `separator`."
        )
    place = {role: column for role, column in place.items() if column < sheet.width}
    numeric = [place[role] for role in required if role in NUMERIC_ROLES]
    wide = [number for number, row in enumerate(sheet.top) if len(row) >= needed]
    first = next((n for n in wide if all(is_number(sheet.top[n][column]) for column in numeric)), None)
    above = [number for number in wide if first is None or number < first]
    if not numeric and len(_roles_in(sheet.top[wide[0]], roles, {})) >= 2:
        first, above = wide[0] + 1, wide[:1]
    above = [number for number in above if len(sheet.top[number]) >= sheet.width]
    if first is None or (above and not stated):
        raise sheet.error(
            (above or wide)[0],
            f"cannot tell which of {', '.join(sheet.top[(above or wide)[0]][:12])} are {', '.join(required)}. Give "
            f"each column's role, as in `columns: [{', '.join(required)}]`, or `layout: matrix` for a user × "
            "item matrix.",
        )
    header = sheet.top[above[-1]] if above else []
    if sum(place[role] != column for role, column in _roles_in(header, required, {}).items()) > 1:
        raise sheet.error(
            above[-1], "`columns` lists another order than this header. Remove it, or map roles to names."
        )
    return Layout(first, max(sheet.width, len(header)), header, place)
