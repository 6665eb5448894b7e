"""The tables of measured results."""

from recsys_cli.common.errors import plural
from recsys_cli.common.types import Row
from recsys_cli.evaluation.metrics import METRICS
from recsys_cli.report.markup import Entry, Table, number
from recsys_cli.report.results import Cell, Results

MODELS_ACROSS = 6  # with more, models run down the rows


def capital(text: str) -> str:
    return text[0].upper() + text[1:]


def cell_name(cell: Cell) -> str:
    return f"{cell[0]} users × {cell[1]} items"


def item_counts(results: Results) -> list[int]:
    return list(dict.fromkeys(items for _, items in results.cells))


def numbered(results: Results, metric: str, place: int) -> str | None:
    """4.1, 4.2, ... for the leading metric of a config that gives a chapter."""
    chapter = results.options["chapter"]
    return f"{chapter}.{place + 1}" if chapter and metric == results.measured[0] else None


def _entry(found: Row, metric: str, spread: str) -> Entry:
    form = ".1f" if metric == "list_length" else ".4f"
    plain = number(found["mean"], form)
    extra = ""
    if spread == "sd" and found.get("sd") is not None:
        extra = f" ± {found['sd']:{form}}"
    elif spread == "interval" and found.get("low") is not None:
        extra = f" ({found['low']:{form}} to {found['high']:{form}})"
    return Entry(plain.text + extra, plain.value, bool(found.get("winner")))


def _notes(results: Results, spread: str) -> list[str]:
    folds = len(results.folds)
    beside = {"sd": " ± SD" if folds > 1 else "", "interval": ", with a 95% interval from resampling users", "none": ""}
    note = f"Mean over {plural(folds, 'fold')}{beside[spread]}."
    if len(results.labels) > 1:
        note += " Bold: better than every other model (paired by user, Holm-corrected, 5% level)."
    caveats: dict[str, list[str]] = {}
    for model in results.models:
        for caveat in model["caveats"]:
            caveats.setdefault(caveat, []).append(model["label"])
    return [note, *(f"{', '.join(labels)}: {caveat}." for caveat, labels in caveats.items())]


def main_tables(results: Results, spread: str | None = None) -> list[Table]:
    """One table for each item count of a grid, in the leading metric; without a grid, one for all metrics."""
    if len(results.cells) > 1 and results.measured:
        return grid_tables(results, results.measured[0], spread)
    return [overview(results, spread)]


def grid_tables(results: Results, metric: str, spread: str | None = None) -> list[Table]:
    spread, tables = spread or results.options["spread"], []
    for place, items in enumerate(item_counts(results)):
        users = [cell[0] for cell in results.cells if cell[1] == items]
        entries = [
            [_entry(results.entry(label, (count, items), metric), metric, spread) for label in results.labels]
            for count in users
        ]
        if len(results.labels) <= MODELS_ACROSS:
            header, rows = (
                ["Users", *results.labels],
                [[count, *line] for count, line in zip(users, entries, strict=True)],
            )
        else:
            header = ["Model", *(f"{count} users" for count in users)]
            rows = [[label, *line] for label, *line in zip(results.labels, *entries, strict=True)]
        index = numbered(results, metric, place)
        name = f"table-{index}" if index else f"{metric}-{items}-items"
        tables.append(
            Table(
                name,
                f"{capital(results.title(metric))} given {items} items",
                header,
                rows,
                _notes(results, spread),
                index,
            )
        )
    return tables


