"""Read the verified MovieLens files. Their layout is fixed, so this needs neither guesswork nor pandas."""

import csv
import io
import re
from bisect import bisect
from pathlib import Path

import numpy as np

from recsys_cli.common.types import Array
from recsys_cli.data.catalog import Description
from recsys_cli.data.records import Coded, Records

GENRES_100K = (  # noqa: SIM905
    "unknown Action Adventure Animation Children's Comedy Crime Documentary Drama Fantasy Film-Noir Horror "
    "Musical Mystery Romance Sci-Fi Thriller War Western"
).split()
NO_GENRE = "(no genres listed)"
AGE_BANDS = (18, 25, 35, 45, 50, 56)


def read_ratings(path: Path) -> Records:
    content = path.read_bytes().replace(b"::", b",").replace(b"\t", b",")
    layout = [("user", "i4"), ("item", "i4"), ("value", "f8"), ("time", "i8")]
    rows = np.loadtxt(io.BytesIO(content), layout, delimiter=",", skiprows=int(path.suffix == ".csv"), ndmin=1)
    return Records(_coded(rows["user"]), _coded(rows["item"]), rows["value"].copy(), rows["time"].astype(float))


def _coded(numbers: Array) -> Coded:
    used = np.bincount(numbers) > 0
    return Coded((np.cumsum(used, dtype=np.int32) - 1)[numbers], [str(n) for n in np.flatnonzero(used).tolist()])


def _rows(path: Path, encoding: str) -> list[list[str]]:
    lines = path.read_text(encoding).strip("\n").split("\n")
    if path.suffix == ".csv":
        return list(csv.reader(lines[1:]))
    return [line.split("::" if path.suffix == ".dat" else "|") for line in lines]


def year_traits(title: str) -> list[str]:
    """The decade and half-decade of a title that ends in its year."""
    found = re.search(r"\((\d{4})\)\s*$", title)
    return [f"decade={int(found[1]) // 10}", f"half-decade={int(found[1]) // 5}"] if found else []


def age_band(age: float) -> str:
    return f"age={bisect(AGE_BANDS, age)}"


def read_items(path: Path, encoding: str) -> dict[str, Description]:
    items = {}
    for item, title, *rest in _rows(path, encoding):
        if path.name == "u.item":
            genres = [genre for genre, flag in zip(GENRES_100K, rest[3:], strict=True) if flag == "1"]
        else:
            genres = [genre for genre in rest[0].split("|") if genre != NO_GENRE]
        items[item] = Description(title.strip(), genres, year_traits(title))
    return items


def read_users(path: Path, encoding: str) -> dict[str, Description]:
    users = {}
    for user, first, second, occupation, _ in _rows(path, encoding):
        age, gender = (first, second) if path.name == "u.user" else (second, first)
        users[user] = Description(traits=[age_band(int(age)), f"gender={gender}", f"occupation={occupation}"])
    return users
