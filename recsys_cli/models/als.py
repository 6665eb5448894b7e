"""Biased matrix factorisation by alternating least squares."""

import numpy as np
from pydantic import Field, NonNegativeInt, PositiveInt

from recsys_cli.common.types import Array
from recsys_cli.data.ratings import Pairs
from recsys_cli.models.base import Model, Reason, Settings
from recsys_cli.models.bias import Baseline
from recsys_cli.models.factors import REAL, Side, pair_scores


class AlsSettings(Settings):
    rank: int = Field(default=12, ge=1, le=256, description="Number of factors.")
    regularization: float = Field(default=12.0, gt=0, description="Penalty on factors, for ratings scaled to SD 1.")
    bias_regularization: float = Field(default=5.0, gt=0, description="Penalty on biases.")
    epochs: PositiveInt = Field(default=10, description="Rounds of solving for users, then items.")
    seed: NonNegativeInt = Field(default=0, description="Seed of the starting factors.")


class Als(Model[AlsSettings]):
    """Biases and factors, solved for users and for items in turn.

    r(u, i) = μ + b(u) + b(i) + p(u)·q(i), minimising squared error plus ridge penalties (Koren, Bell and
    Volinsky 2009).
    """

    def fit(self) -> None:
        train, settings = self.train, self.settings
        self.unit = float(train.value.std()) or 1.0
        targets = ((train.value - train.mean) / self.unit).astype(REAL)
        penalty = np.array([settings.bias_regularization] + [settings.regularization] * settings.rank, REAL)
        users, items = Side(train, True), Side(train, False)
        self.items = np.random.default_rng(settings.seed).normal(0, 0.1, (train.shape[1], len(penalty))).astype(REAL)
        self.items[:, 0] = np.bincount(train.item, targets, train.shape[1]) / (train.item_counts + penalty[0])
        for _ in range(settings.epochs):
            self.users, _ = users.solve(targets, self.items, penalty)
            self.items, _ = items.solve(targets, self.users, penalty)

    def predict(self, pairs: Pairs) -> Array:
        rating = self.train.mean + self.unit * pair_scores(self.users, self.items, pairs).astype(float)
        return np.where(self.train.knows_either(pairs), rating, np.nan)

    def explain(self, user: int, item: int) -> list[Reason]:
        biases = Baseline(self.train, self.unit * self.users[:, 0], self.unit * self.items[:, 0]).reasons(user, item)
        match = self.unit * float(self.users[user, 1:] @ self.items[item, 1:])
        return [*biases, Reason("factors", "the user's with the item's", value=match)]

    def memory(self, ranking: bool) -> int:
        return 4 * max(self.train.shape) * (self.settings.rank + 4) ** 2
