"""One chain of the blocked Gibbs sampler, on ratings in which every user and item occurs."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from recsys_cli.common.parallel import spread
from recsys_cli.common.types import Array
from recsys_cli.data.ratings import Ratings
from recsys_cli.models.factors import REAL, Side, design, pair_scores
from recsys_cli.models.matrices import row_counts
from recsys_cli.models.ordinal.cohort import Cohort, runs_of_users
from recsys_cli.models.ordinal.features import Directions
from recsys_cli.models.ordinal.levels import MAX_LEVELS, first_points
from recsys_cli.models.ordinal.settings import OrdinalSettings

OVERSHOOT = 0.7  # Adler's over-relaxation: a draw lands beyond the conditional mean, so the chain moves faster
NOISE_SHAPE = 20.0  # of the Gamma prior, with mean 1, on a user's or an item's precision
VAGUE_RATE = 0.1  # of the Gamma prior, with shape 1, on every other precision
WARM_UP = 5  # sweeps before precisions are learned
RUN = 30  # factors are averaged over runs of sweeps this short, as the chain slowly rotates them


def has_levels(train: Ratings) -> bool:
    return 1 < len(train.levels) <= MAX_LEVELS


def _precision(count: Any, squares: Any, rng: np.random.Generator) -> Any:
    return rng.gamma(1 + count / 2, size=np.shape(squares)) / (VAGUE_RATE + squares / 2)


class Party:
    """The users, or the items: their vectors, the regression that is their prior mean, and their precisions."""

    def __init__(self, side: Side, directions: Directions, size: int, rng: np.random.Generator) -> None:
        self.side, self.directions, self.rng = side, directions, rng
        self.counts = row_counts(side.rated)
        self.vectors = self.expected = 0.1 * rng.standard_normal((len(self.counts), size), REAL)
        self.prior, self.deviation = np.zeros_like(self.vectors), np.zeros_like(self.vectors)
        self.about_prior, self.of_slopes = np.array([4] + [20] * (size - 1), REAL), np.full(size, 20, REAL)
        self.precision = np.ones(len(self.counts), REAL)

    def draw_vectors(self, targets: Array, other: "Party", overall: float, settled: bool) -> None:
        weights, noise = (
            (self.precision * overall, other.precision),
            self.rng.standard_normal((len(self.counts), len(self.of_slopes)), REAL),
        )
        self.expected, self.deviation = self.side.solve(
            targets, other.vectors, self.about_prior, self.prior, weights, noise
        )
        past = OVERSHOOT * settled
        self.vectors = self.expected - past * (self.vectors - self.expected) + (1 - past**2) ** 0.5 * self.deviation
        basis, strength = self.directions.basis, self.directions.strength[:, None]
        precision = self.about_prior + self.of_slopes / strength
        slopes = self.about_prior * (basis.T @ self.vectors) / precision
        slopes += self.rng.standard_normal(slopes.shape, REAL) / np.sqrt(precision)
        self.prior = basis @ slopes + self.vectors.sum(axis=0) / (len(basis) + 1)
        if settled:
            self.about_prior[:] = _precision(len(basis), ((self.vectors - self.prior) ** 2).sum(axis=0), self.rng)
            self.of_slopes[:] = _precision(len(slopes), (slopes**2 / strength).sum(axis=0), self.rng)

    def draw_precision(self, squares: Array, other: "Party") -> None:
        rate = NOISE_SHAPE + self.side.sums(squares, other.precision) / 2
        self.precision[:] = self.rng.standard_gamma(NOISE_SHAPE + self.counts / 2) / rate

    def doubt(self, other: "Party") -> Array:
        """The variance that each row's uncertain vector adds to a typical score."""
        rows = design(other.vectors)
        typical = (rows.T * (other.counts / other.counts.sum()).astype(REAL)) @ rows
        return np.einsum("ij,ij->i", self.deviation @ typical, self.deviation)


