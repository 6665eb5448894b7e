"""The data sets that `download` knows, with their checksums."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from recsys_cli.common.errors import InputError, unknown

GROUPLENS = "https://files.grouplens.org/datasets/movielens"
CITATION = (
    "F. M. Harper and J. A. Konstan (2015). The MovieLens Datasets: History and Context. "
    "ACM Transactions on Interactive Intelligent Systems 5(4)."
)
LICENCE = (
    "MovieLens is GroupLens Research's, for research use. Credit it in what you publish. Commercial use needs "
    "their permission, and so does redistribution of most editions: see grouplens.org/datasets/movielens."
)


@dataclass(frozen=True)
class Known:
    """Where member checksums are known they are verified, so a repacked zip serves; otherwise the zip is."""

    ratings: str
    items: str
    users: str | None = None
    scale: tuple[float, float] = (0.5, 5.0)
    encoding: str = "utf-8"
    members: dict[str, str] = field(default_factory=dict)
    archive: str | None = None

    @property
    def files(self) -> list[str]:
        return [name for name in (self.ratings, self.items, self.users) if name]


KNOWN = {
    "ml-100k": Known(
        "u.data",
        "u.item",
        "u.user",
        (1.0, 5.0),
        "latin-1",
        {
            "u.data": "06416e597f82b7342361e41163890c81036900f418ad91315590814211dca490",
            "u.item": "553841ebc7de3a0fd0d6b62a204ea30c1e651aacfb2814c7a6584ac52f2c5701",
            "u.user": "f120e114da2e8cf314fd28f99417c94ae9ddf1cb6db8ce0e4b5995d40e90e62c",
        },
    ),
    "ml-1m": Known(
        "ratings.dat",
        "movies.dat",
        "users.dat",
        (1.0, 5.0),
        "latin-1",
        {
            "ratings.dat": "506d64ca44484487c11dc2d9a28de5c54948213e6b96285e298afe28d6ea4e0f",
            "movies.dat": "0140fc2356357c1a851d0f52e893a1e4d3696df632c4141cea8d5bc3d621f0b9",
            "users.dat": "1dc3a95300cb19f7c10e027daf29b8cdf1d908dab65b5edfb45950aa389a10a3",
        },
    ),
    "ml-10m": Known(
        "ratings.dat", "movies.dat", archive="813c411ccb6122564edfe752e7f80c4dcc5aa25fa94c93622f6877a7ba252862"
    ),
    "ml-20m": Known(
        "ratings.csv", "movies.csv", archive="96f243c338a8665f6bcc89c53edf6ee39162a846940de6b7c8c48aeada765ff3"
    ),
    "ml-25m": Known(
        "ratings.csv", "movies.csv", archive="8b21cfb7eb1706b4ec0aac894368d90acf26ebdfb6aced3ebd4ad5bd1eb9c6aa"
    ),
    "ml-32m": Known(
        "ratings.csv", "movies.csv", archive="e4a68655d7386b8f95f2f2424b2ff975dfdd15ffd59e0d864a14dca43e99d6ee"
    ),
    "ml-latest-small": Known(
        "ratings.csv",
        "movies.csv",
        members={
            "ratings.csv": "aa289ca83157595d0df6aea1be6a4ded676ddc4385472e8313a8ed9805352646",
            "movies.csv": "5a5f32dd9bb3797b8e728a1b98958789d2b13f294a69fdfbc5727f8a9611aa07",
        },
    ),
}


def lookup(name: str) -> Known:
    if name not in KNOWN:
        raise InputError(unknown("data set", name, KNOWN))
    return KNOWN[name]


def folder_of(name: str) -> Path:
    return Path(os.environ.get("RECSYS_DATA") or "data").expanduser() / name
