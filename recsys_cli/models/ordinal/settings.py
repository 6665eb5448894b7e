"""The settings of `ordinal`."""

from typing import Any, Literal

import numpy as np
from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt

from recsys_cli.data.ratings import Ratings
from recsys_cli.models.base import Settings


class OrdinalSettings(Settings):
    output: Literal["mean", "median"] = Field(
        default="mean", description="The mean is best for RMSE, the median for MAE."
    )
    rank: int | None = Field(
        default=None,
        ge=1,
        le=128,
        description="Number of factors; if left out, from 4 to 32 as the data grows larger and denser.",
    )
    sweeps: PositiveInt = Field(default=200, description="Gibbs sweeps of each chain, burn-in included.")
    burn_in: NonNegativeInt = Field(default=20, description="First sweeps to discard; never more than half.")
    chains: int = Field(default=1, ge=1, le=64, description="Independent chains to average.")
    directions: NonNegativeInt = Field(
        default=400, description="The most principal directions of the features to keep."
    )
    side_weight: float = Field(default=0.3, ge=0, description="Weight of side data among the features; 0 ignores it.")
    time: bool = Field(default=True, description="Use the time of each rating, where the data has it.")
    time_scales: list[PositiveFloat] = Field(
        default=[3.0, 700.0],
        max_length=8,
        description="For each drift of a user's bias, the seconds in which it fades.",
    )
    streak: float = Field(default=1.2, ge=0, le=10, description="Pull toward a level that the user was just repeating.")
    neighbors: NonNegativeInt = Field(default=40, description="Similar rated items whose residuals count; 0 for none.")
    seed: NonNegativeInt = Field(default=0, description="Seed of the sampler.")

    def for_fitting(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude={"output"})

    def column(self) -> str:
        return self.output

    def rank_for(self, train: Ratings) -> int:
        per_row = len(train) / (np.count_nonzero(train.user_counts) + np.count_nonzero(train.item_counts))
        return self.rank or max(round(min(len(train) ** 0.5 / 18, 2 * per_row, 32)), 4)

    def uses_time(self, train: Ratings) -> bool:
        return self.time and train.time is not None

    def scales_for(self, train: Ratings) -> list[float]:
        return self.time_scales if self.uses_time(train) else []
