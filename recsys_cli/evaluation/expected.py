"""Tables shaped like summary.csv: read one, check a run against it, or measure a run's distance from it."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from recsys_cli.common.csvtext import restore
from recsys_cli.common.errors import InputError, unknown
from recsys_cli.common.types import Row
from recsys_cli.data.sheet import Sheet
from recsys_cli.evaluation.metrics import METRICS
from recsys_cli.evaluation.scores import tidy

KEYS = ("model", "users", "items")


def key_of(row: Row) -> tuple[str, int, int]:
    return row["model"], row["users"], row["items"]


def metrics_in(rows: Sequence[Row]) -> list[str]:
    return [name for name in METRICS if any(row.get(name) is not None for row in rows)]


def read_summary(path: Path) -> list[Row]:
    sheet = Sheet(path, columns=len(KEYS) + 1)
    lines = sheet.rows()
    top = next((n for n, line in enumerate(lines) if set(KEYS) <= {cell.lower() for cell in line}), None)
    if top is None:
        raise InputError(f"{path} needs a header with model, users, items and a metric, as summary.csv has.")
    names = [cell.lower() for cell in lines[top]]
    for name in set(names) - {*KEYS, *METRICS, "n"}:
        raise sheet.error(top, unknown("column", name, [*KEYS, *METRICS]))
    rows: dict[tuple[str, int, int], Row] = {}
    for number, line in enumerate(lines):
        if number <= top or not line:
            continue
        cells = dict(zip(names, line, strict=False))
        try:
            row: Row = {"model": restore(cells["model"]), "users": int(cells["users"]), "items": int(cells["items"])}
            found = {name: float(cell.replace(",", ".")) for name, cell in cells.items() if name in METRICS and cell}
        except (KeyError, ValueError) as error:
            raise sheet.error(
                number, "expected a model, two whole numbers and the metrics. Correct the row."
            ) from error
        if len(line) > len(names) or not np.isfinite(list(found.values())).all() or key_of(row) in rows:
            raise sheet.error(
                number, "this row is repeated, too long, or holds a value that is not finite. Correct it."
            )
        rows[key_of(row)] = row | found
    if not metrics_in(list(rows.values())):
        raise InputError(f"{path} holds no metric value. Copy a run's summary.csv.")
    return list(rows.values())


def differences(expected: Sequence[Row], measured: Sequence[Row], tolerance: float) -> list[Row]:
    """Each expected value that is missing or further than `tolerance` from the measured one."""
    found = {key_of(row): row for row in measured}
    moved = []
    for row in expected:
        for name in metrics_in([row]):
            value = found.get(key_of(row), {}).get(name)
            change = None if value is None else tidy(value - row[name])
            if change is None or abs(change) > tolerance:
                moved.append(
                    {key: row[key] for key in KEYS}
                    | {"metric": name, "expected": row[name], "measured": value, "change": change}
                )
    return moved


def distances(published: Sequence[Row], measured: Sequence[Row], readings: Mapping[str, Sequence[str]]) -> list[Row]:
    """Every model and metric that could be a published column, nearest first. Nothing is scaled or fitted."""
    found, column = {key_of(row): row for row in measured}, metrics_in(published)[0]
    rows = []
    for target, labels in readings.items():
        for label, name in ((label, name) for label in labels for name in metrics_in(measured)):
            both = [
                (found.get((label, *key_of(row)[1:]), {}).get(name), row.get(column))
                for row in published
                if row["model"] == target
            ]
            if not (both := [pair for pair in both if None not in pair]):
                continue
            ours, theirs = np.array(both).T
            follows = (
                np.corrcoef(ours, theirs)[0, 1] if len(both) > 2 and min(ours.std(), theirs.std()) > 1e-12 else None
            )
            rows.append(
                {"model": label, "metric": name, "published_as": target, "mean": tidy(ours.mean())}
                | {
                    "published": tidy(theirs.mean()),
                    "distance": tidy(np.sqrt(np.mean((ours - theirs) ** 2))),
                    "correlation": tidy(follows),
                }
            )
    return sorted(rows, key=lambda row: row["distance"])
