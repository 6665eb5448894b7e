"""Ratings as a file lists them, and how they become the sorted table."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from recsys_cli.common.types import Array
from recsys_cli.data.catalog import Catalog, Description
from recsys_cli.data.ratings import Ratings

REPEATS = "an earlier rating of a repeated user-item pair"


@dataclass(frozen=True)
class Coded:
    """A column of text: row n holds `names[codes[n]]`."""

    codes: Array
    names: Sequence[str]

    def take(self, rows: Array) -> "Coded":
        """These rows, without the names that they no longer use."""
        codes = self.codes[rows]
        used = np.bincount(codes, minlength=len(self.names)) > 0
        return Coded(
            (np.cumsum(used, dtype=np.int32) - 1)[codes], [self.names[n] for n in np.flatnonzero(used).tolist()]
        )

    def in_catalog(self, catalog: Catalog) -> Array:
        return catalog.codes(self.names)[self.codes]


@dataclass(frozen=True)
class Records:
    """The ratings of one file, in its order, and how many rows were set aside for each reason."""

    user: Coded
    item: Coded
    value: Array
    time: Array | None = None
    set_aside: dict[str, int] = field(default_factory=dict)


def catalogs(
    files: Sequence[Records], users: Mapping[str, Description], items: Mapping[str, Description]
) -> tuple[Catalog, Catalog]:
    return (
        Catalog.build((name for records in files for name in records.user.names), users),
        Catalog.build((name for records in files for name in records.item.names), items),
    )


def tabulate(
    records: Records, users: Catalog, items: Catalog, scale: tuple[float, float] | None
) -> tuple[Ratings, Array]:
    """The sorted table, and the place that each of its rows had in the file."""
    user, item = records.user.in_catalog(users), records.item.in_catalog(items)
    listed = Ratings(user, item, records.value, records.time, users, items, scale)
    rows = latest_rows(listed)
    return listed.take(rows), rows


def latest_rows(listed: Ratings) -> Array:
    """One row for each pair, in pair order: the latest by time, and failing that the last listed."""
    keys = listed.keys
    order = np.argsort(keys)
    last = np.append(np.diff(keys[order]) != 0, True)
    if not last.all():
        time = np.zeros(len(keys)) if listed.time is None else np.nan_to_num(listed.time, nan=-np.inf)
        order = np.lexsort((time, keys))
    return order[last]
