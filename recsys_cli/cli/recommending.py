"""The commands that serve one user or query: `recommend` and `graph`."""

from itertools import groupby
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from recsys_cli.cli.options import Config, Folds, Form, Format, Items, Out, Set, Users, plan_of
from recsys_cli.common.errors import InputError, log

Query = Annotated[str | None, Option(metavar="TEXT", help="Words to search for.")]


def recommend(
    config: Config,
    model: Annotated[str | None, Option(metavar="LABEL", help="The model; the last listed if left out.")] = None,
    user: Annotated[list[str] | None, Option(metavar="ID", help="A known user; may be repeated.")] = None,
    query: Query = None,
    ratings: Annotated[
        list[str] | None, Option(metavar="ITEM=RATING,...", help="A new user's ratings, by id or title.")
    ] = None,
    everyone: Annotated[bool, Option("--all", help="Every user's list.")] = False,
    top: Annotated[int | None, Option(min=1, metavar="K", help="List length; 10 unless the config says.")] = None,
    explain: Annotated[bool, Option("--explain", help="Show what produced each score.")] = False,
    fold: Folds = None,
    users: Users = None,
    items: Items = None,
    out: Out = None,
    overrides: Set = None,
    form: Form = Format.table,
) -> None:
    """List the top items for a user, a query, or everyone."""
    from recsys_cli.cli.output import show_rows
    from recsys_cli.experiment import recommend as lists

    overrides = [*(overrides or ()), *([f"ranking.top={top}"] if top else ())]
    plan = plan_of(config, overrides, out, [model] if model else None, fold, users, items)
    rows = lists.recommend(plan, lists.Request(user or (), query, ratings or (), everyone, explain))
    if form == Format.table:
        _show_lists(rows)
    else:
        show_rows([row | _in_words(row) for row in rows] if form == Format.csv else rows, form)


def _reason_lines(because: list[dict[str, Any]]) -> list[str]:
    def worded(reason: dict[str, Any]) -> str:
        numbers = [f"{key} {reason[key]:.4g}" for key in ("value", "weight") if key in reason]
        return f"{reason['name']} ({', '.join(numbers)})".strip() if numbers else reason["name"]

    return [f"{kind}: {'; '.join(map(worded, same))}" for kind, same in groupby(because, lambda each: each["kind"])]


def _in_words(row: dict[str, Any]) -> dict[str, str]:
    return {"because": ". ".join(_reason_lines(row["because"]))} if "because" in row else {}


def _show_lists(rows: list[dict[str, Any]]) -> None:
    from recsys_cli.cli.output import show_rows, show_text

    columns = ["rank", "item", *["title"] * any(row["title"] for row in rows), "score"]
    for (user, kind), group in groupby(rows, lambda row: (row["user"], row.get("kind"))):
        listed, title = list(group), "Queries related to" if kind == "related query" else "Recommended for"
        show_rows([{name: row[name] for name in columns} for row in listed], Format.table, f"{title} {user}")
        for row in (row for row in listed if row.get("because")):
            show_text([f"{row['rank']}. {row['title'] or row['item']}"])
            show_text(_reason_lines(row["because"]), "   - ")
            print()


def graph(
    config: Config,
    user: Annotated[str | None, Option(metavar="ID", help="Cut the subgraph around this user.")] = None,
    query: Annotated[str | None, Option(metavar="TEXT", help="Cut the subgraph around this query.")] = None,
    draw: Annotated[Path | None, Option(metavar="FILE", help="Draw the subgraph: .png, .svg or .pdf.")] = None,
    edges: Annotated[Path | None, Option(metavar="FILE", help="Write the edges as CSV.")] = None,
    out: Out = None,
    overrides: Set = None,
    form: Form = Format.table,
) -> None:
    """Build a click log's graph and print its size; draw or export a subgraph."""
    from recsys_cli.cli.output import show_rows
    from recsys_cli.common.csvtext import columns_csv
    from recsys_cli.common.files import write_bytes
    from recsys_cli.report.options import IMAGE_FORMATS

    plan = plan_of(config, overrides, out)
    if user and query:
        raise InputError("a subgraph has one centre. Give --user or --query, not both.")
    if draw and not ((user or query) and draw.suffix[1:].lower() in IMAGE_FORMATS):
        raise InputError("--draw needs --user or --query, and a file name that ends in .png, .svg or .pdf.")
    found, side, title = plan.source.graph, "user" if user else "query", "The whole graph"
    for target in (path for path in (draw, edges) if path and path.exists()):
        if any(target.samefile(plan.source.path(name)) for name in plan.source.checksums):
            raise InputError(f"{target} is an input of this config. Write to another file.")
    if centre := user or query:
        node = found.find(side, centre)
        title = f"The subgraph around {side} '{found.names[side][node]}'"
        found = found.around(side, node, plan.config.subgraph)
    if edges:
        write_bytes(edges, columns_csv(found.edge_list()).encode())
        log.info(f"Wrote {edges}")
    if draw:
        from recsys_cli.report.network import draw_subgraph

        write_bytes(draw, draw_subgraph(found, title, draw.suffix[1:].lower()))
        log.info(f"Wrote {draw}")
    show_rows(found.sizes(), form, title)
