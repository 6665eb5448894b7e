"""Read what a user's file says about items or users: titles, tags, free text and attributes."""

import re
from collections.abc import Collection
from pathlib import Path

import numpy as np

from recsys_cli.common.errors import InputError, log, plural, unknown
from recsys_cli.data.catalog import Description
from recsys_cli.data.columns import ALIASES, HEADER_SEARCH_ROWS, plain
from recsys_cli.data.movielens import NO_GENRE, age_band, year_traits
from recsys_cli.data.sheet import Sheet
from recsys_cli.data.spec import SideFile
from recsys_cli.data.values import MISSING, is_number
from recsys_cli.data.words import term_key, words

TITLES = ("title", "name", "movietitle", "booktitle", "itemname", "productname", "moviename")
TAGS = ("genres", "genre", "tags", "tag", "categories", "category", "class", "keywords", "labels")
TEXT = ("description", "overview", "plot", "summary", "synopsis", "text", "abstract", "content", "bio", "about")
YEARS = ("year", "releaseyear", "yearofpublication")
_FLOAT = re.compile(r"\d+\.\d+([eE]\+?\d+)?|\d[eE]\+\d+")
MAX_LEVELS = 12  # a numeric attribute with more distinct values is cut into quintiles


def read_side(path: Path, spec: SideFile, side: str, rated: Collection[str]) -> dict[str, Description]:
    """`side` is "user" or "item". Several rows for one id add up."""
    sheet = Sheet(path, spec.separator)
    first, header = _header(sheet, spec, side, rated)
    cells = [[column.names[code] for code in column.codes.tolist()] for column in sheet.read(first, len(header))]
    roles = _roles(sheet, header, cells, spec, side)
    ids = _as_rated(path, cells[roles.index("id")], rated)
    described = {name: Description() for name in ids if name and name != header[roles.index("id")]}
    if not described.keys() & rated:
        raise InputError(
            f"{path}: no id in its column '{header[roles.index('id')]}' is a rated {side}'s, such as '{min(rated)}'. "
            f"Write ids alike in both files, or name the right column with `{side}s: {{file: FILE, id: NAME}}`."
        )
    for name, role, column in zip(header, roles, cells, strict=True):
        column = _banded(name, column) if role == "attribute" else column
        for key, cell in zip(ids, column, strict=True):
            if key in described and cell and (role == "title" or cell.lower() not in MISSING):
                _add(described[key], role, name, cell, spec)
    _merge_spellings(described.values())
    if unused := [name for name, role in zip(header, roles, strict=True) if role == "unused"]:
        log.info(f"{path.name}: not using {', '.join(unused)}. List a column under `tags` or `text` to use it.")
    nameless = sum(not key and any(row) for key, row in zip(ids, zip(*cells, strict=True), strict=True))
    kept = {key: row for key, row in described.items() if key in rated or _describes(key, row)}
    if idle := nameless + len(described) - len(kept):
        log.info(f"{path.name}: set aside {plural(idle, 'row')} with no id, or with nothing but an unrated id.")
    if absent := len(set(rated) - kept.keys()):
        log.info(f"{path.name}: no row for {plural(absent, f'rated {side}')}.")
    if unrated := sorted(kept.keys() - rated):
        log.info(f"{path.name}: {plural(len(unrated), side)} with no rating, such as '{unrated[0]}'; they are kept.")
    return kept


def _describes(key: str, row: Description) -> bool:
    """Not a stray line, nor a line of units such as (id), (text)."""
    return row != Description() and not re.fullmatch(r"[(\[].*[)\]]|-+", key)


def _as_rated(path: Path, ids: list[str], rated: Collection[str]) -> list[str]:
    """A spreadsheet may save the id 12 as 12.0 or 1.2E+01. Such an id is the rated one, unless it is rated itself."""
    floats = (name for name in set(ids) if name not in rated and _FLOAT.fullmatch(name))
    whole = {name: f"{float(name):.0f}" for name in floats if float(name).is_integer() and float(name) < 1e9}
    if not any(name in rated for name in whole.values()) or set(whole.values()) & set(ids):
        return ids
    log.info(f"{path.name}: reading ids such as '{min(whole)}' as '{whole[min(whole)]}'.")
    return [whole.get(name, name) for name in ids]


def _id_names(spec: SideFile, side: str) -> list[str]:
    return [plain(spec.id)] if spec.id else [*(name for name in ALIASES[side] if name not in TITLES), "id"]


