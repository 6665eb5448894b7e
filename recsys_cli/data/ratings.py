"""The ratings table that every model is trained on."""

from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from recsys_cli.common.types import Array, Sparse
from recsys_cli.data.catalog import Catalog


@dataclass(frozen=True, eq=False)
class Pairs:
    """What a model is asked to score. It holds no rating, so a test rating cannot leak."""

    user: Array
    item: Array
    time: Array | None = None

    def __len__(self) -> int:
        return len(self.user)

    @classmethod
    def one(cls, user: int, item: int) -> "Pairs":
        return cls(np.array([user]), np.array([item]))

    @classmethod
    def crossing(cls, users: Array, items: Array) -> "Pairs":
        """Each of these users with each of these items, user by user."""
        return cls(np.repeat(users, len(items)), np.tile(items, len(users)))

    def take(self, rows: Array | slice) -> "Pairs":
        return Pairs(self.user[rows], self.item[rows], None if self.time is None else self.time[rows])


def liked_threshold(scale: tuple[float, float], stated: float | None) -> float:
    """Unless it is stated, three quarters up the scale: 4 on 1-5."""
    return scale[0] + 0.75 * (scale[1] - scale[0]) if stated is None else stated


def group_means(codes: Array, values: Array, size: int) -> Array:
    """The mean of `values` for each code; NaN for a code that has none."""
    return ratio(np.bincount(codes, values, size), np.bincount(codes, minlength=size))


def ratio(top: Array, bottom: Array, otherwise: float = np.nan, tiny: float = 1e-9) -> Array:
    """`top / bottom`, or `otherwise` where `bottom` is under `tiny`."""
    return np.divide(top, bottom, out=np.full(np.broadcast(top, bottom).shape, otherwise, float), where=bottom >= tiny)


@dataclass(frozen=True, eq=False)
class Ratings:
    """One row for each rating, sorted by user and then item. `user` and `item` are codes into the catalogs."""

    user: Array
    item: Array
    value: Array
    time: Array | None  # seconds since 1970; NaN where unknown
    users: Catalog
    items: Catalog
    declared_scale: tuple[float, float] | None = None

    def __len__(self) -> int:
        return len(self.value)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.users), len(self.items)

    @cached_property
    def pairs(self) -> Pairs:
        return Pairs(self.user, self.item, self.time)

    @property
    def keys(self) -> Array:
        """One number for each (user, item), rising with the rows."""
        return self.user.astype(np.int64) * len(self.items) + self.item

    @cached_property
    def scale(self) -> tuple[float, float]:
        return self.declared_scale or (float(self.value.min()), float(self.value.max()))

    @cached_property
    def levels(self) -> Array:
        return np.unique(self.value)

    @cached_property
    def mean(self) -> float:
        return float(self.value.mean())

    @cached_property
    def user_counts(self) -> Array:
        return np.bincount(self.user, minlength=len(self.users))

    @cached_property
    def item_counts(self) -> Array:
        return np.bincount(self.item, minlength=len(self.items))

    @cached_property
    def user_means(self) -> Array:
        return group_means(self.user, self.value, len(self.users))

    @cached_property
    def item_means(self) -> Array:
        return group_means(self.item, self.value, len(self.items))

    def knows_either(self, pairs: Pairs) -> Array:
        """Whether the user or the item of each pair has a rating."""
        return (self.user_counts[pairs.user] > 0) | (self.item_counts[pairs.item] > 0)

    def matrix(self, values: Array | None = None) -> Sparse:
        """Users × items, holding the ratings or other `values`. A rating of 0 is a stored entry."""
        starts = np.concatenate([[0], np.cumsum(self.user_counts)]).astype(np.int32)
        return sparse.csr_array((self.value if values is None else values, self.item, starts), self.shape)

    def take(self, rows: Array) -> "Ratings":
        time = None if self.time is None else self.time[rows]
        return replace(self, user=self.user[rows], item=self.item[rows], value=self.value[rows], time=time)

    def within(self, users: Array, items: Array, mask: Array) -> "Ratings":
        """The rows in `mask` that belong to these users and items (rising codes), numbered afresh."""
        if (len(users), len(items)) == self.shape:
            return self.take(np.flatnonzero(mask))
        user, item = _renumber(users, len(self.users)), _renumber(items, len(self.items))
        rows = np.flatnonzero(mask[: np.searchsorted(self.user, self.user.dtype.type(users[-1]), "right")])
        kept = self.take(rows[(user >= 0).take(self.user[rows]) & (item >= 0).take(self.item[rows])])
        return replace(
            kept,
            user=user.take(kept.user),
            item=item.take(kept.item),
            users=self.users.take(users),
            items=self.items.take(items),
        )

    def to_state(self) -> dict[str, Any]:
        state = _as_dict(self)
        return state | {"users": _as_dict(self.users), "items": _as_dict(self.items)}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> "Ratings":
        scale = state["declared_scale"] and tuple(state["declared_scale"])
        users, items = Catalog(**state["users"]), Catalog(**state["items"])
        return cls(state["user"], state["item"], state["value"], state["time"], users, items, scale)


def _as_dict(record: Any) -> dict[str, Any]:
    return {field.name: getattr(record, field.name) for field in fields(record)}


def _renumber(kept: Array, size: int) -> Array:
    codes = np.full(size, -1, np.int32)
    codes[kept] = np.arange(len(kept))
    return codes
