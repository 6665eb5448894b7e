"""The commands about finished runs."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from recsys_cli.cli.options import Form, Format, Out, Set, plan_of
from recsys_cli.common.errors import InputError


def compare(
    first: Annotated[Path, Argument(metavar="RUN_A", help="A results folder, or a summary.csv.")],
    second: Annotated[Path, Argument(metavar="RUN_B", help="Another.")],
    tolerance: Annotated[float, Option(min=0, help="Leave out smaller changes.")] = 1e-9,
    form: Form = Format.table,
) -> None:
    """Show the settings, data and numbers that differ between two runs."""
    from recsys_cli.cli.output import show_rows
    from recsys_cli.report.changes import changes

    inputs, numbers = changes(first, second, tolerance)
    if form == Format.table:
        show_rows(inputs, form, "Inputs that differ")
        show_rows(numbers, form, "Numbers that differ")
    else:
        show_rows(inputs + numbers, form)


def report(
    run: Annotated[str, Argument(metavar="CONFIG_OR_FOLDER", help="A config that was run, or its results folder.")],
    figures: Annotated[
        list[str] | None, Option(metavar="FORMAT", help="Also write figures as svg or pdf; may be repeated.")
    ] = None,
    spread: Annotated[str | None, Option(metavar="KIND", help="Beside each entry: sd, interval or none.")] = None,
    out: Out = None,
    overrides: Set = None,
    form: Form = Format.table,
) -> None:
    """Rebuild tables, figures and report.html from stored results."""
    from recsys_cli.cli.running import show_results
    from recsys_cli.common.schema import parse
    from recsys_cli.experiment.results import write
    from recsys_cli.experiment.yamltext import override
    from recsys_cli.report.options import ReportOptions
    from recsys_cli.report.results import FILE, Results

    is_folder = (Path(run) / FILE).is_file() or (Path(run).is_dir() and "/" in run)
    folder = Path(run) if is_folder else plan_of(run, overrides, out).out
    results = Results.load(folder)
    options = {"report": results.options | ({"spread": spread} if spread else {})}
    if figures:
        options["report"]["figures"] = [name for listed in figures for name in listed.split(",")]
    for assignment in overrides or ():
        if assignment.startswith("report."):
            override(options, assignment)
        elif not assignment.startswith("name="):
            raise InputError(f"--set {assignment}: stored results can only be drawn anew. Run `recsys sweep` for that.")
    results.options = parse(ReportOptions, options["report"], "report").model_dump()
    write(results, out or folder)
    show_results(results, form)
