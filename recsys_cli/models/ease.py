"""EASE, a linear item-to-item ranker with a closed form."""

from functools import cached_property

import numpy as np
from pydantic import Field

from recsys_cli.common.types import Array, Sparse
from recsys_cli.models.base import Model, Reason, Settings
from recsys_cli.models.matrices import Dots, blocks, row_sums


class EaseSettings(Settings):
    regularization: float = Field(default=300.0, gt=0, description="λ, added to the diagonal of the Gram matrix.")
    graded: bool = Field(default=True, description="Count a rating by its height on the scale, or every rating as 1.")


class Ease(Model[EaseSettings]):
    """Rank items by a ridge regression of each item on all the others.

    score = X·(I − P / diag P), with P = (XᵀX + λI)⁻¹ and X who rated what (Steck 2019). With fewer users than
    items, the users' Gram matrix is inverted instead, and P follows by Woodbury's identity.
    """

    rates = False

    @cached_property
    def _linked(self) -> Array:
        """Which items share a rater with another. Any other has no weight to or from any item, and scores 0."""
        train = self.train
        return np.bincount(train.item[train.user_counts[train.user] > 1], minlength=train.shape[1]) > 0

    @cached_property
    def _rated(self) -> Sparse:
        """Users × linked items."""
        train, (low, high) = self.train, self.train.scale
        graded = self.settings.graded and low < high
        rated = train.matrix(0.25 + (train.value - low) / (high - low) if graded else np.ones(len(train)))
        return rated if self._linked.all() else rated[:, self._linked]

    @property
    def _by_users(self) -> bool:
        return self.train.shape[0] < self._linked.sum()

    def fit(self) -> None:
        from scipy.linalg import inv

        by_item, penalty = self._rated.T.tocsr(), self.settings.regularization
        rows = self._rated if self._by_users else by_item
        dots, every = Dots(rows, rows), np.arange(rows.shape[0])
        gram = np.empty((len(every), len(every)))
        for part in blocks(len(every), len(every)):
            gram[part] = dots(every[part], None).T
        gram[every, every] += penalty
        self.inverse = inv(gram.T, overwrite_a=True, check_finite=False).T
        self.diagonal = self.inverse.diagonal().copy()
        if self._by_users:
            parts = (by_item[part] for part in blocks(by_item.shape[0], len(every)))
            shares = [row_sums(part, part.data * (part @ self.inverse)[part.tocoo().coords]) for part in parts]
            self.diagonal = (1 - np.concatenate(shares)) / penalty

    def _times_p(self, rows: Sparse) -> Array:
        if not self._by_users:
            return rows @ self.inverse
        inner = (rows @ self._rated.T).toarray() @ self.inverse
        return (rows.toarray() - inner @ self._rated) / self.settings.regularization

    def scores(self, users: Array) -> Array:
        rows = self._rated[users]
        scores = np.tile(np.where(self.train.item_counts > 0, 0.0, np.nan), (len(users), 1))
        scores[:, self._linked] = rows.toarray() - self._times_p(rows) / self.diagonal
        return scores

    def explain(self, user: int, item: int) -> list[Reason]:
        from scipy.sparse import eye_array

        if not self._linked[item]:
            return []
        items, row, column = np.flatnonzero(self._linked), self._rated[[user]], int(self._linked[:item].sum())
        weights = -self._times_p(eye_array(1, len(items), k=column, format="csr"))[0] / self.diagonal[column]
        shares = row.data * weights[row.indices] * (row.indices != column)
        order = np.argsort(-shares, kind="stable")
        return [Reason("rated item", self.train.items.name(items[row.indices[n]]), shares[n]) for n in order]

    def memory(self, ranking: bool) -> int:
        return 16 * min(self.train.shape[0], int(self._linked.sum())) ** 2