class Chain:
    def __init__(
        self, train: Ratings, settings: OrdinalSettings, sides: Sequence[tuple[Side, Directions]], number: int
    ) -> None:
        self.train, self.settings, scales = train, settings, settings.scales_for(train)
        self.rng, size = np.random.default_rng([settings.seed, 1, number]), settings.rank_for(train) + 1
        self.users, self.items = (Party(*side, size, self.rng) for side in sides)
        self.points = first_points(train) if has_levels(train) else np.empty((train.shape[0], 0), REAL)
        latent, runs = ((train.value - train.mean) / (train.value.std() or 1)).astype(REAL), runs_of_users(train)
        self.cohorts = [
            Cohort(train, run, latent, self.points, scales, rng)
            for run, rng in zip(runs, self.rng.spawn(len(runs)), strict=True)
        ]
        self.overall = 1.0  # noise precision; with levels it is fixed, and the cut points set the scale
        self.score, self.drift_precision = np.zeros(len(train), REAL), np.full(len(scales), 10.0)
        self.knots = sum(int(cohort.timeline.dated.sum()) for cohort in self.cohorts)

    def sweep(self, number: int) -> None:
        users, items, cohorts = self.users, self.items, self.cohorts
        given = self.score, (self.overall * users.precision, items.precision), self.points.mean(axis=0), number % 2
        targets = np.concatenate(spread(lambda cohort: cohort.draw_targets(*given), cohorts))
        first, last = (users, items) if number % 2 else (items, users)
        first.draw_vectors(targets, last, self.overall, number >= WARM_UP)
        last.draw_vectors(targets, first, self.overall, number >= WARM_UP)
        self.score = pair_scores(users.vectors, items.vectors, self.train.pairs)
        roughness = spread(lambda cohort: cohort.draw_drifts(self.score, self.drift_precision), cohorts)
        self.drift_precision = _precision(self.knots, np.sum(roughness, axis=0), self.rng)
        squares = np.concatenate([cohort.residual for cohort in cohorts])
        squares *= squares
        if not self.points.size:
            weighted = users.precision @ users.side.sums(squares, items.precision)
            self.overall = float(_precision(len(squares), weighted, self.rng))
            squares *= self.overall
        users.draw_precision(squares, items)
        items.draw_precision(squares, users)

    def _state(self) -> dict[str, Any]:
        return {
            "user_noise": 1 / (self.overall * self.users.precision),
            "item_noise": 1 / self.items.precision,
            "user_doubt": self.users.doubt(self.items),
            "item_doubt": self.items.doubt(self.users),
            "cuts": self.points[:, 1:-1],
            "drift_variance": 1 / self.drift_precision,
        }

    def _cohort_sums(self) -> dict[str, Array]:
        """`drift` follows the timeline of all the ratings, where the undated ones share the last knot."""
        cohorts = self.cohorts
        undated = np.zeros((len(self.drift_precision), int(any(not each.timeline.dated.all() for each in cohorts))))
        return {
            "residual": np.concatenate([each.residual_sum for each in cohorts]),
            "drift": np.hstack([*(each.drift_sum[:, each.timeline.dated] for each in cohorts), undated]),
            "drift_doubt": np.sum([each.doubt_sum for each in cohorts], axis=0) / max(self.knots, 1),
        }

    def run(self) -> dict[str, Array]:
        """Posterior means. `users` and `items` hold the bias, then the factors of each run of sweeps side by side."""
        burn_in = min(self.settings.burn_in, self.settings.sweeps // 2)
        kept = np.arange(burn_in, self.settings.sweeps)
        for number in range(burn_in):
            self.sweep(number)
        means: dict[str, Any] = defaultdict(float)
        factors: dict[str, list[Array]] = {"users": [], "items": []}
        for run in np.array_split(kept, -(-len(kept) // RUN)):
            sums: dict[str, Any] = defaultdict(float)
            for number in run.tolist():
                self.sweep(number)
                spread(Cohort.keep, self.cohorts)
                for name, value in self._state().items():
                    means[name] += value / len(kept)
                sums["users"] += self.users.expected
                sums["items"] += self.items.expected
            for name, total in sums.items():
                means[name] += total[:, :1] / len(kept)
                factors[name].append(total[:, 1:] / (len(run) * len(kept)) ** 0.5)
        means.update({name: total / len(kept) for name, total in self._cohort_sums().items()})
        return means | {name: np.hstack([means[name], *found]) for name, found in factors.items()}
