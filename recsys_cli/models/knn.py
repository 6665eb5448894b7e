"""Nearest neighbours among users or among items."""

from functools import cached_property
from typing import ClassVar, Literal

import numpy as np
from pydantic import Field, PositiveInt

from recsys_cli.common.schema import CountOrAll
from recsys_cli.common.types import Array, Sparse
from recsys_cli.data.ratings import Pairs
from recsys_cli.models.base import Model, Reason, Settings
from recsys_cli.models.bias import Baseline, BiasSettings, fit_biases
from recsys_cli.models.neighbourhood import Neighbourhood
from recsys_cli.models.similarity import Compare, corated_cosine, cosine, jaccard, pearson, supported

# name -> (measure, what is taken off the ratings first)
MEASURES = {
    "cosine": (cosine, "none"),
    "corated-cosine": (corated_cosine, "none"),
    "adjusted-cosine": (corated_cosine, "other mean"),
    "baseline-cosine": (cosine, "bias"),
    "pearson": (pearson, "none"),
    "pearson-baseline": (corated_cosine, "bias"),
    "jaccard": (jaccard, "none"),
}
SHRINKAGE = {"pearson-baseline": 100.0}
DAMPING = {"baseline-cosine": 0.2}


class KnnSettings(Settings):
    neighbors: CountOrAll = Field(default=40, description="How many of the most similar count, or `all`.")
    similarity: Literal[
        "baseline-cosine", "cosine", "corated-cosine", "adjusted-cosine", "pearson", "pearson-baseline", "jaccard"
    ] = Field(default="baseline-cosine", description="How likeness is measured.")
    centering: Literal["none", "mean", "bias"] = Field(
        default="bias", description="Average ratings, or their distance from the neighbour's mean or from the biases."
    )
    min_overlap: PositiveInt = Field(default=1, description="The fewest shared ratings that make a neighbour.")
    shrinkage: float | None = Field(
        default=None, ge=0, description="λ in (n − 1) / (n − 1 + λ); 100 for pearson-baseline if left out, else 0."
    )
    damping: float | None = Field(
        default=None, ge=0, description="Added to Σ sim when centring; 0.2 for baseline-cosine if left out, else 0."
    )


class Knn(Model[KnnSettings]):
    by_user: ClassVar[bool]

    @cached_property
    def _baseline(self) -> Baseline:
        return Baseline(self.train, *fit_biases(self.train, BiasSettings()))

    def _centre(self, kind: str, pairs: Pairs) -> Array:
        if kind == "none":
            return np.zeros(len(pairs))
        if kind == "bias":
            return self._baseline.of(pairs)
        of_user = self.by_user == (kind == "mean")
        return self.train.user_means[pairs.user] if of_user else self.train.item_means[pairs.item]

    def _centred(self, kind: str, users_down: bool) -> Sparse:
        matrix = self.train.matrix(self.train.value - self._centre(kind, self.train.pairs))
        return matrix if users_down else matrix.T.tocsr()

    def similarity(self) -> Compare:
        settings, (measure, centring) = self.settings, MEASURES[self.settings.similarity]
        rows, shrunk = self._centred(centring, self.by_user), settings.similarity == "pearson-baseline"
        shrinkage = SHRINKAGE.get(settings.similarity, 0) if settings.shrinkage is None else settings.shrinkage
        return supported(measure(rows), rows, max(settings.min_overlap, 1 + shrunk), shrinkage)

    @cached_property
    def _kernel(self) -> Neighbourhood:
        values = self._centred(self.settings.centering, not self.by_user)
        return Neighbourhood(self.similarity(), values, self.settings.neighbors)

    def predict(self, pairs: Pairs) -> Array:
        settings, centring = self.settings, self.settings.centering
        damping = DAMPING.get(settings.similarity, 0) if settings.damping is None else settings.damping
        rows, targets = (pairs.user, pairs.item) if self.by_user else (pairs.item, pairs.user)
        shift = self._kernel.mean(rows, targets, damping * (centring != "none"))
        return self._centre(centring, pairs) + (np.nan_to_num(shift) if centring == "bias" else shift)

    def explain(self, user: int, item: int) -> list[Reason]:
        train, ratings = self.train, self.train.matrix()
        if self.by_user:
            found = self._kernel.neighbours(user, item)
            reasons = [Reason("neighbour", f"user {train.users.ids[v]}", w, ratings[v, item]) for v, w, _ in found]
        else:
            found = self._kernel.neighbours(item, user)
            reasons = [Reason("rated item", train.items.name(j), w, ratings[user, j]) for j, w, _ in found]
        return (self._baseline.reasons(user, item) if self.settings.centering == "bias" else []) + reasons


class UserKnn(Knn):
    """Ask the most similar users who rated the item.

    r(u, i) = c(u, i) + Σ sim(u, v)·(r(v, i) − c(v, i)) / (Σ sim(u, v) + damping), with c the centring.
    """

    by_user = True


class ItemKnn(Knn):
    """Ask the most similar items that the user rated.

    r(u, i) = c(u, i) + Σ sim(i, j)·(r(u, j) − c(u, j)) / (Σ sim(i, j) + damping), with c the centring.
    """

    by_user = False
