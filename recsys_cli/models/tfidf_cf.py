"""The thesis's collaborative filter."""

from functools import cached_property
from typing import Literal, Self

import numpy as np
from pydantic import Field, model_validator

from recsys_cli.common.schema import CountOrAll
from recsys_cli.common.types import Array, Sparse
from recsys_cli.data.ratings import Pairs, ratio
from recsys_cli.models import similarity
from recsys_cli.models.base import Model, Reason
from recsys_cli.models.matrices import row_sums, unit_rows
from recsys_cli.models.neighbourhood import TIE, Neighbourhood, keep_nearest
from recsys_cli.models.tfidf import Weighting, tfidf
from recsys_cli.models.tfidf_cbf import require_terms


class CfSettings(Weighting):
    neighbors: CountOrAll = Field(default=30, description="How many of the most similar users count, or `all`.")
    profile: Literal["ratings", "genres"] = Field(
        default="ratings", description="A user's terms: rated items, or their genres and tags (table 3.13)."
    )
    non_raters: Literal["skip", "zero"] = Field(
        default="skip", description="Take neighbours among the item's raters, or among all users with 0 for no rating."
    )
    centering: Literal["none", "mean"] = Field(
        default="none", description="Average ratings, or their distance from each neighbour's mean."
    )

    @model_validator(mode="after")
    def _zero_is_a_rating(self) -> Self:
        if self.non_raters == "zero" and self.centering == "mean":
            raise ValueError("`non_raters: zero` has no meaning with `centering: mean`. Drop one.")
        return self


class TfidfCf(Model[CfSettings]):
    """Users are TF-IDF documents; predict the similarity-weighted mean of the nearest raters' ratings.

    r(u, i) = Σ sim(u, v)·r(v, i) / Σ sim(u, v), with sim the cosine (Okaka 2018, eq. 13-17).
    """

    def fit(self) -> None:
        if self.settings.profile == "genres":
            require_terms(self.train, "tfidf-cf with `profile: genres`")

    @cached_property
    def _profiles(self) -> Sparse:
        counts = self.train.matrix()
        if self.settings.profile == "genres":
            counts = (counts @ self.train.items.terms).sorted_indices()
        return tfidf(counts, int(np.count_nonzero(self.train.user_counts)), self.settings)

    @cached_property
    def _centre(self) -> Array:
        return self.train.user_means if self.settings.centering == "mean" else np.zeros(len(self.train.users))

    @cached_property
    def _kernel(self) -> Neighbourhood:
        cosine, k = similarity.cosine(self._profiles), self.settings.neighbors
        by_item = self.train.matrix(self.train.value - self._centre[self.train.user]).T.tocsr()
        if self.settings.non_raters == "skip":
            return Neighbourhood(cosine, by_item, k)

        def share_among_all(rows: Array, others: Array | None) -> Array:
            weights = np.maximum(cosine(rows, None).T, 0, dtype=float)
            weights[np.arange(len(rows)), rows] = 0
            shares = ratio(keep_nearest(weights, k), weights.sum(axis=1, keepdims=True), 0.0).T
            return shares if others is None else shares[others]

        return Neighbourhood(share_among_all, by_item, None)

    def predict(self, pairs: Pairs) -> Array:
        if self.settings.non_raters == "skip":
            return self._centre[pairs.user] + self._kernel.mean(pairs.user, pairs.item)
        size = abs(unit_rows(self._profiles))
        has_neighbours = size @ size.sum(axis=0) - row_sums(size, size.data**2) >= TIE
        return np.where(has_neighbours[pairs.user], self._kernel.sums(pairs.user, pairs.item)[0], np.nan)

    def explain(self, user: int, item: int) -> list[Reason]:
        found = self._kernel.neighbours(user, item)
        return [
            Reason("neighbour", f"user {self.train.users.ids[v]}", w, value + self._centre[v]) for v, w, value in found
        ]
