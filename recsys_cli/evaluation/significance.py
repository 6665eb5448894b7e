"""Intervals and paired tests. Ratings by one user are not independent, so the user is the unit."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from recsys_cli.common.types import Array
from recsys_cli.data.ratings import ratio

CONFIDENCE = 0.95
RESAMPLES = 1000
MIN_USERS = 5
_BLOCK = 2**21


@dataclass(frozen=True)
class Estimates:
    value: Array
    low: Array
    high: Array
    p: Array  # two-sided, that the value is 0


@lru_cache(maxsize=4)
def _resampled(users: int, start: int, stop: int) -> Array:
    """How often each user is drawn, in each of these resamples."""
    drawn = np.random.default_rng([users, start]).integers(users, size=(stop - start, users), dtype=np.int32)
    drawn += np.arange(stop - start, dtype=np.int32)[:, None] * users
    return np.bincount(drawn.ravel(), minlength=drawn.size).reshape(drawn.shape).astype(float)


def estimate(sums: Array, weights: Array) -> Estimates:
    """For each column of `sums` (users × quantities), Σ sums / Σ weights with its interval and p-value.

    The interval is a symmetric bootstrap-t over users; the test is Student's t on a jackknife error over users,
    with Satterthwaite's degrees of freedom, which are few where a few users carry most of the weight.
    """
    from scipy.special import stdtr

    users, total = len(weights), weights.sum()
    value = sums.sum(axis=0) / total
    if users < MIN_USERS:
        return Estimates(value, *np.full((3, len(value)), np.nan))
    residual = sums - np.outer(weights, value)
    size = np.sqrt((residual**2).sum(axis=0))
    size[size < 1e-12 * total] = 0
    scaled, share = ratio(residual, size, 0.0, 1e-300), weights[:, None] / total
    moments = np.hstack([scaled, scaled**2, scaled * share, share, share**2])
    step = max(_BLOCK // users, 1)
    drawn = np.vstack([_resampled(users, n, min(n + step, RESAMPLES)) @ moments for n in range(0, RESAMPLES, step)])
    first, second, cross = np.split(drawn[:, :-2], 3, axis=1)
    shift = first / drawn[:, -2:-1]
    spread = np.sqrt(np.maximum(second - 2 * shift * cross + shift**2 * drawn[:, -1:], 1e-12))
    margin = np.quantile(np.abs(first) / spread, CONFIDENCE, axis=0) * size / total
    left_out = (residual / (total - weights[:, None])) ** 2
    error = np.sqrt(left_out.sum(axis=0)) * (size > 0)
    freedom = np.minimum(ratio(np.array(3), (scaled**4).sum(axis=0), users), users - 1)
    t = np.where(np.abs(value) < 1e-12, 0, ratio(np.abs(value), error, np.inf, 1e-300))
    return Estimates(value, value - margin, value + margin, 2 * stdtr(freedom, -t))


def holm(p: Array) -> Array:
    """Holm's step-down adjustment, which holds the chance of any false finding in the family."""
    order = np.argsort(p)
    adjusted = np.empty(len(p))
    adjusted[order] = np.minimum(np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1)), 1)
    return adjusted


@dataclass(frozen=True)
class Comparison:
    first: Array
    second: Array
    difference: Estimates  # first minus second
    p_holm: Array
    holds: Array


def compare(sums: Array, weights: Array) -> tuple[Estimates, Comparison]:
    """Each model (a column of `sums`) alone, and every pair of them on the same test ratings."""
    count = sums.shape[1]
    first, second = np.triu_indices(count, 1)
    both = vars(estimate(np.hstack([sums, sums[:, first] - sums[:, second]]), weights)).values()
    alone, paired = Estimates(*(part[:count] for part in both)), Estimates(*(part[count:] for part in both))
    adjusted = holm(paired.p)
    holds = (adjusted < 1 - CONFIDENCE) & ((paired.low > 0) | (paired.high < 0))
    return alone, Comparison(first, second, paired, adjusted, holds)
