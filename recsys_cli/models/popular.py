"""The ranking that any personal one should beat."""

import numpy as np

from recsys_cli.common.types import Array
from recsys_cli.models.base import Model, Reason, Settings


class Popular(Model[Settings]):
    """Rank items by their number of training ratings."""

    rates = False

    def scores(self, users: Array) -> Array:
        counts = self.train.item_counts
        return np.tile(np.where(counts > 0, counts, np.nan), (len(users), 1))

    def explain(self, user: int, item: int) -> list[Reason]:
        return [Reason("count", "ratings of the item", value=self.train.item_counts[item])]