def _header(sheet: Sheet, spec: SideFile, side: str, rated: Collection[str]) -> tuple[int, list[str]]:
    """The first row of data, and the column names (numbers from 1 where the file has none)."""
    usual = {*_id_names(spec, side), *TITLES, *TAGS, *TEXT}
    for number, row in enumerate(sheet.top[:HEADER_SEARCH_ROWS]):
        if len(row) >= 2 and row[0] in rated:
            break
        if len(row) >= 2 and not is_number(row[0]) and usual & set(map(plain, row)):
            return number + 1, row
    number = next((n for n, row in enumerate(sheet.top) if len(row) >= sheet.width or (row and row[0] in rated)), 0)
    row = sheet.top[number]
    if row and row[0] not in rated and not is_number(row[0]):
        return number + 1, row
    return number, [f"column {n + 1}" for n in range(sheet.width)]


def _roles(sheet: Sheet, header: list[str], cells: list[list[str]], spec: SideFile, side: str) -> list[str]:
    names = [plain(name) for name in header]
    stated: dict[str, str] = {}
    for role, wanted in (("id", [spec.id]), ("title", [spec.title]), ("tags", spec.tags), ("text", spec.text)):
        for name in filter(None, wanted):
            if plain(name) not in names:
                raise InputError(f"{sheet.path}: {side}s.{role}: {unknown('column', name, header)}")
            stated[plain(name)] = role
    key = next((names.index(name) for name in _id_names(spec, side) if name in names), 0)
    title = plain(spec.title) if spec.title else next((name for name in (*TITLES, "column2") if name in names), "")
    title = "" if side == "user" and title == "column2" else title

    def role_of(name: str, column: list[str]) -> str:
        if name == title:
            return "title text" if stated.get(name) == "text" else "title"
        if name in stated or name in YEARS:
            return stated.get(name, "year")
        if spec.tags or spec.text:
            return "attribute" if side == "user" else "unused"
        if name in TAGS or name in TEXT:
            return "tags" if name in TAGS else "text"
        if side == "user":
            return "attribute"
        if "1" in column and set(column) <= {"0", "1", ""}:
            return "flag"
        return "tags" if name == "column3" and len(names) == 3 else "unused"

    roles = [role_of(name, column) for name, column in zip(names, cells, strict=True)]
    roles[key] = "id"
    return roles


def _add(row: Description, role: str, name: str, cell: str, spec: SideFile) -> None:
    if role.startswith("title"):
        row.title = cell
        row.traits += year_traits(cell)
    if role.endswith("text"):
        row.terms += words(cell)
    elif role == "tags" and cell != NO_GENRE:
        between = (
            re.escape(spec.tag_separator)
            if spec.tag_separator
            else r"\s+"
            if name.endswith(":token_seq")
            else r"[|;,\n]"
        )
        row.terms += [tag for part in re.split(between, cell) if (tag := part.strip(" []'\"\r"))]
    elif role == "flag" and cell == "1":
        row.terms.append(name)
    elif role == "year":
        row.traits += year_traits(f"({cell[:4]})")
    elif role == "attribute":
        row.traits.append(f"{plain(name)}={cell.casefold()}")


def _banded(name: str, column: list[str]) -> list[str]:
    """Numbers as bands, so that near values share a trait."""
    filled = {cell for cell in column if cell.lower() not in MISSING}
    if not all(map(is_number, filled)) or (len(filled) <= MAX_LEVELS and plain(name) != "age"):
        return column
    value = {cell: float(cell.replace(",", ".").replace("\u2212", "-")) for cell in filled}
    if plain(name) == "age":
        return [age_band(value[cell]) if cell in value else "" for cell in column]
    edges = np.quantile([value[cell] for cell in column if cell in value], [0.2, 0.4, 0.6, 0.8])
    return [str(np.searchsorted(edges, value[cell])) if cell in value else "" for cell in column]


def _merge_spellings(rows: Collection[Description]) -> None:
    """Give all terms with the same stems one spelling, the first in sorted order."""
    spelling: dict[str, str] = {}
    merged = {
        term: spelling.setdefault(term_key(term), term) for term in sorted({t for row in rows for t in row.terms})
    }
    for row in rows:
        row.terms = [merged[term] for term in row.terms]
        row.traits = list(dict.fromkeys(row.traits))
