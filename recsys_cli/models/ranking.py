"""From scores to top-K lists."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from pydantic import Field

from recsys_cli.common.schema import CountOrAll, Schema
from recsys_cli.common.types import Array
from recsys_cli.data.ratings import Ratings, ratio
from recsys_cli.models.matrices import blocks

SCORE_DIGITS = 9  # scores that agree this far are tied


class Ranking(Schema):
    top: CountOrAll = Field(default=10, description="List length K, or `all` for everything that a model recommends.")
    damping: float = Field(
        default=5.0,
        ge=0,
        description="Rank a predicted rating as if the item also had this many ratings at the bottom of the scale.",
    )
    keep_rated: bool = Field(default=False, description="Let a list hold items that the user has rated.")


@dataclass(frozen=True)
class Lists:
    """Grouped by rising user, best first."""

    user: Array
    item: Array
    score: Array


def trust(train: Ratings, damping: float) -> Array:
    """For each item, the share of a predicted rating's height above the scale's bottom that counts."""
    return ratio(train.item_counts, train.item_counts + damping, 1.0)


def damped(train: Ratings, predicted: Array, damping: float) -> Array:
    """Users × items scores in which an item that one person gave 5 cannot lead."""
    return train.scale[0] + (predicted - train.scale[0]) * trust(train, damping)


def best_first(scores: Array, popularity: Array, top: int | None) -> tuple[Array, Array]:
    """Rows and columns of each row's top scores. NaN is never listed; ties go to the more rated, then the lower id."""
    cost = np.nan_to_num(-np.round(scores, SCORE_DIGITS), nan=np.inf)
    limit = np.partition(cost, top - 1, axis=1)[:, top - 1, None] if top and top < cost.shape[1] else np.inf
    row, column = np.nonzero((cost <= limit) & (cost < np.inf))
    order = np.lexsort((-popularity[column], cost[row, column], row))
    order = order[np.arange(len(row)) - np.searchsorted(row, row) < (top or cost.shape[1])]
    return row[order], column[order]


def top_lists(train: Ratings, users: Array, scores_of: Callable[[Array], Array], ranking: Ranking) -> Lists:
    found = [(np.empty(0, np.int32), np.empty(0, np.int32), np.empty(0))]
    rated = train.matrix(np.ones(len(train), bool))
    for part in blocks(len(users), len(train.items), 2**21):
        scores = np.array(scores_of(users[part]), float)
        if not ranking.keep_rated:
            scores[rated[users[part]].nonzero()] = np.nan
        row, item = best_first(scores, train.item_counts, ranking.top)
        found.append((users[part][row].astype(np.int32), item.astype(np.int32), scores[row, item]))
    return Lists(*(np.concatenate(column) for column in zip(*found, strict=True)))
