"""The `dataset` key of a config."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, PositiveInt, model_validator

from recsys_cli.common.errors import unknown
from recsys_cli.common.schema import Names, Schema, short_for
from recsys_cli.data.known import KNOWN


class SideFile(Schema):
    file: str = Field(description="The table of items or users.")
    id: str | None = Field(default=None, description="The id column; found by its name, else the first.")
    title: str | None = Field(default=None, description="The column to show beside an id.")
    tags: Names = Field(default=[], description="Columns of tags or categories, each tag one term.")
    text: Names = Field(default=[], description="Columns of free text, each word one term.")
    separator: str | None = Field(default=None, min_length=1, description="Between fields; detected if left out.")
    tag_separator: str | None = Field(
        default=None, min_length=1, description="Between tags; any of `|`, `;` and `,` if left out."
    )


SideOrPath = Annotated[
    SideFile | None, BeforeValidator(short_for("file"), json_schema_input_type=SideFile | str | None)
]


class DatasetSpec(Schema):
    name: str | None = Field(default=None, description="A data set that `download` knows.")
    ratings: str | None = Field(default=None, description="Your own ratings file.")
    clicks: str | None = Field(default=None, description="A click-through log, in place of ratings.")
    links: str | None = Field(default=None, description="For a log: a table of page and linked page.")
    min_searches: PositiveInt = Field(default=2, description="For a log: drop queries that are searched less often.")
    items: SideOrPath = Field(default=None, description="A file that describes items.")
    users: SideOrPath = Field(default=None, description="A file that describes users.")
    scale: tuple[float, float] | None = Field(
        default=None, description="Lowest and highest rating; else taken from each training part."
    )
    columns: list[str] | dict[str, str] | None = Field(
        default=None, description="Each column's role in order, or a map from role to header name."
    )
    layout: Literal["long", "matrix"] = Field(
        default="long", description="A row for each rating, or a user × item matrix."
    )
    unrated: str | None = Field(default=None, description="The value that means unrated, such as 0.")
    separator: str | None = Field(
        default=None, min_length=1, description="Between fields (`tab`, `space` or any text); detected if left out."
    )
    decimal: Literal[".", ","] | None = Field(
        default=None, description="The decimal mark; needed only where it is ambiguous."
    )
    time_format: str | None = Field(
        default=None, description="`s`, `ms`, `us`, `ns` or a strftime pattern; needed only where it is ambiguous."
    )
    min_user_ratings: PositiveInt = Field(default=1, description="k-core filter: drop users with fewer ratings.")
    min_item_ratings: PositiveInt = Field(default=1, description="k-core filter: drop items with fewer ratings.")

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.name is not None and self.name not in KNOWN:
            raise ValueError(
                f"{unknown('data set', self.name, KNOWN)} For your own file, write `dataset: {{ratings: FILE}}`."
            )
        if sum(map(bool, (self.name, self.ratings, self.clicks))) > 1:
            raise ValueError("give only one of name, ratings and clicks.")
        of_logs = {"clicks", "links", "min_searches"}
        if self.clicks and (
            other := sorted(self.model_fields_set - of_logs - {"min_user_ratings", "min_item_ratings"})
        ):
            raise ValueError(f"{other[0]} does not apply to a click log. Remove it.")
        if not self.clicks and (other := sorted(self.model_fields_set & of_logs)):
            raise ValueError(f"{other[0]} applies only to a click log. Name one in `clicks`.")
        if self.scale and self.scale[0] >= self.scale[1]:
            raise ValueError("scale is [lowest, highest], with the lowest first.")
        return self


DatasetOrName = Annotated[DatasetSpec, BeforeValidator(short_for("name"), json_schema_input_type=DatasetSpec | str)]