def overview(results: Results, spread: str | None = None) -> Table:
    """Models by metrics: the one cell's entries, or the means over a grid."""
    spread, single = spread or results.options["spread"], len(results.cells) == 1
    metrics = [name for name in results.measured if name != "coverage"]
    covered = any(results.coverage(label) is not None for label in results.labels)
    rows = []
    for label in results.labels:
        found = [
            results.entry(label, results.cells[0], name) if single else {"mean": results.overall(label, name)}
            for name in metrics
        ]
        entries = [_entry(each, name, spread) for each, name in zip(found, metrics, strict=True)]
        rows.append([label, *entries, *[number(results.coverage(label))] * covered])
    header = ["Model", *(capital(results.title(name)) for name in metrics), *["Coverage"] * covered]
    notes = (
        _notes(results, spread)[0 if single else 1 :]
        + ["Coverage: the share of predictions that needed no fallback."] * covered
    )
    title = f"Results on {cell_name(results.cells[0])}" if single else f"Means over {len(results.cells)} cells"
    return Table("overview", title, header, rows, notes)


def pairs_table(results: Results) -> list[Table]:
    """In the last cell, each model against the best; pairs.csv has every pair of every cell."""
    metric = next((name for name in results.measured if METRICS[name].better), None)
    if metric is None or len(results.ranked(metric)) < 2:
        return []
    cell = results.cells[-1]
    best = min(
        results.ranked(metric), key=lambda label: METRICS[metric].sign * results.entry(label, cell, metric)["mean"]
    )
    rows = []
    for row in results.pairs:
        if (
            (row["users"], row["items"], row["metric"]) == (*cell, metric)
            and best in (row["model"], row["against"])
            and row["p"] is not None
        ):
            sign, other = (-1, row["against"]) if row["model"] == best else (1, row["model"])
            low, high = sorted((sign * row["low"], sign * row["high"]))
            numbers = [number(value + 0.0, "+.5f") for value in (sign * row["difference"], low, high)]
            rows.append([other, *numbers, number(row["p_holm"], ".2g"), "yes" if row["holds"] else "no"])
    title = f"{capital(results.title(metric))} minus that of {best}, on {cell_name(cell)}"
    note = "Paired on the same test ratings; the 95% interval resamples users; p is corrected over all pairs of models."
    return (
        [Table("differences", title, ["Model", "Difference", "Low", "High", "p (Holm)", "Holds"], rows, [note])]
        if rows
        else []
    )


def breakdown_tables(results: Results) -> list[Table]:
    tables = []
    for side in ("user", "item"):
        found = {(row["model"], row["ratings"]): row for row in results.breakdown if row["side"] == side}
        counts = {band: row["n"] for (_, band), row in found.items()}
        labels = list(dict.fromkeys(label for label, _ in found))
        rows = [[label, *(number(found[label, band]["mae"]) for band in counts)] for label in labels]
        if rows:
            title = f"MAE by the {side}'s number of training ratings, on {cell_name(results.cells[-1])}"
            sizes = ["(test ratings)", *counts.values()]
            tables.append(
                Table(f"by-{side}-ratings", title, ["Model", *counts], [*rows, sizes], ["Pooled over folds."])
            )
    return tables


def tuned_table(results: Results) -> list[Table]:
    def listed(chosen: Row) -> str:
        return ", ".join(
            f"{key} = {value:.4g}" if isinstance(value, float) else f"{key} = {'all' if value is None else value}"
            for key, value in chosen.items()
        )

    rows = [[row["model"], row["fold"], row["users"], row["items"], listed(row["chosen"])] for row in results.tuned]
    title = "Settings chosen on validation ratings cut from each training part"
    return [Table("tuned", title, ["Model", "Fold", "Users", "Items", "Chosen"], rows)] if rows else []


def time_table(results: Results) -> Table:
    tasks = len(results.folds) * len(results.cells)
    rows = [
        [m["label"], m["kind"], number(m["seconds"], ".2f"), number(m["seconds"] / tasks, ".3f")]
        for m in results.models
    ]
    note = (
        "Tuning, fitting and predicting, while other tasks shared the machine. Work that models share is "
        "counted once, for the first."
    )
    return Table("time", "Time for each model", ["Model", "Kind", "Seconds in all", "Seconds a task"], rows, [note])
