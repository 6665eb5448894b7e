"""What the sampler draws for each rating: latent values and drifts, one run of users at a time.

Given the scores, users are independent. So a cohort stays in cache, and any core can take it.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from recsys_cli.common.types import Array
from recsys_cli.data.ratings import Ratings
from recsys_cli.models.factors import REAL
from recsys_cli.models.ordinal.levels import Cuts
from recsys_cli.models.ordinal.timeline import Drift, Timeline

COHORT_RATINGS = 2**17


def runs_of_users(train: Ratings) -> list[tuple[slice, slice]]:
    """Each cohort's users, and its ratings."""
    starts = np.append(0, np.cumsum(train.user_counts))
    edges = np.unique(np.searchsorted(starts, np.linspace(0, len(train), len(train) // COHORT_RATINGS + 2)))
    return [(slice(first, last), slice(starts[first], starts[last])) for first, last in pairwise(edges)]


class Cohort:
    def __init__(
        self,
        train: Ratings,
        run: tuple[slice, slice],
        latent: Array,
        points: Array,
        scales: Sequence[float],
        rng: np.random.Generator,
    ) -> None:
        """`points` are every user's cut points (none without levels). The cohort moves its own in place."""
        (self.users, self.rows), self.rng = run, rng
        own = train.pairs.take(self.rows)
        self.user, self.item = own.user.astype(np.intp) - self.users.start, own.item.astype(np.intp)
        level = np.searchsorted(train.levels, train.value[self.rows])
        self.cuts = Cuts(points[self.users], self.user, level) if points.size else None
        self.timeline = Timeline(own if scales else own.take(slice(0)))
        self.drifts = [Drift(self.timeline, scale) for scale in scales]
        self.latent = latent[self.rows]
        self.weights, self.drifted, self.residual, self.residual_sum = np.zeros((4, len(own)), REAL)
        self.drift, self.drift_mean, self.drift_sum = np.zeros((3, len(scales), len(self.timeline.knots)))
        self.doubt_sum = np.zeros(len(scales))

    def draw_targets(self, score: Array, precisions: tuple[Array, Array], shared: Array, parity: int) -> Array:
        """What biases and factors are to explain: the latent values less the drifts."""
        self.weights = precisions[0][self.users].take(self.user) * precisions[1].take(self.item)
        if self.cuts:
            centre = score[self.rows] + self.drifted
            self.latent = self.cuts.draw(centre, np.sqrt(self.weights), shared, parity, self.rng)
        return self.latent - self.drifted

    def draw_drifts(self, score: Array, precisions: Array) -> list[float]:
        """Returns the roughness of each drift."""
        unexplained = self.latent - score[self.rows]
        if self.drifts:
            weight, total = self.timeline.sums(self.weights), self.timeline.sums(self.weights * unexplained)
            for n, drift in enumerate(self.drifts):
                own = total - weight * (self.drift.sum(axis=0) - self.drift[n])
                self.drift_mean[n], self.drift[n] = drift.draw(precisions[n], weight, own, self.rng)
            self.drifted = self.drift.sum(axis=0).astype(REAL).take(self.timeline.knot)
        self.residual = unexplained - self.drifted
        return [drift.roughness(values) for drift, values in zip(self.drifts, self.drift, strict=True)]

    def keep(self) -> None:
        """Add this sweep to the sums that posterior means are made of."""
        self.residual_sum += self.residual
        self.drift_sum += self.drift_mean
        self.doubt_sum += ((self.drift - self.drift_mean) ** 2).sum(axis=1)
