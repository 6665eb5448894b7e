"""One chain of the blocked Gibbs sampler, on ratings in which every user and item occurs."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from recsys_cli.common.types import Array
from recsys_cli.data.ratings import Ratings
from recsys_cli.models.factors import REAL, Side, design, pair_scores
from recsys_cli.models.ordinal.features import Directions
from recsys_cli.models.ordinal.levels import MAX_LEVELS, Cuts
from recsys_cli.models.ordinal.settings import OrdinalSettings
from recsys_cli.models.ordinal.timeline import Drift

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

    def __init__(self, side: Side, directions: Directions, codes: Array, size: int, rng: np.random.Generator) -> None:
        self.side, self.directions, self.codes, self.rng = side, directions, codes.astype(np.intp), rng
        self.counts = np.diff(side.rated.indptr)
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
        self,
        train: Ratings,
        settings: OrdinalSettings,
        sides: Sequence[tuple[Side, Directions]],
        drifts: Sequence[Drift],
        number: int,
    ) -> None:
        self.train, self.settings, self.drifts = train, settings, drifts
        self.rng, size = np.random.default_rng([settings.seed, 1, number]), settings.rank_for(train) + 1
        self.users, self.items = (
            Party(*side, codes, size, self.rng) for side, codes in zip(sides, (train.user, train.item), strict=True)
        )
        self.cuts = Cuts(train) if has_levels(train) else None
        self.latent = ((train.value - train.mean) / (train.value.std() or 1)).astype(REAL)
        self.overall = 1.0  # noise precision; with levels it is fixed, and the cut points set the scale
        self.residual, self.score, self.drifted = np.zeros((3, len(train)), REAL)
        knots = len(drifts[0].diagonal) if drifts else 0
        self.drift, self.drift_mean = np.zeros((2, len(drifts), knots))
        self.drift_precision = np.full(len(drifts), 10.0)

    def sweep(self, number: int) -> None:
        users, items = self.users, self.items
        weights = (self.overall * users.precision).take(users.codes) * items.precision.take(items.codes)
        if self.cuts:
            self.latent = self.cuts.draw(self.score + self.drifted, np.sqrt(weights), number % 2, self.rng)
        targets = self.latent - self.drifted
        first, last = (users, items) if number % 2 else (items, users)
        first.draw_vectors(targets, last, self.overall, number >= WARM_UP)
        last.draw_vectors(targets, first, self.overall, number >= WARM_UP)
        self.score = pair_scores(users.vectors, items.vectors, self.train.pairs)
        if self.drifts:
            self._draw_drifts(self.latent - self.score, weights)
        self.residual = self.latent - self.score - self.drifted
        squares = self.residual**2
        if not self.cuts:
            self.overall = float(_precision(len(squares), weights @ squares / self.overall, self.rng))
            squares *= self.overall
        users.draw_precision(squares, items)
        items.draw_precision(squares, users)

    def _draw_drifts(self, unexplained: Array, weights: Array) -> None:
        timeline = self.drifts[0].timeline
        weight, total = timeline.sums(weights), timeline.sums(weights * unexplained)
        for n, drift in enumerate(self.drifts):
            own = total - weight * (self.drift.sum(axis=0) - self.drift[n])
            self.drift_mean[n], self.drift[n] = drift.draw(self.drift_precision[n], weight, own, self.rng)
            self.drift_precision[n] = _precision(timeline.dated.sum(), drift.roughness(self.drift[n]), self.rng)
        self.drifted = self.drift.sum(axis=0).astype(REAL).take(timeline.knot)

    def _state(self) -> dict[str, Any]:
        return {
            "user_noise": 1 / (self.overall * self.users.precision),
            "item_noise": 1 / self.items.precision,
            "user_doubt": self.users.doubt(self.items),
            "item_doubt": self.items.doubt(self.users),
            "cuts": self.cuts.points[:, 1:-1] if self.cuts else np.empty((self.train.shape[0], 0)),
            "drift": self.drift_mean,
            "drift_variance": 1 / self.drift_precision,
            "drift_doubt": ((self.drift - self.drift_mean) ** 2).sum(axis=1) / max(self.drift.shape[1], 1),
            "residual": self.residual,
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
                for name, value in self._state().items():
                    means[name] += value / len(kept)
                sums["users"] += self.users.expected
                sums["items"] += self.items.expected
            for name, total in sums.items():
                means[name] += total[:, :1] / len(kept)
                factors[name].append(total[:, 1:] / (len(run) * len(kept)) ** 0.5)
        return means | {name: np.hstack([means[name], *found]) for name, found in factors.items()}
