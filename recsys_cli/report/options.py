"""The `report` key of a config."""

from typing import Literal

from pydantic import Field, PositiveInt, field_validator

from recsys_cli.common.errors import unknown
from recsys_cli.common.schema import Names, Schema

IMAGE_FORMATS = ("png", "svg", "pdf")


class ReportOptions(Schema):
    spread: Literal["sd", "interval", "none"] = Field(
        default="sd", description="Beside each entry: the SD over folds, the 95% interval, or nothing."
    )
    chapter: PositiveInt | None = Field(
        default=None, description="Number the main tables and figures as 4.1, 4.2, ... for chapter 4."
    )
    figures: Names = Field(default=["png"], description="Image formats to write: png, svg, pdf.")

    @field_validator("figures")
    @classmethod
    def _known_formats(cls, names: list[str]) -> list[str]:
        for name in set(names) - set(IMAGE_FORMATS):
            raise ValueError(unknown("image format", name, IMAGE_FORMATS))
        return names
