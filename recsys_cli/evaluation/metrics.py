"""Every metric. Each is the mean of one number per test rating or per user, so one bootstrap serves them all."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np

from recsys_cli.common.errors import InputError
from recsys_cli.common.types import Array
from recsys_cli.data.ratings import Ratings, ratio


@dataclass(frozen=True)
class Scored:
    """Predictions beside the truth."""

    truth: Array
    predicted: Array
    scale: tuple[float, float]
    liked: float
    levels: Callable[[], Array]  # the ratings that occur in training
    extras: Mapping[str, Array]

    @cached_property
    def error(self) -> Array:
        return np.abs(self.predicted - self.truth)


@dataclass(frozen=True)
class Listed:
    """Recommendation lists beside the liked test items. Arrays have an entry for each user in `users`."""

    users: Array
    hits: Array
    gain: Array
    relevant: Array
    length: Array
    top: int | None
    catalogue_share: float

    @classmethod
    def build(cls, test: Ratings, liked: float, user: Array, item: Array, top: int | None) -> "Listed":
        """`user` and `item` hold every list, grouped by rising user and best first."""
        relevant = test.take(test.value >= liked)
        users, size = np.flatnonzero(relevant.user_counts), len(test.users)
        hit = np.isin(user.astype(np.int64) * len(test.items) + item, relevant.keys)
        rank = np.arange(len(user)) - np.searchsorted(user, user)
        hits, gain, length = (np.bincount(user, each, size)[users] for each in (hit, hit / np.log2(rank + 2), None))
        return cls(users, hits, gain, relevant.user_counts[users], length, top, len(np.unique(item)) / len(test.items))


def _root_mean(squares: Array) -> Array:
    """Numbers whose mean is the root of the mean square, and which move as it does to first order."""
    root = np.sqrt(squares.mean())
    return (root + squares / root) / 2 if root else squares


def _pooled(top: Array, bottom: Array) -> Array:
    """Likewise for Σ top / Σ bottom."""
    if not bottom.any():
        return np.zeros(len(top))
    share = top.sum() / bottom.sum()
    return share + (top - share * bottom) / bottom.mean()


def _relative(scored: Scored) -> Array:
    if not scored.truth.all():
        raise InputError("relative_error divides by the rating, and a test rating is 0. Remove it from metrics.")
    return scored.error / np.abs(scored.truth)


def _like_error(scored: Scored) -> Array:
    """A prediction says 'liked' from an eighth of the scale below the threshold: 3.5 for 4 on 1-5."""
    says_liked = scored.predicted >= scored.liked - (scored.scale[1] - scored.scale[0]) / 8 - 1e-9
    return says_liked != (scored.truth >= scored.liked)


def _rounded(scored: Scored) -> Array:
    levels = scored.levels()
    nearest = levels[np.searchsorted((levels[1:] + levels[:-1]) / 2, scored.predicted + 1e-9)]
    return np.abs(nearest - scored.truth)


def _within(percent: int) -> Callable[[Scored], Array | None]:
    def inside(scored: Scored) -> Array | None:
        if f"low{percent}" not in scored.extras:
            return None
        return (scored.extras[f"low{percent}"] <= scored.truth) & (scored.truth <= scored.extras[f"high{percent}"])

    return inside


def _ndcg(lists: Listed) -> Array:
    ideal = np.cumsum(1 / np.log2(np.arange(lists.relevant.max()) + 2))
    return lists.gain / ideal[np.minimum(lists.relevant, lists.top or lists.relevant) - 1]


@dataclass(frozen=True)
class Metric:
    title: str
    terms: Callable[[Any], Array | None]  # None where a model has no such output
    better: Literal["lower", "higher"] | None = "lower"
    ranking: bool = False

    @property
    def sign(self) -> int:
        """Multiply by this, and less is better."""
        return -1 if self.better == "higher" else 1


METRICS = {
    "mae": Metric("MAE", lambda s: s.error),
    "rmse": Metric("RMSE", lambda s: _root_mean(s.error**2)),
    "mse": Metric("MSE", lambda s: s.error**2),
    "nmae": Metric("NMAE", lambda s: s.error / ((s.scale[1] - s.scale[0]) or 1)),
    "relative_error": Metric("relative error", _relative),
    "like_error": Metric("like/dislike error", _like_error),
    "mae_rounded": Metric("MAE, rounded", _rounded),
    "rmse_of_mean": Metric(
        "RMSE of the mean", lambda s: _root_mean((s.extras.get("mean", s.predicted) - s.truth) ** 2)
    ),
    "coverage": Metric("coverage", lambda s: s.extras["covered"], None),
    "within_80": Metric("inside 80% interval", _within(80), None),
    "within_90": Metric("inside 90% interval", _within(90), None),
    "expected_80": Metric("expected in 80% interval", lambda s: s.extras.get("mass80"), None),
    "expected_90": Metric("expected in 90% interval", lambda s: s.extras.get("mass90"), None),
    "precision": Metric(
        "precision", lambda s: s.hits / s.top if s.top else ratio(s.hits, s.length, 0.0), "higher", True
    ),
    "recall": Metric("recall", lambda s: s.hits / s.relevant, "higher", True),
    "ndcg": Metric("NDCG", _ndcg, "higher", True),
    "hit_rate": Metric("hit rate", lambda s: s.hits > 0, "higher", True),
    "list_precision": Metric("hits per recommendation", lambda s: _pooled(s.hits, s.length), "higher", True),
    "list_length": Metric("list length", lambda s: s.length, None, True),
    "catalog_coverage": Metric("catalogue coverage", lambda s: np.array([s.catalogue_share]), None, True),
}
