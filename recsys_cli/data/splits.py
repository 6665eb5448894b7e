"""Ways to divide ratings into training and test parts.

Splits work on the sorted table, so the order of rows in a file matters only to `official`.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, ClassVar, Literal, Self

import numpy as np
from pydantic import Field, NonNegativeInt, PositiveInt, model_validator

from recsys_cli.common.errors import InputError, unknown
from recsys_cli.common.schema import Names, Schema, parse
from recsys_cli.common.types import Array
from recsys_cli.data.ratings import Ratings

MAX_FOLDS = 1000


@dataclass(frozen=True)
class Fold:
    """Masks over the rows of the ratings table."""

    name: str
    train: Array
    test: Array


class Split(Schema):
    prefix: ClassVar[str] = "f"
    kind: str

    def test_masks(self, ratings: Ratings, file_rows: Array) -> Iterator[Array]:
        raise NotImplementedError

    def names(self) -> list[str]:
        return [f"{self.prefix}{number + 1}" for number in range(getattr(self, "folds", getattr(self, "repeats", 1)))]

    def cut(self, ratings: Ratings, file_rows: Array) -> list[Fold]:
        folds = []
        for name, test in zip(self.names(), self.test_masks(ratings, file_rows), strict=True):
            if test.all() or not test.any():
                raise InputError(
                    f"split: {self.kind} leaves fold {name} no {'training' if test.any() else 'test'} rating of the "
                    f"{len(ratings)} there are. Change the split's settings or use more data."
                )
            folds.append(Fold(name, ~test, test))
        return folds


class Seeded(Split):
    seed: NonNegativeInt = Field(default=0, description="Seed of the random choice.")

    def shuffled(self, size: int, repeat: int = 0) -> Array:
        return np.random.default_rng([self.seed, repeat]).permutation(size)


class Official(Split):
    """MovieLens 100K's u1-u5: fold k tests on the k-th fifth of the file's rows."""

    prefix: ClassVar[str] = "u"
    folds: ClassVar[int] = 5
    kind: Literal["official"]

    def test_masks(self, ratings: Ratings, file_rows: Array) -> Iterator[Array]:
        block = np.argsort(np.argsort(file_rows)) * self.folds // len(ratings)
        return (block == fold for fold in range(self.folds))


class Given(Split):
    """Training and test files made elsewhere."""

    kind: Literal["given"]
    train: Names = Field(min_length=1, description="The training file, or one for each fold.")
    test: Names = Field(min_length=1, description="The test file, or one for each fold.")

    @property
    def folds(self) -> int:
        return len(self.train)

    @model_validator(mode="after")
    def _paired(self) -> Self:
        if len(self.train) != len(self.test):
            raise ValueError("give as many test files as train files.")
        return self


class KFold(Seeded):
    """Each rating is tested once."""

    kind: Literal["kfold"]
    folds: int = Field(default=5, ge=2, le=MAX_FOLDS, description="Number of folds.")

    def test_masks(self, ratings: Ratings, file_rows: Array) -> Iterator[Array]:
        place = self.shuffled(len(ratings)) % self.folds
        return (place == fold for fold in range(self.folds))


class Repeated(Seeded):
    repeats: int = Field(default=1, ge=1, le=MAX_FOLDS, description="Number of independent draws.")


class Holdout(Repeated):
    """A random share of the ratings is tested."""

    kind: Literal["holdout"]
    test: float = Field(default=0.2, gt=0, lt=1, description="Share of the ratings to test on.")

    def test_masks(self, ratings: Ratings, file_rows: Array) -> Iterator[Array]:
        return (self.shuffled(len(ratings), n) < round(self.test * len(ratings)) for n in range(self.repeats))


class LeaveOut(Repeated):
    """n random ratings of each user who has more than n are tested."""

    kind: Literal["leave-n-out"]
    n: PositiveInt = Field(default=1, description="Test ratings for each user.")

    def test_masks(self, ratings: Ratings, file_rows: Array) -> Iterator[Array]:
        return (_first_of_each_user(ratings, self.n, self.shuffled(len(ratings), n)) for n in range(self.repeats))


class LastN(Seeded):
    """The latest n ratings of each user who has more than n are tested; the seed breaks ties in time."""

    kind: Literal["last-n"]
    n: PositiveInt = Field(default=1, description="Test ratings for each user.")

    def test_masks(self, ratings: Ratings, file_rows: Array) -> Iterator[Array]:
        yield _first_of_each_user(ratings, self.n, self.shuffled(len(ratings)), -_times(ratings, self.kind))


class TimeCut(Split):
    """Everything from one moment on is tested."""

    kind: Literal["time"]
    at: datetime | None = Field(
        default=None, description="First moment of the test part: a date (UTC) or epoch seconds."
    )
    test: float = Field(default=0.2, gt=0, lt=1, description="Without `at`, the latest share to test on.")

    def test_masks(self, ratings: Ratings, file_rows: Array) -> Iterator[Array]:
        times = _times(ratings, self.kind)
        if self.at:
            yield times >= self.at.replace(tzinfo=self.at.tzinfo or UTC).timestamp()
        else:
            yield times >= np.quantile(times, 1 - self.test, method="higher")


class Cold(Seeded):
    """Each user (or item) is new in one fold: all but `keep` of their ratings are tested."""

    kind: Literal["cold-user", "cold-item"]
    folds: int = Field(default=5, ge=2, le=MAX_FOLDS, description="Number of folds.")
    keep: NonNegativeInt = Field(default=0, description="Ratings of a new user or item that stay in training.")

    def test_masks(self, ratings: Ratings, file_rows: Array) -> Iterator[Array]:
        group = ratings.user if self.kind == "cold-user" else ratings.item
        present, code = np.unique(group, return_inverse=True)
        place = (self.shuffled(len(present)) % self.folds)[code]
        hidden = rank_within(group, self.shuffled(len(ratings), 1)) >= self.keep
        return ((place == fold) & hidden for fold in range(self.folds))


SPLITS: dict[str, type[Split]] = {
    "official": Official,
    "given": Given,
    "kfold": KFold,
    "holdout": Holdout,
    "leave-n-out": LeaveOut,
    "last-n": LastN,
    "time": TimeCut,
    "cold-user": Cold,
    "cold-item": Cold,
}


def parse_split(given: Any, where: str = "split") -> Split:
    settings = given if isinstance(given, dict) else {"kind": given}
    if str(settings.get("kind")) not in SPLITS:
        raise InputError(f"{where}.kind: {unknown('split', settings.get('kind', ''), SPLITS)}")
    return parse(SPLITS[settings["kind"]], settings, where)


def rank_within(group: Array, *keys: Array) -> Array:
    """Each row's place within its group, from 0, ordered by `keys` (the last one first)."""
    order = np.lexsort((*keys, group))
    counts = np.bincount(group)
    rank = np.empty(len(group), np.int64)
    rank[order] = np.arange(len(group)) - np.repeat(np.cumsum(counts) - counts, counts)
    return rank


def _first_of_each_user(ratings: Ratings, n: int, *keys: Array) -> Array:
    return (rank_within(ratings.user, *keys) < n) & (ratings.user_counts[ratings.user] > n)


def _times(ratings: Ratings, kind: str) -> Array:
    if ratings.time is None or np.isnan(ratings.time).any():
        raise InputError(
            f"split: {kind} needs a timestamp on every rating. Name the column in dataset.columns, or choose "
            "another split."
        )
    return ratings.time


def k_core(ratings: Ratings, per_user: int, per_item: int) -> Array:
    """The rows left once no user and no item has fewer ratings than its minimum."""
    rows = np.arange(len(ratings))
    while True:
        user, item = ratings.user[rows], ratings.item[rows]
        keep = (np.bincount(user)[user] >= per_user) & (np.bincount(item)[item] >= per_item)
        if keep.all():
            return rows
        rows = rows[keep]
