"""The commands that describe the product: `models` and `schema`."""

import json
from pathlib import Path
from typing import Annotated, Any

from typer import Argument

from recsys_cli.cli.options import Form, Format


def _show_keys(rows: list[dict[str, Any]], key: str) -> None:
    from recsys_cli.cli.output import show_text

    for row in (row for row in rows if row[key]):
        default = row["default"] if isinstance(row["default"], str) else json.dumps(row["default"])
        note = " (required)" if default == "required" else "" if default == "null" else f" = {default}"
        choices = f" One of: {row['choices']}." if row["choices"] else ""
        print(f"  {row[key]}{note}")
        show_text([f"{row['meaning'] or ''}{choices}"], " " * 6)


def models(
    kind: Annotated[str | None, Argument(metavar="[KIND]", help="Only this kind, or your own module:Class.")] = None,
    form: Form = Format.table,
) -> None:
    """List every kind of model with its settings and defaults."""
    from recsys_cli.cli.output import show_rows, show_text
    from recsys_cli.experiment.reference import model_rows
    from recsys_cli.models.registry import KINDS, find_model

    found = [model_rows(name, find_model(name, Path())[0]) for name in ([kind] if kind else KINDS)]
    if form != Format.table:
        return show_rows([row for rows in found for row in rows], form)
    for rows in found:
        show_text([f"{rows[0]['kind']}: {rows[0]['about']}"])
        _show_keys(rows, "setting")
        print()


def schema(form: Form = Format.json) -> None:
    """Print the config's JSON Schema; with --format table or csv, a list of its keys."""
    from recsys_cli.cli.output import show_rows
    from recsys_cli.experiment.reference import config_rows, json_schema

    if form == Format.json:
        print(json.dumps(json_schema(), indent=1, ensure_ascii=False))
    elif form == Format.csv:
        show_rows(config_rows(), form)
    else:
        _show_keys(config_rows(), "key")
