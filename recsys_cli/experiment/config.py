"""The schema of a config file."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, NonNegativeInt, PositiveInt, field_validator

from recsys_cli.common.errors import unknown
from recsys_cli.common.schema import Names, Schema, short_for
from recsys_cli.data.cells import Grid
from recsys_cli.data.graph import Reach
from recsys_cli.data.spec import DatasetOrName, DatasetSpec
from recsys_cli.evaluation.claims import Claim
from recsys_cli.evaluation.metrics import METRICS
from recsys_cli.models.ranking import Ranking
from recsys_cli.report.options import ReportOptions


class Reference(Schema):
    file: str = Field(description="Published numbers, shaped like summary.csv.")
    title: str | None = Field(default=None, description="How to name the source.")
    note: str | None = Field(default=None, description="Shown under the comparison.")
    readings: dict[str, Names] = Field(
        default={}, description="For each published model, the labels to rank by distance from it, under every metric."
    )


class Walkthrough(Schema):
    title: str = Field(description="How to name the paper.")
    model: str = Field(description="Label of the graph-hybrid.")
    user_similarity: list[list[float]] = Field(description="The printed table, with users in id order.")
    item_similarity: list[list[float]] = Field(description="The printed table, with items in id order.")
    recommended: dict[str, Names] = Field(description="The printed items for each user.")


class Tuning(Schema):
    search: Literal["grid", "random"] = Field(
        default="grid", description="Try every combination, or `trials` random ones."
    )
    trials: PositiveInt = Field(default=30, description="For `search: random`.")
    seed: NonNegativeInt = Field(default=0, description="Seed of the random search.")
    metric: str | None = Field(
        default=None, description="What to optimise; if left out, the config's first metric that the model has."
    )
    split: dict[str, Any] | str = Field(
        default={"kind": "holdout", "test": 0.2},
        description="How validation ratings are cut from each training part; also used by `blend`.",
    )


class Config(Schema):
    name: str | None = Field(default=None, description="Results go to `results/<name>`; the file's name if left out.")
    dataset: DatasetOrName = Field(
        default_factory=DatasetSpec, description="A known data set's name, or your own files."
    )
    split: dict[str, Any] | str | None = Field(
        default=None, description="The official folds where there are any, else five seeded folds."
    )
    grid: Grid = Field(default_factory=Grid, description="User and item counts to run on; all the data if left out.")
    models: dict[str, dict[str, Any] | str] = Field(
        min_length=1, description="Label: kind and settings. A list or range is tuned."
    )
    metrics: Names = Field(
        default=[],
        description="The first leads the tables. Default: mae and rmse, and ranking metrics if a model only ranks.",
    )
    liked: float | None = Field(
        default=None, description="The lowest rating that counts as liked; three quarters up the scale if left out."
    )
    ranking: Ranking = Field(default_factory=Ranking, description="How lists are made.")
    subgraph: Reach = Field(default_factory=Reach, description="How much of a click log's graph a list is made on.")
    tuning: Tuning = Field(default_factory=Tuning, description="How lists and ranges of settings are searched.")
    reference: Annotated[
        Reference | None, BeforeValidator(short_for("file"), json_schema_input_type=Reference | str | None)
    ] = Field(default=None, description="A paper's numbers, shown beside the measured ones.")
    claims: list[Claim] = Field(default=[], description="A paper's claims, judged from the measured numbers.")
    walkthrough: Walkthrough | None = Field(default=None, description="A paper's worked example of graph-hybrid.")
    report: ReportOptions = Field(default_factory=ReportOptions, description="How tables and figures look.")

    @field_validator("metrics")
    @classmethod
    def _known_metrics(cls, names: list[str]) -> list[str]:
        return list(dict.fromkeys(map(metric_name, names)))


def metric_name(name: str) -> str:
    plain = name.lower().replace("-", "_")
    if plain not in METRICS:
        raise ValueError(unknown("metric", name, METRICS))
    return plain
