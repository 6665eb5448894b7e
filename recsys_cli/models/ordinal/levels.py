"""From a latent score to a rating level and back: each user's cut points, and summaries of a distribution."""

from statistics import NormalDist

import numpy as np

from recsys_cli.common.types import Array
from recsys_cli.data.ratings import Ratings
from recsys_cli.models.factors import REAL

MAX_LEVELS = 21
INTERVALS = (80, 90)
CUT_SD = 0.3  # of a user's cut point about the shared one
FAR = 30.0  # stands for an infinite cut point
START_SPREAD = 1.6  # of latent scores, in noise SDs
_A, _B = 0.7978846, 0.0356774


def centred_cdf(x: Array) -> Array:
    """2Φ(x) − 1 to within 4e-4, as tanh(Ax + Bx³) (Page 1977): ten times quicker than Φ, with an exact inverse."""
    inner = x * x
    inner *= _B
    inner += _A
    inner *= x
    return np.tanh(inner, out=inner)


def centred_quantile(p: Array) -> Array:
    root = (_A / _B / 3) ** 0.5
    return 2 * root * np.sinh(np.arcsinh(np.arctanh(np.clip(p, -1 + 1e-7, 1 - 1e-7)) * (1.5 / (_A * root))) / 3)


def first_points(train: Ratings) -> Array:
    """Users × (levels + 1). Level n of a user lies between `points[user, n]` and `points[user, n + 1]`."""
    shares = np.cumsum(np.bincount(np.searchsorted(train.levels, train.value)))[:-1] / len(train)
    shared = [START_SPREAD * NormalDist().inv_cdf(share) for share in shares]
    return np.tile(np.array([-FAR, *shared, FAR], REAL), (train.shape[0], 1))


class Cuts:
    """Moves the cut points of some users, in place, given the user and the level of each of their ratings."""

    def __init__(self, points: Array, user: Array, level: Array) -> None:
        self.points, self.lower = points, user * points.shape[1] + level  # into points.ravel()
        self.upper = self.lower + 1
        counts = np.bincount(self.lower, minlength=self.points.size).reshape(self.points.shape)
        below, above = np.roll(counts, 1, axis=1), counts
        self.step = (2 / np.sqrt(CUT_SD**-2 + 2 * np.minimum(below, above) + 0.3 * (below + above))).astype(REAL)
        self.step[:, [0, -1]] = 0
        self._moving = [self.lower + (level % 2 != parity) for parity in (0, 1)]

    def draw(self, score: Array, sharpness: Array, shared: Array, parity: int, rng: np.random.Generator) -> Array:
        """Move every other cut point by a Metropolis step, then draw each rating's latent value.

        With the cuts between them held, a rating touches one moving cut, so each is accepted on its own.
        """

        def cdf(points: Array, index: Array) -> Array:
            return centred_cdf((points.take(index) - score) * sharpness)

        old, moving = self.points, self._moving[parity]
        new = old.copy()
        new[:, parity::2] += (self.step * rng.standard_normal(old.shape, REAL))[:, parity::2]
        held, before, after = cdf(old, self.lower + self.upper - moving), cdf(old, moving), cdf(new, moving)
        change = np.log((np.abs(after - held) + 1e-6) / (np.abs(before - held) + 1e-6))
        gain = np.bincount(moving, change, old.size).reshape(old.shape)
        gain -= ((new - shared) ** 2 - (old - shared) ** 2) / (2 * CUT_SD**2)
        accepted = -rng.standard_exponential(old.shape) < gain
        accepted[:, 1:-1] &= (new[:, 1:-1] > old[:, :-2]) & (new[:, 1:-1] < old[:, 2:])
        np.copyto(self.points, new, where=accepted)
        before += accepted.take(moving) * (after - before)
        latent = score + centred_quantile(held + (before - held) * rng.random(len(score), REAL)) / sharpness
        return np.clip(latent, self.points.take(self.lower), self.points.take(self.upper), out=latent)


def level_summary(chances: Array, levels: Array) -> dict[str, Array]:
    """Of each column of `chances` (levels × pairs): the mean, the median, and the shortest runs of levels that
    hold 80% and 90%, with what each really holds."""
    below = np.vstack([np.zeros(chances.shape[1]), np.cumsum(chances, axis=0)])
    found = {"mean": levels @ chances, "median": levels[(below[1:-1] < 0.5).sum(axis=0)]}
    for percent in INTERVALS:
        low, high, mass = np.empty((3, chances.shape[1]))
        left = np.arange(chances.shape[1])
        for width in range(1, len(levels) + 1):
            runs = below[width:, left] - below[:-width, left]
            done = (runs.max(axis=0) >= percent / 100) | (width == len(levels))
            first, pairs, left = runs[:, done].argmax(axis=0), left[done], left[~done]
            low[pairs], high[pairs], mass[pairs] = levels[first], levels[first + width - 1], runs[:, done].max(axis=0)
        found |= {f"low{percent}": low, f"high{percent}": high, f"mass{percent}": mass}
    return found


def normal_summary(mean: Array, sd: Array, scale: tuple[float, float]) -> dict[str, Array]:
    found = {"mean": np.clip(mean, *scale), "median": np.clip(mean, *scale)}
    for percent in INTERVALS:
        reach = NormalDist().inv_cdf(0.5 + percent / 200) * sd
        found[f"low{percent}"], found[f"high{percent}"] = np.clip(mean - reach, *scale), np.clip(mean + reach, *scale)
        found[f"mass{percent}"] = np.full(len(mean), percent / 100)
    return found
