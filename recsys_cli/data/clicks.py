"""Read a click-through log as a stream, clean it, and build its graph."""

import csv
import io
import itertools
import re
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from recsys_cli.common.errors import InputError
from recsys_cli.common.text import unpacked
from recsys_cli.common.types import Array
from recsys_cli.data.catalog import sorted_ids, texts
from recsys_cli.data.graph import Graph, count_pairs
from recsys_cli.data.sheet import Sheet
from recsys_cli.data.words import clean, untagged

HEADER = ("anonid", "query", "querytime", "itemrank", "clickurl")
MALFORMED = "not five fields of user, query, time, rank and URL, nor the first three"
_TIME = re.compile(r"\d[\d\s:/.,TZAPM+-]*")
_LINK_HEADERS = {"source", "from", "page", "url", "src", "target", "to", "link", "dst"}


def _numbering() -> defaultdict[str, int]:
    return defaultdict(itertools.count().__next__)


def _lines(path: Path) -> Iterator[list[str]]:
    """Rows in the usual column order. Tab-separated logs are not quoted, so a quote in a query is text."""
    with unpacked(path) as stream:
        text = io.TextIOWrapper(stream, "utf-8-sig", "replace", newline="")
        first = next((line for line in text if line.strip()), "")
        separator = max("\t;,", key=first.count)
        csv.field_size_limit(2**31 - 1)
        quoting = csv.QUOTE_NONE if separator == "\t" else csv.QUOTE_MINIMAL
        rows = csv.reader(itertools.chain([first], text), delimiter=separator, quoting=quoting)  # type: ignore[arg-type]
        top = next(rows, [])
        names = [cell.strip().lower() for cell in top]
        if not set(HEADER) <= set(names):
            yield from itertools.chain([top], rows)
        elif tuple(names) == HEADER:
            yield from rows
        else:
            places = [names.index(name) for name in HEADER]
            yield from ([row[n] if n < len(row) else "" for n in places] for row in rows if row)


def _read(path: Path) -> tuple[Array, list[list[str]], Counter[str]]:
    """Rows of (user, query, time, page or -1) as numbers, the names behind them, and what was set aside."""
    users, queries, pages, set_aside = _numbering(), _numbering(), _numbering(), Counter[str]()
    numbers, is_time = array("q"), _TIME.fullmatch
    for row in _lines(path):
        cells = list(map(str.strip, row))
        user, query, time, rank, page = cells if len(cells) == len(HEADER) else (cells + [""] * 5)[:5]
        if not (user and is_time(time)) or (not rank.isdecimal() if page else rank) or any(cells[5:]):
            if any(cells):
                set_aside["a repeat of the header" if user.lstrip("\ufeff").lower() == HEADER[0] else MALFORMED] += 1
        elif "\ufffd" in query or "\ufffd" in page or "\ufffd" in user:
            set_aside["not UTF-8"] += 1
        else:
            numbers.extend((users[user], queries[query], hash(time), pages[page] if page else -1))
    return np.frombuffer(numbers, np.int64).reshape(-1, 4), [list(users), list(queries), list(pages)], set_aside


def _in_order(codes: Array, names: list[str], more: frozenset[str] = frozenset()) -> tuple[Array, dict[str, int]]:
    """Renumber by sorted name, keeping only names in use, so that the order of rows does not matter."""
    ordered = sorted_ids([*(names[n] for n in np.flatnonzero(np.bincount(codes)).tolist()), *more])
    place = {name: n for n, name in enumerate(ordered)}
    return np.array([place.get(name, -1) for name in names], np.int32)[codes], place


def _read_links(path: Path) -> list[list[str]]:
    sheet = Sheet(path)
    rows = [(number, row) for number, row in enumerate(sheet.rows()) if row and not row[0].startswith("#")]
    for number, row in rows:
        if len(row) != 2 or not row[0]:
            raise sheet.error(number, "expected two URLs: a page, and a page that it links to. Correct the row.")
    return [row for _, row in rows if not {cell.lower() for cell in row} <= _LINK_HEADERS]


def build_graph(path: Path, links_path: Path | None, min_searches: int) -> Graph:
    rows, (users, typed, pages), set_aside = _read(path)
    if not len(rows):
        raise InputError(f"{path} has no well-formed row. A log is UTF-8 text with the columns {', '.join(HEADER)}.")
    stems = _numbering()
    nothing = stems[""]
    query = np.array([stems[clean(text)] for text in typed], np.int32)[rows[:, 1]]
    order = np.lexsort((rows[:, 2], query, rows[:, 0]))
    rows, query = rows[order], query[order]
    search = np.append(True, np.diff(rows[:, 0]) | np.diff(query) | np.diff(rows[:, 2])) != 0  # its first row
    rare = (np.bincount(query[search], minlength=len(stems)) < min_searches)[query] & (query != nothing)
    set_aside["a query of no words but stop words"] = int((query == nothing).sum())
    set_aside[f"a query searched fewer than {min_searches} times"] = int(rare.sum())
    kept = ~rare & (query != nothing)
    if not kept.any():
        raise InputError(f"no query of {path} is searched {min_searches} times or more. Lower dataset.min_searches.")
    rows, query, search = rows[kept], query[kept], search[kept]
    links, click = _read_links(links_path) if links_path else [], rows[:, 3] >= 0
    user, user_place = _in_order(rows[:, 0], users)
    query, query_place = _in_order(query, list(stems))
    page, page_place = _in_order(rows[click, 3], pages, frozenset(url for link in links for url in link))
    linked = np.array([[page_place[url] for url in link] for link in links], np.int32).reshape(-1, 2)
    edges = {
        "searched": count_pairs(user[search], query[search], (len(user_place), len(query_place))),
        "led to": count_pairs(query[click], page, (len(query_place), len(page_place))),
        "clicked": count_pairs(user[click], page, (len(user_place), len(page_place))),
        "links to": count_pairs(linked[:, 0], linked[:, 1], (len(page_place), len(page_place))),
    }
    names = {"user": texts(user_place), "query": _commonest(query, rows[:, 1], typed), "page": texts(page_place)}
    return Graph(names, texts(query_place), edges, dict(+set_aside))


def _commonest(query: Array, spelling: Array, typed: list[str]) -> Array:
    """For each query, the way that it was most often typed (the first in sorted order on a tie), without tags."""
    used, first, counts = np.unique(spelling, return_index=True, return_counts=True)
    ranked = sorted(zip((-counts).tolist(), (typed[n] for n in used.tolist()), query[first].tolist(), strict=True))
    best = {code: text for _, text, code in reversed(ranked)}
    return texts(" ".join(untagged(best[code]).split()) for code in range(len(best)))
