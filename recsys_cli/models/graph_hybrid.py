"""The hybrid of Chavan, Yawalkar and Patil."""

from functools import cached_property
from typing import Literal

import numpy as np
from pydantic import Field

from recsys_cli.common.types import Array
from recsys_cli.data.ratings import Pairs, liked_threshold, ratio
from recsys_cli.models.base import Model, Reason, Settings, finish
from recsys_cli.models.matrices import blocks
from recsys_cli.models.neighbourhood import TIE
from recsys_cli.models.slope_one import SlopeOne, SlopeOneSettings

QUANTILE_ROWS = 2000  # with more, a quantile is taken over the pairs of this many evenly spaced rows


class GraphHybridSettings(Settings):
    rule: Literal["hybrid", "similar-to-rated", "similar-to-liked"] = Field(
        default="hybrid", description="The paper's rule; or item cosine alone, from the user's rated or liked items."
    )
    weighted: bool = Field(default=False, description="Fill with weighted Slope One; the paper's is plain.")
    item_threshold: float = Field(default=0.95, ge=-1, le=1, description="Items with a higher cosine are similar.")
    user_threshold: float = Field(default=0.6, ge=-1, le=1, description="Users with a higher Pearson are similar.")
    item_quantile: float | None = Field(default=None, ge=0, le=1, description="The item threshold, as a quantile.")
    user_quantile: float | None = Field(default=None, ge=0, le=1, description="The user threshold, as a quantile.")
    min_score: float | None = Field(
        default=None, description="The score that passes an item on; three quarters up the scale (4 of 5) if left out."
    )


class Likeness:
    """Cosines of dense rows, and which of them pass a threshold."""

    def __init__(self, rows: Array, threshold: float, quantile: float | None) -> None:
        self.unit = ratio(rows, np.linalg.norm(rows, axis=1, keepdims=True), 0.0)
        sample = np.flatnonzero(self.unit.any(axis=1))
        if quantile is not None and len(sample) > 1:
            sample = self.unit[sample[:: -(-len(sample) // QUANTILE_ROWS)]]
            threshold = float(np.quantile((sample @ sample.T)[np.triu_indices(len(sample), 1)], quantile))
        self.threshold = threshold

    def values(self, rows: Array) -> Array:
        return self.unit[rows] @ self.unit.T

    def similar(self, rows: Array) -> Array:
        """No row is similar to itself."""
        passes = self.values(rows) > self.threshold + TIE
        passes[np.arange(len(rows)), rows] = False
        return passes


def _reaches(first: Array, second: Array) -> Array:
    """The product of two boolean matrices, through BLAS."""
    parts = blocks(second.shape[1], second.shape[0])
    return np.hstack([first.astype(np.float32) @ second[:, part].astype(np.float32) > 0 for part in parts])


class GraphHybrid(Model[GraphHybridSettings]):
    """Pass on what similar users score highly, with the items that are similar to it.

    Slope One fills the matrix; item cosine and user Pearson are taken on the filled matrix. When a user similar
    to v scores i highly, and i has similar items, v is offered i and those items, in the order of v's own
    filled scores. A predicted rating is Slope One's (Chavan, Yawalkar and Patil).
    """

    @cached_property
    def _slope_one(self) -> SlopeOne:
        return SlopeOne(SlopeOneSettings(weighted=self.settings.weighted), self.train)

    def predict(self, pairs: Pairs) -> Array:
        return self._slope_one.predict(pairs)

    @cached_property
    def _filled(self) -> Array:
        """A user or an item with no rating is left at 0, and so is similar to none."""
        train, filled = self.train, np.zeros(self.train.shape)
        users, items = np.flatnonzero(train.user_counts), np.flatnonzero(train.item_counts)
        for part in blocks(len(items), len(users), 2**20):
            pairs = Pairs.crossing(users, items[part])
            filled[pairs.user, pairs.item] = finish(train, pairs, self.outputs(pairs), "prediction").value
        filled[train.user, train.item] = train.value
        return filled

    @cached_property
    def _items(self) -> Likeness:
        return Likeness(self._filled.T, self.settings.item_threshold, self.settings.item_quantile)

    @cached_property
    def _users(self) -> Likeness:
        filled = self._filled[:, self.train.item_counts > 0]
        filled -= filled.mean(axis=1, keepdims=True)
        return Likeness(filled, self.settings.user_threshold, self.settings.user_quantile)

    def similarities(self) -> tuple[Likeness, Likeness]:
        """Of users, and of items."""
        return self._users, self._items

    @cached_property
    def _liked(self) -> Array:
        high = self._filled >= liked_threshold(self.train.scale, self.settings.min_score) - TIE
        return high & (self.train.item_counts > 0) & (self.train.user_counts > 0)[:, None]

    @cached_property
    def _brings(self) -> Array:
        """Items × items: those that come with each. Under the paper's rule, that includes itself."""
        items = np.arange(self.train.shape[1])
        similar = np.vstack([self._items.similar(items[part]) for part in blocks(len(items), len(items))])
        np.fill_diagonal(similar, similar.any(axis=1) & (self.settings.rule == "hybrid"))
        return similar

    def _seeds(self, users: Array) -> Array:
        if self.settings.rule == "hybrid":
            parts = blocks(len(users), self.train.shape[0])
            return np.vstack([_reaches(self._users.similar(users[part]), self._liked) for part in parts])
        rated = self.train.matrix(np.ones(len(self.train), bool))[users].toarray()
        return rated & self._liked[users] if self.settings.rule == "similar-to-liked" else rated

    def offers(self, users: Array) -> Array:
        return _reaches(self._seeds(users), self._brings)

    def explain(self, user: int, item: int) -> list[Reason]:
        train, one = self.train, np.array([user])
        seeds = np.flatnonzero(self._seeds(one)[0] & self._brings[:, item])
        if not len(seeds):
            return []
        cosines = self._items.values(np.array([item]))[0]
        seeds = seeds[np.argsort(-cosines[seeds], kind="stable")]
        reasons = [Reason("similar item", train.items.name(j), cosines[j]) for j in seeds.tolist() if j != item]
        if self.settings.rule != "hybrid":
            return reasons
        pearson, seed = self._users.values(one)[0], seeds[0]
        raters = np.flatnonzero(self._users.similar(one)[0] & self._liked[:, seed])
        about = "" if seed == item else f" on {train.items.name(seed)}"
        return reasons + [
            Reason("neighbour", f"user {train.users.ids[v]}{about}", pearson[v], self._filled[v, seed])
            for v in raters[np.argsort(-pearson[raters], kind="stable")]
        ]

    def memory(self, ranking: bool) -> int:
        users, items = self.train.shape
        return ranking * (34 * users * items + 2 * items**2)
