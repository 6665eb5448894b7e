"""Slope One, as a neighbourhood of every rated item."""

from functools import cached_property

import numpy as np
from pydantic import Field

from recsys_cli.common.types import Array
from recsys_cli.data.ratings import Pairs
from recsys_cli.models.base import Model, Reason, Settings
from recsys_cli.models.neighbourhood import Neighbourhood
from recsys_cli.models.similarity import overlap, shared_sums


class SlopeOneSettings(Settings):
    weighted: bool = Field(default=True, description="Weigh each rated item by its number of co-raters.")


class SlopeOne(Model[SlopeOneSettings]):
    """Shift each of the user's ratings by how much higher others rate the target, and average.

    r(u, i) = Σ w(i, j)·(r(u, j) + dev(i, j)) / Σ w(i, j), with dev the mean of r(v, i) − r(v, j) over co-raters
    and w their number, or 1 (Lemire and Maclachlan 2005).
    """

    @cached_property
    def _kernel(self) -> Neighbourhood:
        by_item = self.train.matrix().T.tocsr()
        counts, sums = overlap(by_item), shared_sums(by_item)

        def deviations(rows: Array, others: Array | None) -> tuple[Array, Array]:
            n, shift = counts(rows, others), np.subtract(*sums(rows, others), dtype=float)
            shift /= np.maximum(n, 1)
            return n if self.settings.weighted else n > 0, shift

        return Neighbourhood(deviations, self.train.matrix(), None)

    def predict(self, pairs: Pairs) -> Array:
        return self._kernel.mean(pairs.item, pairs.user)

    def explain(self, user: int, item: int) -> list[Reason]:
        found = self._kernel.neighbours(item, user)
        return [Reason("rated item, shifted", self.train.items.name(j), w, value) for j, w, value in found]
