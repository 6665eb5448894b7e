"""Everything that a run found, as plain rows. Stored as results.json, from which all else is drawn."""

import json
from dataclasses import dataclass, field, fields
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from recsys_cli.common.errors import InputError
from recsys_cli.common.types import Row
from recsys_cli.evaluation.expected import key_of, metrics_in
from recsys_cli.evaluation.metrics import METRICS

VERSION = 1
FILE = "results.json"
Cell = tuple[int, int]


@dataclass
class Results:
    name: str
    options: dict[str, Any]
    metric_names: list[str]
    models: list[Row]
    top: int | None
    metrics: list[Row]
    summary: list[Row]
    spread: list[Row]
    pairs: list[Row]
    breakdown: list[Row]
    tuned: list[Row]
    reference: dict[str, Any]
    distances: list[Row]
    claims: list[Row]
    walkthrough: dict[str, Any] = field(default_factory=dict)
    manifest: dict[str, Any] = field(default_factory=dict)

    @cached_property
    def labels(self) -> list[str]:
        return [model["label"] for model in self.models]

    @cached_property
    def cells(self) -> list[Cell]:
        return list(dict.fromkeys((row["users"], row["items"]) for row in self.summary))

    @cached_property
    def folds(self) -> list[str]:
        return list(dict.fromkeys(row["fold"] for row in self.metrics))

    @cached_property
    def measured(self) -> list[str]:
        """The metrics that some model has a value for; the first leads."""
        return [name for name in self.metric_names if name in metrics_in(self.summary)]

    @cached_property
    def _entries(self) -> dict[tuple[Any, ...], Row]:
        entries = {(*key_of(row), name): {"mean": row[name]} for row in self.summary for name in self.metric_names}
        for row in self.spread:
            entries[*key_of(row), row["metric"]] = row | entries[*key_of(row), row["metric"]]
        return entries

    def entry(self, label: str, cell: Cell, metric: str) -> Row:
        """`mean`, and where there are any, `sd`, `low`, `high` and `winner`."""
        return self._entries[label, *cell, metric]

    def overall(self, label: str, metric: str) -> float | None:
        values = [self.entry(label, cell, metric)["mean"] for cell in self.cells]
        return None if None in values else float(np.mean(values))

    def ranked(self, metric: str) -> list[str]:
        """The models that have this metric, best first."""
        means = {label: mean for label in self.labels if (mean := self.overall(label, metric)) is not None}
        return sorted(means, key=lambda label: METRICS[metric].sign * means[label])

    def coverage(self, label: str) -> float | None:
        values = [row["coverage"] for row in self.metrics if row["model"] == label]
        return None if None in values else float(np.mean(values))

    def beside_published(self, metric: str) -> list[Row]:
        """A row for each entry that has both a measured and a published value."""
        return [
            {
                "model": row["model"],
                "users": row["users"],
                "items": row["items"],
                "metric": metric,
                "measured": ours,
                "published": row[metric],
            }
            for row in self.reference.get("rows", [])
            if row.get(metric) is not None
            and (ours := self._entries.get((*key_of(row), metric), {}).get("mean")) is not None
        ]

    def title(self, metric: str) -> str:
        at = f"@{self.top}" if self.top and METRICS[metric].ranking and metric != "list_length" else ""
        return METRICS[metric].title + at

    def to_json(self) -> str:
        return json.dumps(
            {"format": "results", "version": VERSION} | {each.name: getattr(self, each.name) for each in fields(self)}
        )

    @classmethod
    def load(cls, folder: Path) -> "Results":
        path = folder if folder.is_file() else folder / FILE
        try:
            stored = json.loads(path.read_bytes())
            if (found := (stored.pop("format"), stored.pop("version"))) != ("results", VERSION):
                raise InputError(
                    f"{path} is {found[0]} version {found[1]}; this recsys reads results version {VERSION}."
                )
            return cls(**stored)
        except FileNotFoundError as error:
            raise InputError(f"there are no stored results in {folder}. Run `recsys sweep` first.") from error
        except (AttributeError, KeyError, TypeError, ValueError) as error:
            raise InputError(f"{path} is damaged or is not a results file. Run `recsys sweep` again.") from error
