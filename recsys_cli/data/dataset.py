"""From the `dataset` and `split` keys to ratings and folds."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from recsys_cli.common import archive
from recsys_cli.common.errors import InputError, log, plural
from recsys_cli.common.files import checksum, digest, source_digest
from recsys_cli.common.text import require_file
from recsys_cli.common.types import Array
from recsys_cli.data import download, movielens
from recsys_cli.data.catalog import Description
from recsys_cli.data.graph import Graph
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


def _announced(set_aside: dict[str, int]) -> dict[str, int]:
    for reason, count in set_aside.items():
        log.info(f"Set aside {plural(count, 'row')}: {reason}.")
    return dict(set_aside)


@dataclass(frozen=True)
class Source:
    """Where the data is. Its checksums are known without parsing it."""

    spec: DatasetSpec
    split: Split
    base: Path
    out: Path  # where a click log's graph is kept

    def path(self, name: str) -> Path:
        return self.base / Path(name).expanduser()

    @cached_property
    def checksums(self) -> dict[str, str]:
        spec = self.spec
        own = [*self._rating_files, *(side.file for side in (spec.items, spec.users) if side)]
        own += [name for name in (spec.clicks, spec.links) if name]
        found = {name: checksum(require_file(self.path(name))) for name in own}
        return (download.ensure(spec.name) if spec.name else {}) | found

    @property
    def _rating_files(self) -> list[str]:
        if isinstance(self.split, Given):
            return [name for pair in zip(self.split.train, self.split.test, strict=True) for name in pair]
        return [self.spec.ratings] if self.spec.ratings else []

    @cached_property
    def graph(self) -> Graph:
        """Built once, and read back for as long as the log, the settings and the code are the same."""
        spec, stored = self.spec, self.out / "graph.npz"
        if not spec.clicks:
            raise InputError("this config has no click log. Name one with `dataset: {clicks: FILE}`.")
        key = digest(list(self.checksums.values()), spec.min_searches, source_digest())
        with suppress(archive.UnreadableError):
            if (content := archive.load(stored, "graph")).pop("key") == key:
                return Graph(**content)
        from recsys_cli.data.clicks import build_graph

        graph = build_graph(self.path(spec.clicks), self.path(spec.links) if spec.links else None, spec.min_searches)
        archive.save(stored, "graph", vars(graph) | {"key": key})
        _announced(graph.set_aside)
        return graph

    def load(self, folds: bool = True) -> Dataset:
        dataset, file_rows = self._read
        if folds and not isinstance(self.split, Given):
            return replace(dataset, folds=self.split.cut(dataset.ratings, file_rows))
        return dataset

    @cached_property
    def _read(self) -> tuple[Dataset, Array]:
        self.checksums  # noqa: B018 - fetches and verifies
        if self.spec.clicks:
            ratings = self.graph.ratings()
            tables, set_aside = [(ratings, np.arange(len(ratings)))], Counter[str]()
        else:
            tables, set_aside = self._tables()
        if isinstance(self.split, Given):
            return Dataset(*self._given([table for table, _ in tables]), _announced(+set_aside)), tables[0][1]
        ratings, file_rows = self._filtered(*tables[0])
        set_aside["under the k-core minimum"] = len(tables[0][0]) - len(ratings)
        dropped = (self.graph.set_aside if self.spec.clicks else {}) | _announced(+set_aside)
        return Dataset(ratings, [], dropped), file_rows

    def _tables(self) -> tuple[list[tuple[Ratings, Array]], Counter[str]]:
        files = self._records()
        users, items = catalogs(files, self._described("user", files), self._described("item", files))
        scale = self.spec.scale or (KNOWN[self.spec.name].scale if self.spec.name else None)
        tables, set_aside = [tabulate(records, users, items, scale) for records in files], Counter[str]()
        for records, (table, _) in zip(files, tables, strict=True):
            set_aside.update(records.set_aside | {REPEATS: len(records.value) - len(table)})
        return tables, set_aside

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
