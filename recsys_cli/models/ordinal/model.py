"""Fit the chains, and turn what they learned into a distribution over ratings."""

from functools import cached_property

import numpy as np

from recsys_cli.common.parallel import spread
from recsys_cli.common.types import Array
from recsys_cli.data.ratings import Pairs
from recsys_cli.models.base import Model, Reason
from recsys_cli.models.factors import REAL, Side, design, pair_scores
from recsys_cli.models.knn import ItemKnn, KnnSettings
from recsys_cli.models.matrices import blocks
from recsys_cli.models.neighbourhood import Neighbourhood
from recsys_cli.models.ordinal.features import all_features, from_side_data, leading_directions, side_features
from recsys_cli.models.ordinal.gibbs import RUN, Chain, has_levels
from recsys_cli.models.ordinal.levels import centred_cdf, level_summary, normal_summary
from recsys_cli.models.ordinal.settings import OrdinalSettings
from recsys_cli.models.ordinal.timeline import Drift, Timeline

DIRECTIONS_PER_RATING = 50  # of a typical row; rows with one rating each cannot pin down hundreds
NEIGHBOUR_SHARE, NEIGHBOUR_DAMPING = 0.6, 1.0
STREAK_SECONDS, STREAK_DAMPING = 60.0, 2.0


class Ordinal(Model[OrdinalSettings]):
    """A Bayesian hybrid that leans on content where ratings are few, and on collaboration where they are many.

    A latent score b(u) + b(i) + p(u)·q(i) + drift(u, t) + noise falls between the user's own cut points. The
    prior mean of each bias and factor is a regression on who rated what and on side data. Gibbs sampling.
    """

    def fit(self) -> None:
        train, settings = self.train, self.settings
        rng = np.random.default_rng([settings.seed, 0])
        rated = [np.flatnonzero(counts) for counts in (train.user_counts, train.item_counts)]
        inner = train.within(rated[0], rated[1], np.ones(len(train), bool))
        sides = []
        for side, catalog in ((Side(inner, True), inner.users), (Side(inner, False), inner.items)):
            features = all_features(side.rated, catalog, settings.side_weight)
            count = min(settings.directions, DIRECTIONS_PER_RATING * len(inner) // len(catalog))
            sides.append((side, leading_directions(features, count, rng)))
        chains = spread(lambda number: Chain(inner, settings, sides, number).run(), range(settings.chains))
        self.learned = {}
        for name in chains[0]:
            if name in ("users", "items"):
                factors = [chain[name][:, 1:] / len(chains) ** 0.5 for chain in chains]
                self.learned[name] = np.hstack([np.mean([chain[name][:, :1] for chain in chains], 0), *factors])
            else:
                self.learned[name] = np.mean([chain[name] for chain in chains], axis=0)
        self._add_newcomers(rng)

    def _add_newcomers(self, rng: np.random.Generator) -> None:
        """Widen what was learned to users and items with no rating."""
        train, learned = self.train, self.learned
        typical = {"user": design(learned["items"]), "item": design(learned["users"])}
        for side, catalog, counts in (
            ("user", train.users, train.user_counts),
            ("item", train.items, train.item_counts),
        ):
            if (rated := counts > 0).all():
                continue
            vectors, others = learned[f"{side}s"], typical[side][:: len(typical[side]) // 200 + 1]
            features = side_features(catalog) * bool(self.settings.side_weight)
            variance = (vectors[:: len(vectors) // 2000 + 1] @ others.T).var(axis=0).mean()
            guesses = {
                f"{side}s": from_side_data(features, counts, vectors, rng),
                f"{side}_noise": learned[f"{side}_noise"].mean(),
                f"{side}_doubt": learned[f"{side}_doubt"].mean() + variance,
            } | ({"cuts": learned["cuts"].mean(axis=0)} if side == "user" else {})
            for name, guess in guesses.items():
                widened = np.empty((len(rated), *learned[name].shape[1:]), REAL)
                widened[rated], widened[~rated] = learned[name], guess
                learned[name] = widened

    @cached_property
    def _timeline(self) -> Timeline | None:
        return Timeline(self.train.pairs) if self.settings.uses_time(self.train) else None

    @cached_property
    def _drifts(self) -> list[Drift]:
        return [Drift(self._timeline, scale) for scale in self.settings.time_scales] if self._timeline else []

    @cached_property
    def _residuals(self) -> Neighbourhood:
        similarity = ItemKnn(KnnSettings(), self.train).similarity()
        return Neighbourhood(similarity, self.train.matrix(self.learned["residual"]), self.settings.neighbors)

    def _latent(self, pairs: Pairs) -> tuple[Array, Array]:
        """The mean and the SD of each pair's latent score."""
        learned, user, item = self.learned, pairs.user, pairs.item
        mean = pair_scores(learned["users"], learned["items"], pairs).astype(float)
        variance = learned["user_noise"][user] * learned["item_noise"][item]
        variance = variance + learned["user_doubt"][user] + learned["item_doubt"][item]
        for n, prior in enumerate(learned["drift_variance"]):
            fixed: Array | float = 0.0
            if pairs.time is not None:
                drift, fixed = self._drifts[n].at(pairs, learned["drift"][n][:, None])
                mean += drift[:, 0]
            variance = variance + prior * (1 - fixed) + learned["drift_doubt"][n] * fixed
        if self.settings.neighbors:
            mean += NEIGHBOUR_SHARE * np.nan_to_num(self._residuals.mean(item, user, NEIGHBOUR_DAMPING))
        return mean, np.sqrt(variance)

    @cached_property
    def _recent_levels(self) -> tuple[Drift, Array]:
        """At each knot, how often the user gave each level around then."""
        timeline = self._timeline or Timeline(self.train.pairs)
        counts = np.column_stack([timeline.sums(self.train.value == level) for level in self.train.levels])
        return (fading := Drift(timeline, STREAK_SECONDS)), fading.smoothed(counts)

    def _chances(self, pairs: Pairs, mean: Array, sd: Array) -> Array:
        """Levels × pairs."""
        below = centred_cdf((self.learned["cuts"][pairs.user].T - mean) / sd)
        chances = np.diff(below, axis=0, prepend=-1, append=1)
        if pairs.time is not None and self.settings.streak and self._timeline:
            fading, counts = self._recent_levels
            recent = fading.at(pairs, counts)[0].T
            chances *= np.exp(self.settings.streak * (recent / (recent.sum(axis=0) + STREAK_DAMPING)) ** 2)
        return chances / chances.sum(axis=0)

    def outputs(self, pairs: Pairs) -> dict[str, Array]:
        train, (mean, sd) = self.train, self._latent(pairs)
        if not has_levels(train):
            return normal_summary(train.mean + train.value.std() * mean, train.value.std() * sd, train.scale)
        parts = [
            level_summary(self._chances(pairs.take(part), mean[part], sd[part]), train.levels)
            for part in blocks(len(pairs), 1, 2**15) or [slice(0)]
        ]
        return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}

    def predict(self, pairs: Pairs) -> Array:
        return self.outputs(pairs)[self.settings.output]

    def explain(self, user: int, item: int) -> list[Reason]:
        found = {name: float(value[0]) for name, value in self.outputs(Pairs.one(user, item)).items()}
        ours, its = self.learned["users"][user], self.learned["items"][item]
        similar = self._residuals.neighbours(item, user) if self.settings.neighbors else ()
        return [
            Reason("80% interval", f"{found['low80']:.3g} to {found['high80']:.3g}"),
            Reason("latent score", "the user's bias", value=ours[0]),
            Reason("latent score", "the item's bias", value=its[0]),
            Reason("latent score", "their factors", value=float(ours[1:] @ its[1:])),
            *(Reason("rated item's residual", self.train.items.name(j), w, value) for j, w, value in similar),
        ]

    def caveats(self) -> list[str]:
        median = "predicts the median, which lowers MAE without a better model; compare RMSE of the mean"
        timed = "uses the day and time of each rating, also of the one that it predicts"
        return [median] * (self.settings.output == "median") + [timed] * self.settings.uses_time(self.train)

    def memory(self, ranking: bool) -> int:
        settings, rows = self.settings, sum(self.train.shape)
        rank = settings.rank_for(self.train)
        stored = 5 * settings.chains * (settings.sweeps // RUN + 1) * rank
        per_rating = 150 * settings.chains + 120  # the chains, then the timeline and residuals that predict
        return 4 * rows * (3 * settings.directions + stored + (rank + 1) ** 2) + per_rating * len(self.train)
