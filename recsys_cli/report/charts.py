"""What each figure shows, as plain numbers. Drawing is in figures.py."""

import numpy as np

from recsys_cli.report.chart import Chart, Series
from recsys_cli.report.results import Results
from recsys_cli.report.tables import capital, cell_name, item_counts, numbered

MAX_SERIES = 8


def _shown(results: Results, metric: str) -> tuple[list[str], str]:
    best = results.ranked(metric)[:MAX_SERIES]
    note = f" The best {MAX_SERIES} models are shown." if len(results.ranked(metric)) > MAX_SERIES else ""
    return [label for label in results.labels if label in best], note


def _titled(results: Results, metric: str, place: int, name: str, title: str) -> tuple[str, str]:
    index = numbered(results, metric, place)
    return (f"figure-{index}", f"Figure {index}: {title}") if index else (name, title)


def _with_spread(results: Results, label: str) -> str:
    return f"{label} (± SD over {len(results.folds)} folds)" if len(results.folds) > 1 else label


def main_charts(results: Results) -> list[Chart]:
    if not results.measured:
        return []
    metric, counts = results.measured[0], item_counts(results)
    if len(counts) == len(results.cells) > 1:  # only the item count varies
        return [_grid_chart(results, metric, 0, None), _summary(results, metric, 1)]
    grid = [_grid_chart(results, metric, n, items) for n, items in enumerate(counts) if len(results.cells) > 1]
    return [*grid, _summary(results, metric, len(grid))]


def _grid_chart(results: Results, metric: str, place: int, items: int | None) -> Chart:
    cells = [cell for cell in results.cells if items in (cell[1], None)]
    labels, note = _shown(results, metric)
    entries = {label: [results.entry(label, cell, metric) for cell in cells] for label in labels}
    series = [
        Series(label, [e["mean"] for e in found], [e.get("sd") or 0.0 for e in found])
        for label, found in entries.items()
    ]
    given, axis = (f"{items} items", 0) if items else (f"{cells[0][0]} users", 1)
    measure = capital(results.title(metric))
    name, title = _titled(results, metric, place, f"{metric}-{given.replace(' ', '-')}", f"{measure} given {given}")
    caption = f"Models are set slightly apart along the axis, so that equal values stay visible.{note}"
    along = f"Number of {('users', 'items')[axis]}"
    return Chart(
        name, "lines", title, caption, along, _with_spread(results, measure), [cell[axis] for cell in cells], series
    )


def _summary(results: Results, metric: str, place: int) -> Chart:
    """Each model's mean over the grid, beside the published mean where every entry has one."""
    published = results.beside_published(metric)
    labels = [label for label in results.labels if label in results.ranked(metric)]
    beside = len(published) == len(labels) * len(results.cells) and len(labels) <= MAX_SERIES
    labels = labels if beside else results.ranked(metric)
    by_fold: dict[str, dict[str, list[float]]] = {label: {} for label in labels}
    for row in (row for row in results.metrics if row["model"] in by_fold):
        by_fold[row["model"]].setdefault(row["fold"], []).append(row[metric])
    means = np.array([[np.mean(values) for values in by_fold[label].values()] for label in labels])
    series = [
        Series(
            "Measured", means.mean(axis=1).tolist(), means.std(axis=1, ddof=1).tolist() if means.shape[1] > 1 else None
        )
    ]
    if beside:
        theirs = [float(np.mean([row["published"] for row in published if row["model"] == label])) for label in labels]
        series.append(Series(f"Published in {results.reference['title']}", theirs))
    measure = capital(results.title(metric))
    where = f"over {len(results.cells)} cells" if len(results.cells) > 1 else f"on {cell_name(results.cells[0])}"
    name, title = _titled(results, metric, place, f"{metric}-summary", f"Mean {results.title(metric)} {where}")
    caption = "The spread is over folds. It is shared by all models, so see the paired differences for which gaps hold."
    return Chart(
        name, "bars" if beside else "dots", title, caption, "Model", _with_spread(results, measure), labels, series
    )


def breakdown_charts(results: Results) -> list[Chart]:
    """Only without a grid, where the run is about models and not about sizes."""
    charts = []
    for side in ("user", "item") if len(results.cells) == 1 else ():
        rows = [row for row in results.breakdown if row["side"] == side]
        bands = list(dict.fromkeys(row["ratings"] for row in rows))
        if len(bands) > 1 and (rated := [name for name in results.measured if name in ("mae", "rmse")]):
            labels, note = _shown(results, rated[0])
            series = [Series(label, [row["mae"] for row in rows if row["model"] == label]) for label in labels]
            title = f"MAE by {'user activity' if side == 'user' else 'item popularity'}"
            charts.append(
                Chart(
                    f"by-{side}-ratings",
                    "lines",
                    title,
                    f"Pooled over folds.{note}",
                    f"Training ratings of the {side}",
                    "MAE",
                    bands,
                    series,
                )
            )
    return charts


def walkthrough_chart(results: Results) -> Chart:
    series = [Series(label, counts) for label, counts in results.walkthrough["counts"].items()]
    title, caption = "Chart 1: Users to whom each item is recommended", "The published counts are those of table 5."
    return Chart("chart-1", "bars", title, caption, "Item", "Number of users", results.walkthrough["items"], series)
