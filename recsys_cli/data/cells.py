"""Cut a fold down to a cell of the grid: so many users by so many items."""

from typing import Annotated, Literal

import numpy as np
from pydantic import BeforeValidator, Field, NonNegativeInt, PositiveInt

from recsys_cli.common.errors import InputError
from recsys_cli.common.schema import Schema
from recsys_cli.common.types import Array
from recsys_cli.data.ratings import Ratings

Counts = Annotated[
    list[PositiveInt] | None,
    BeforeValidator(
        lambda value: [value] if isinstance(value, str | int) else value,
        json_schema_input_type=list[PositiveInt] | PositiveInt | None,
    ),
]


class Grid(Schema):
    users: Counts = Field(default=None, min_length=1, description="User counts; all users if left out.")
    items: Counts = Field(default=None, min_length=1, description="Item counts; all items if left out.")
    select: Literal["lowest", "most-rated", "random"] = Field(
        default="lowest", description="Keep the lowest ids, the most rated in training, or a random choice."
    )
    seed: NonNegativeInt = Field(default=0, description="Seed of `select: random`.")

    def cells(self, shape: tuple[int, int]) -> list[tuple[int, int]]:
        """Every (users, items), with the user count changing fastest."""
        users, items = sorted(set(self.users or [shape[0]])), sorted(set(self.items or [shape[1]]))
        for side, wanted, present in (("users", users[-1], shape[0]), ("items", items[-1], shape[1])):
            if wanted > present:
                raise InputError(
                    f"grid.{side} asks for {wanted} {side}, but the data has {present}. Ask for {present} or fewer."
                )
        return [(user_count, item_count) for item_count in items for user_count in users]

    def choose(self, ratings: Ratings, train: Array, users: int, items: int) -> tuple[Array, Array]:
        """The codes of a cell's users and items, given the mask of training rows. A cell holds every smaller one."""
        return self._first(ratings.user, train, users, ratings.shape, 0), self._first(
            ratings.item, train, items, ratings.shape, 1
        )

    def _first(self, codes: Array, train: Array, size: int, shape: tuple[int, int], side: int) -> Array:
        if self.select == "lowest":
            return np.arange(size)
        if self.select == "most-rated":
            return np.sort(np.argsort(-np.bincount(codes, train, shape[side]), kind="stable")[:size])
        return np.sort(np.random.default_rng([self.seed, side]).permutation(shape[side])[:size])
