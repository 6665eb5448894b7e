"""The thesis's weighted hybrid."""

import numpy as np
from pydantic import Field

from recsys_cli.common.types import Array
from recsys_cli.data.ratings import Pairs
from recsys_cli.models.base import Combination, Settings


class HybridSettings(Settings):
    content: str = Field(description="Label of the content-based model.")
    collaborative: str = Field(description="Label of the collaborative model.")
    midpoint: float = Field(default=0.0, description="The rating count at which Y is half its ceiling.")
    scale: float = Field(default=1.0, gt=0, description="How many ratings the rise of Y is spread over.")
    ceiling: float = Field(default=1.0, ge=0, le=1, description="The most weight that the collaborative model gets.")
    weight: float | None = Field(default=None, ge=0, le=1, description="A constant Y, in place of the sigmoid.")

    def parts(self) -> list[str]:
        return [self.content, self.collaborative]


class SigmoidHybrid(Combination[HybridSettings]):
    """Shift weight from a content model to a collaborative one as the user rates more.

    (1 − Y)·content + Y·collaborative, with Y = ceiling / (1 + e^−(n − midpoint)/scale) and n the user's
    number of training ratings (Okaka 2018, eq. 18-20, at the defaults).
    """

    def weights(self, pairs: Pairs) -> Array:
        settings = self.settings
        if settings.weight is not None:
            return np.array([[1 - settings.weight], [settings.weight]])
        rise = (self.train.user_counts - settings.midpoint) / settings.scale
        share = (settings.ceiling * np.exp(-np.logaddexp(0, -rise)))[pairs.user]
        return np.array([1 - share, share])
