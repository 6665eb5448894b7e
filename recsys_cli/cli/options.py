"""The options that several commands share."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from recsys_cli.common.files import shipped_configs

if TYPE_CHECKING:
    from recsys_cli.experiment.plan import Plan


class Format(StrEnum):
    table = "table"
    csv = "csv"
    json = "json"


def _configs(incomplete: str) -> list[str]:
    folder = incomplete[: incomplete.rfind("/") + 1]
    return [*shipped_configs(), *(folder + path.name for path in sorted(Path(folder).glob("*.y*ml")))]


Config = Annotated[
    str, Argument(metavar="CONFIG", help="A YAML file, or a shipped config such as `thesis`.", autocompletion=_configs)
]
Out = Annotated[Path | None, Option(metavar="DIR", help="Results folder; results/<name> if left out.")]
Set = Annotated[list[str] | None, Option("--set", metavar="KEY.PATH=VALUE", help="Override a config key.")]
Form = Annotated[Format, Option("--format", help="What to print on stdout.")]
Models = Annotated[list[str] | None, Option("--model", metavar="LABEL", help="Only this model; may be repeated.")]
Folds = Annotated[list[str] | None, Option("--fold", metavar="NAME", help="Only this fold; may be repeated.")]
Users = Annotated[list[int] | None, Option(min=1, metavar="N", help="Only this user count; may be repeated.")]
Items = Annotated[list[int] | None, Option(min=1, metavar="N", help="Only this item count; may be repeated.")]
Jobs = Annotated[int | None, Option(min=1, metavar="N", help="Cores to use; all if left out.")]
Check = Annotated[Path | None, Option(metavar="FILE", help="Exit 1 if a number differs from this summary.csv.")]
Tolerance = Annotated[float, Option(min=0, help="How far a number may move under --check.")]


def plan_of(
    config: str,
    overrides: list[str] | None,
    out: Path | None,
    models: list[str] | None = None,
    folds: list[str] | None = None,
    users: list[int] | None = None,
    items: list[int] | None = None,
) -> "Plan":
    from recsys_cli.experiment.plan import Narrowing, load_plan

    return load_plan(config, overrides or (), out, Narrowing(models or (), folds or (), users or (), items or ()))
