"""The three means that any model should beat."""

import numpy as np

from recsys_cli.common.types import Array
from recsys_cli.data.ratings import Pairs
from recsys_cli.models.base import Model, Reason, Settings


class GlobalMean(Model[Settings]):
    """The mean of all training ratings."""

    def predict(self, pairs: Pairs) -> Array:
        return np.full(len(pairs), self.train.mean)

    def explain(self, user: int, item: int) -> list[Reason]:
        return [Reason("mean", "all ratings", value=self.train.mean)]


class UserMean(Model[Settings]):
    """The mean of the user's training ratings."""

    def predict(self, pairs: Pairs) -> Array:
        return self.train.user_means[pairs.user]

    def explain(self, user: int, item: int) -> list[Reason]:
        return [Reason("mean", "the user's ratings", value=self.train.user_means[user])]


class ItemMean(Model[Settings]):
    """The mean of the item's training ratings."""

    def predict(self, pairs: Pairs) -> Array:
        return self.train.item_means[pairs.item]

    def explain(self, user: int, item: int) -> list[Reason]:
        return [Reason("mean", "the item's ratings", value=self.train.item_means[item])]
