"""The thesis's content-based filter."""

from functools import cached_property
from typing import Literal

import numpy as np
from pydantic import Field

from recsys_cli.common.errors import InputError
from recsys_cli.common.schema import CountOrAll
from recsys_cli.common.types import Array, Sparse
from recsys_cli.data.ratings import Pairs, Ratings, ratio
from recsys_cli.models import similarity
from recsys_cli.models.base import Model, Reason
from recsys_cli.models.matrices import blocks, pattern, unit_rows
from recsys_cli.models.neighbourhood import Neighbourhood
from recsys_cli.models.tfidf import Weighting, tfidf

FEW_TERMS = 64  # up to here, such as for genres, dense profiles are the quicker


class CbfSettings(Weighting):
    predict: Literal["weighted", "user-mean", "profile"] = Field(
        default="weighted", description="Eq. 11; eq. 12 as printed; or eq. 10's cosine, stretched over the scale."
    )
    neighbors: CountOrAll = Field(default=None, description="How many of the most similar rated items count, or `all`.")


def require_terms(train: Ratings, who: str) -> None:
    if not len(train.items.vocabulary):
        raise InputError(f"{who} needs genres, tags or text for the items. Name a file that has them in dataset.items.")


class TfidfCbf(Model[CbfSettings]):
    """Items are TF-IDF documents; predict the mean of the user's ratings, weighted by similarity to the target.

    r(u, i) = Σ sim(i, j)·r(u, j) / Σ sim(i, j), with sim the cosine (Okaka 2018, eq. 8-12).
    """

    def fit(self) -> None:
        require_terms(self.train, "tfidf-cbf")

    @cached_property
    def _weights(self) -> Sparse:
        return tfidf(self.train.items.terms, len(self.train.items), self.settings)

    @cached_property
    def _items(self) -> Sparse:
        return unit_rows(self._weights)

    @cached_property
    def _kernel(self) -> Neighbourhood:
        return Neighbourhood(similarity.cosine(self._weights), self.train.matrix(), self.settings.neighbors)

    def _profiles(self, users: Array) -> Sparse:
        return unit_rows(self.train.matrix()[users] @ self._weights)

    def predict(self, pairs: Pairs) -> Array:
        if self.settings.predict == "user-mean":
            return self.train.user_means[pairs.user]
        if self.settings.predict == "profile":
            low, high = self.train.scale
            users, user = np.unique(pairs.user, return_inverse=True)
            cosine = self._against_items(self._profiles(users), user, pairs.item)
            return np.where(self.train.user_counts[pairs.user] > 0, low + cosine * (high - low), np.nan)
        if self.settings.neighbors is None and self._items.shape[1] <= FEW_TERMS:
            # With every rated item a neighbour, Σ_j (x_i · x_j) r_j = x_i · Σ_j r_j x_j: no pair of items is compared.
            ratings, items = self.train.matrix(), self._items.toarray()
            total, weight = (
                self._against_items(m @ items, pairs.user, pairs.item) for m in (ratings, pattern(ratings))
            )
            return ratio(total, weight)
        return ratio(*self._kernel.sums(pairs.item, pairs.user, cold_rows=True))

    def _against_items(self, profiles: Array | Sparse, rows: Array, items: Array) -> Array:
        vectors = self._items.toarray() if isinstance(profiles, np.ndarray) else self._items
        result = np.empty(len(rows))
        for part in blocks(len(rows), min(vectors.shape[1], 1000), 2**18):
            result[part] = (profiles[rows[part]] * vectors[items[part]]) @ np.ones(vectors.shape[1])
        return result

    def scores(self, users: Array) -> Array | None:
        if self.settings.predict != "profile":
            return None
        cosines = (self._profiles(users) @ self._items.T).toarray()
        return np.where(cosines > 0, cosines, np.nan)

    def explain(self, user: int, item: int) -> list[Reason]:
        items = self.train.items
        if self.settings.predict == "user-mean":
            return [Reason("mean", "the user's ratings", value=self.train.user_means[user])]
        terms = shared_terms(self._profiles(np.array([user])), self._items[[item]], items.vocabulary)
        if self.settings.predict == "profile":
            return terms
        rated = [Reason("rated item", items.name(j), w, value) for j, w, value in self._kernel.neighbours(item, user)]
        return rated + [Reason(term.kind, term.name) for term in terms]


def shared_terms(first: Sparse, second: Sparse, vocabulary: Array) -> list[Reason]:
    """Each term's share of the dot product of two rows, largest first."""
    shares = (first * second).tocsr()
    return [
        Reason("term", vocabulary[shares.indices[n]], shares.data[n]) for n in np.argsort(-shares.data, kind="stable")
    ]
