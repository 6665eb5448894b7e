"""The mean plus a user's and an item's bias: a model, and the baseline that others start from."""

from dataclasses import dataclass

import numpy as np
from pydantic import Field, PositiveInt

from recsys_cli.common.types import Array
from recsys_cli.data.ratings import Pairs, Ratings, ratio
from recsys_cli.models.base import Model, Reason, Settings
from recsys_cli.models.matrices import pattern


class BiasSettings(Settings):
    user_regularization: float = Field(default=15.0, ge=0, description="Pulls each user's bias toward 0.")
    item_regularization: float = Field(default=10.0, ge=0, description="Pulls each item's bias toward 0.")
    epochs: PositiveInt = Field(default=10, description="Rounds of solving for items, then users.")


@dataclass(frozen=True)
class Baseline:
    """What is expected of a rating before any neighbour or factor is asked."""

    train: Ratings
    user: Array
    item: Array

    def of(self, pairs: Pairs) -> Array:
        """NaN where neither the user nor the item has a training rating."""
        known = self.train.knows_either(pairs)
        return np.where(known, self.train.mean + self.user[pairs.user] + self.item[pairs.item], np.nan)

    def reasons(self, user: int, item: int) -> list[Reason]:
        return [
            Reason("mean", "all ratings", value=self.train.mean),
            Reason("bias", "the user", value=self.user[user]),
            Reason("bias", "the item", value=self.item[item]),
        ]


def fit_biases(train: Ratings, settings: BiasSettings) -> tuple[Array, Array]:
    centred = train.matrix(train.value - train.mean)
    rated, user, item = pattern(centred), np.zeros(train.shape[0]), np.zeros(train.shape[1])
    by_user, by_item = centred.sum(axis=1), centred.sum(axis=0)
    for _ in range(settings.epochs):
        item = ratio(by_item - user @ rated, train.item_counts + settings.item_regularization, 0.0)
        user = ratio(by_user - rated @ item, train.user_counts + settings.user_regularization, 0.0)
    return user, item


class Bias(Model[BiasSettings]):
    """The overall mean plus a bias for the user and one for the item.

    r(u, i) = μ + b(u) + b(i), by alternating regularised means (Koren 2010).
    """

    def fit(self) -> None:
        self.biases = fit_biases(self.train, self.settings)

    def predict(self, pairs: Pairs) -> Array:
        return Baseline(self.train, *self.biases).of(pairs)

    def explain(self, user: int, item: int) -> list[Reason]:
        return Baseline(self.train, *self.biases).reasons(user, item)
