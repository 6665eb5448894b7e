"""The tables that set a run beside a paper."""

from typing import Any

from recsys_cli.report.markup import Table, number
from recsys_cli.report.results import Results
from recsys_cli.report.tables import MODELS_ACROSS, capital


def published_tables(results: Results) -> list[Table]:
    tables = []
    for metric in results.measured:
        found = {(row["model"], row["users"], row["items"]): row for row in results.beside_published(metric)}
        labels = [label for label in results.labels if any(key[0] == label for key in found)]
        if not labels:
            continue
        sides, rows = ("measured", "published"), list[list[Any]]()
        if 2 * len(labels) <= MODELS_ACROSS and len(results.cells) > 1:
            header = ["Users", "Items", *(f"{label} {side}" for label in labels for side in sides)]
            for cell in results.cells:
                rows.append(
                    [*cell, *(number(found.get((label, *cell), {}).get(side)) for label in labels for side in sides)]
                )
        else:
            header = ["Model", "Users", "Items", "Measured", "Published"]
            rows = [[*key, *(number(row[side]) for side in sides)] for key, row in found.items()]
        title = f"{capital(results.title(metric))} as measured and as published in {results.reference['title']}"
        tables.append(
            Table(f"published-{metric}", title, header, rows, list(filter(None, [results.reference["note"]])))
        )
    return tables


def claims_table(results: Results) -> list[Table]:
    rows = [[row["claim"], row["verdict"], row["evidence"]] for row in results.claims]
    return (
        [Table("claims", "Claims, judged from the measured numbers", ["Claim", "Verdict", "Evidence"], rows)]
        if rows
        else []
    )


def distance_table(results: Results, most: int | None = None) -> list[Table]:
    rows = [
        [
            row["model"],
            row["metric"],
            row["published_as"],
            number(row["mean"]),
            number(row["distance"]),
            number(row["correlation"], "+.2f"),
        ]
        for row in results.distances[:most]
    ]
    note = (
        "Distance: root mean square over cells. r: correlation from cell to cell. A reading that explained the "
        "published values would have a distance near 0 and r near 1."
    )
    part = (
        f"The nearest {len(rows)} of {len(results.distances)} readings"
        if len(rows) < len(results.distances)
        else "Readings"
    )
    title = f"{part}, by distance from {results.reference.get('title')}"
    return (
        [Table("readings", title, ["Model", "Metric", "Against", "Mean", "Distance", "r"], rows, [note])]
        if rows
        else []
    )


def walkthrough_tables(results: Results) -> list[Table]:
    return [
        Table(
            f"table-{n}",
            step["title"],
            step["header"],
            [[number(cell) if isinstance(cell, float) else cell for cell in row] for row in step["rows"]],
            [step["verdict"]],
            str(n),
        )
        for n, step in enumerate(results.walkthrough["tables"], 2)
    ]
