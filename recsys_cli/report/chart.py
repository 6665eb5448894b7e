"""A figure as plain numbers."""

from dataclasses import dataclass, field
from typing import Literal


@dataclass(frozen=True)
class Series:
    label: str
    values: list[float]
    errors: list[float] | None = None


@dataclass(frozen=True)
class Chart:
    """`lines` puts `positions` along x; `bars` groups by them; `dots` lists them down y."""

    name: str
    kind: Literal["lines", "bars", "dots"]
    title: str
    caption: str
    position_label: str
    value_label: str
    positions: list[str] | list[int]
    series: list[Series] = field(default_factory=list)
