"""From the `dataset` and `split` keys to ratings and folds."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from recsys_cli.common.errors import InputError, log, plural
from recsys_cli.common.files import checksum
from recsys_cli.common.text import require_file
from recsys_cli.common.types import Array
from recsys_cli.data import download, movielens
from recsys_cli.data.catalog import Description
from recsys_cli.data.known import KNOWN, folder_of
from recsys_cli.data.ratings import Ratings
from recsys_cli.data.records import REPEATS, Records, catalogs, latest_rows, tabulate
from recsys_cli.data.spec import DatasetSpec
from recsys_cli.data.splits import Fold, Given, Split, k_core

ALL = "all"  # the fold that trains on every rating


@dataclass(frozen=True)
class Dataset:
    ratings: Ratings
    folds: list[Fold]
    set_aside: dict[str, int]

    def fold(self, name: str) -> Fold:
        if name != ALL:
            return next(fold for fold in self.folds if fold.name == name)
        once = np.zeros(len(self.ratings), bool)
        once[latest_rows(self.ratings)] = True  # given folds list the same pair more than once
        return Fold(ALL, once, np.zeros_like(once))


@dataclass(frozen=True)
class Source:
    """Where the data is. Its checksums are known without parsing it."""

    spec: DatasetSpec
    split: Split
    base: Path

    def path(self, name: str) -> Path:
        return self.base / Path(name).expanduser()

    @cached_property
    def checksums(self) -> dict[str, str]:
        spec = self.spec
        own = [*self._rating_files, *(side.file for side in (spec.items, spec.users) if side)]
        found = {name: checksum(require_file(self.path(name))) for name in own}
        return (download.ensure(spec.name) if spec.name else {}) | found

    @property
    def _rating_files(self) -> list[str]:
        if isinstance(self.split, Given):
            return [name for pair in zip(self.split.train, self.split.test, strict=True) for name in pair]
        return [self.spec.ratings] if self.spec.ratings else []

    def load(self, folds: bool = True) -> Dataset:
        self.checksums  # noqa: B018 - fetches and verifies
        files = self._records()
        users, items = catalogs(files, self._described("user", files), self._described("item", files))
        scale = self.spec.scale or (KNOWN[self.spec.name].scale if self.spec.name else None)
        tables = [tabulate(records, users, items, scale) for records in files]
        set_aside: dict[str, int] = {}
        for records, (table, _) in zip(files, tables, strict=True):
            for reason, count in (records.set_aside | {REPEATS: len(records.value) - len(table)}).items():
                set_aside[reason] = set_aside.get(reason, 0) + count
        if isinstance(self.split, Given):
            ratings, cut = self._given([table for table, _ in tables])
        else:
            ratings, file_rows = self._filtered(*tables[0])
            set_aside["under the k-core minimum"] = len(tables[0][0]) - len(ratings)
            cut = self.split.cut(ratings, file_rows) if folds else []
        set_aside = {reason: count for reason, count in set_aside.items() if count}
        for reason, count in set_aside.items():
            log.info(f"Set aside {plural(count, 'row')}: {reason}.")
        return Dataset(ratings, cut, set_aside)

    def _records(self) -> list[Records]:
        if self._rating_files:
            from recsys_cli.data.table import read_ratings

            return [read_ratings(self.path(name), self.spec) for name in self._rating_files]
        name = str(self.spec.name)
        records = movielens.read_ratings(folder_of(name) / KNOWN[name].ratings)
        if (scale := self.spec.scale) and (records.value.min() < scale[0] or records.value.max() > scale[1]):
            raise InputError(f"dataset.scale does not hold every rating of {name}. Remove it.")
        return [records]

    def _described(self, side: str, files: list[Records]) -> dict[str, Description]:
        if own := getattr(self.spec, f"{side}s"):
            from recsys_cli.data.sidefile import read_side

            rated = {name for records in files for name in getattr(records, side).names}
            return read_side(self.path(own.file), own, side, rated)
        if self.spec.name and (file := getattr(KNOWN[self.spec.name], f"{side}s")):
            read = movielens.read_users if side == "user" else movielens.read_items
            return read(folder_of(self.spec.name) / file, KNOWN[self.spec.name].encoding)
        return {}

    def _filtered(self, ratings: Ratings, file_rows: Array) -> tuple[Ratings, Array]:
        if self.spec.min_user_ratings == self.spec.min_item_ratings == 1:
            return ratings, file_rows
        rows = k_core(ratings, self.spec.min_user_ratings, self.spec.min_item_ratings)
        if not len(rows):
            raise InputError("no rating survives dataset.min_user_ratings and min_item_ratings. Lower them.")
        users, items = np.unique(ratings.user[rows]), np.unique(ratings.item[rows])
        return ratings.within(users, items, np.ones(len(ratings), bool)), file_rows[rows]

    def _given(self, tables: list[Ratings]) -> tuple[Ratings, list[Fold]]:
        names = self._rating_files
        for index in range(0, len(tables), 2):
            if shared := len(np.intersect1d(tables[index].keys, tables[index + 1].keys, assume_unique=True)):
                raise InputError(
                    f"{names[index]} and {names[index + 1]} share {plural(shared, 'user-item pair')}, so the test "
                    "would leak into training. Remove them from one file."
                )
        times = [np.full(len(table), np.nan) if table.time is None else table.time for table in tables]
        joined = replace(
            tables[0],
            time=np.concatenate(times) if any(table.time is not None for table in tables) else None,
            user=np.concatenate([table.user for table in tables]),
            item=np.concatenate([table.item for table in tables]),
            value=np.concatenate([table.value for table in tables]),
        )
        order = np.argsort(joined.keys, kind="stable")
        origin = np.repeat(np.arange(len(tables)), list(map(len, tables)))[order]
        folds = [Fold(name, origin == 2 * n, origin == 2 * n + 1) for n, name in enumerate(self.split.names())]
        return joined.take(order), folds
