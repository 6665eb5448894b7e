"""The commands that run a config: `sweep`, and its four stages."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from recsys_cli.cli.options import (
    Check,
    Config,
    Folds,
    Form,
    Format,
    Items,
    Jobs,
    Models,
    Out,
    Set,
    Tolerance,
    Users,
    plan_of,
)
from recsys_cli.common.errors import InputError, log, plural

if TYPE_CHECKING:
    from recsys_cli.experiment.plan import Plan
    from recsys_cli.report.results import Results


def sweep(
    config: Config,
    check: Check = None,
    tolerance: Tolerance = 1e-4,
    jobs: Jobs = None,
    scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="Run the tasks on this Dask cluster.")] = None,
    fresh: Annotated[bool, Option("--fresh", help="Recompute even what is stored.")] = False,
    dry_run: Annotated[bool, Option("--dry-run", help="Check the config and the data, and show the plan.")] = False,
    model: Models = None,
    fold: Folds = None,
    users: Users = None,
    items: Items = None,
    out: Out = None,
    overrides: Set = None,
    form: Form = Format.table,
) -> None:
    """Run every fold, cell and model; write tables, figures and a report."""
    from recsys_cli.report.drawing import helper

    if dry_run and check:
        raise InputError("--dry-run computes nothing, so --check could not fail. Drop one.")
    with helper(1 if dry_run else jobs):
        from recsys_cli.cli.output import progress_bar, show_rows
        from recsys_cli.experiment import sweep as running

        plan = plan_of(config, overrides, out, model, fold, users, items)
        if dry_run:
            return show_rows(running.dry_run(plan, fresh), form)

        def run() -> "Results":
            with progress_bar("Folds × cells") as progress:
                return running.sweep(plan, jobs, fresh, progress, scheduler)

        _run_and_show(plan, run, check, tolerance, form)


def split(
    config: Config,
    model: Models = None,
    fold: Folds = None,
    users: Users = None,
    items: Items = None,
    out: Out = None,
    overrides: Set = None,
    form: Form = Format.table,
) -> None:
    """Write each fold's training and test file."""
    from recsys_cli.cli.output import show_rows
    from recsys_cli.experiment import stages

    show_rows(stages.split(plan_of(config, overrides, out, model, fold, users, items)), form)


def train(
    config: Config,
    model: Models = None,
    fold: Folds = None,
    users: Users = None,
    items: Items = None,
    jobs: Jobs = None,
    out: Out = None,
    overrides: Set = None,
    form: Form = Format.table,
) -> None:
    """Fit and save models. `--fold all` trains on every rating."""
    from recsys_cli.cli.output import show_rows
    from recsys_cli.experiment import stages

    show_rows(stages.train(plan_of(config, overrides, out, model, fold, users, items), jobs), form)


def predict(
    config: Config,
    pairs: Annotated[
        Path | None, Option(metavar="FILE", help="Score this file's user-item pairs, and print them.")
    ] = None,
    model: Models = None,
    fold: Folds = None,
    users: Users = None,
    items: Items = None,
    jobs: Jobs = None,
    out: Out = None,
    overrides: Set = None,
    form: Form = Format.table,
) -> None:
    """Predict the test ratings with saved models, or score a file of pairs."""
    from recsys_cli.cli.output import show_rows
    from recsys_cli.experiment import stages
    from recsys_cli.experiment.pairs import score_pairs

    plan = plan_of(config, overrides, out, model, fold, users, items)
    show_rows(score_pairs(plan, pairs) if pairs else stages.predict(plan, jobs), form)


def evaluate(
    config: Config,
    foreign: Annotated[
        Path | None, Option("--predictions", metavar="FILE", help="Score another tool's predictions.")
    ] = None,
    check: Check = None,
    tolerance: Tolerance = 1e-4,
    model: Models = None,
    fold: Folds = None,
    users: Users = None,
    items: Items = None,
    out: Out = None,
    overrides: Set = None,
    form: Form = Format.table,
) -> None:
    """Score saved predictions, or another tool's."""
    from recsys_cli.cli.output import show_rows
    from recsys_cli.experiment import stages
    from recsys_cli.experiment.foreign import score_foreign

    plan = plan_of(config, overrides, out, model, fold, users, items)
    if foreign and check:
        raise InputError("--check compares a whole run, so it cannot go with --predictions. Drop one.")
    if foreign:
        show_rows(score_foreign(plan, foreign), form)
    else:
        _run_and_show(plan, lambda: stages.evaluate(plan), check, tolerance, form)


def show_results(results: "Results", form: Format) -> None:
    from recsys_cli.cli.output import show_rows, show_tables, show_text
    from recsys_cli.report.findings import findings
    from recsys_cli.report.sections import terminal_tables

    if form == Format.table:
        show_tables(terminal_tables(results))
        show_text(findings(results), "- ")
    else:
        show_rows(results.summary, form)


def _run_and_show(
    plan: "Plan", run: Callable[[], "Results"], check: Path | None, tolerance: float, form: Format
) -> None:
    from recsys_cli.cli.output import show_rows
    from recsys_cli.evaluation.expected import differences, read_summary
    from recsys_cli.experiment.results import write

    expected = read_summary(check) if check else []
    results = run()
    moved = differences(expected, results.summary, tolerance)
    if not (moved and check and check.resolve() == (plan.out / "summary.csv").resolve()):  # or a rerun would pass
        write(results, plan.out)
    if moved:
        log.info(f"Check failed: {plural(len(moved), 'value')} missing or more than {tolerance:g} from {check}.")
        with suppress(BrokenPipeError):  # the exit code must survive a closed pipe
            show_rows(moved, form, "Rows that moved")
        raise typer.Exit(1)
    show_results(results, form)
    if check:
        log.info(f"Check passed: all {plural(len(expected), 'row')} are within {tolerance:g} of {check}.")
