"""The `recsys` command. Commands import their work when they run, so that `--help` stays quick."""

import errno
import gc
import io
import logging
import os
import sys
from contextlib import suppress
from typing import Annotated

import typer

from recsys_cli import __version__
from recsys_cli.cli import datasets, recommending, reference, reports, running
from recsys_cli.common import forks
from recsys_cli.common.errors import InputError, TaskError, log

app = typer.Typer(
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
COMMANDS = (
    running.sweep,
    recommending.recommend,
    datasets.init,
    datasets.describe,
    datasets.download,
    running.split,
    running.train,
    running.predict,
    running.evaluate,
    reports.report,
    reports.compare,
    recommending.graph,
    reference.models,
    reference.schema,
)
for command in COMMANDS:
    app.command()(command)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"recsys {__version__}")
        raise typer.Exit


@app.callback()
def recsys(
    version: Annotated[
        bool, typer.Option("--version", is_eager=True, callback=_print_version, help="Show the version.")
    ] = False,
) -> None:
    """Run recommender-system experiments. Start with `recsys sweep thesis`."""


class _Notices(logging.StreamHandler):  # type: ignore[type-arg]
    def emit(self, record: logging.LogRecord) -> None:
        self.stream = sys.stderr  # a progress bar replaces it
        super().emit(record)


def run(arguments: list[str] | None = None) -> int:
    """Run one command and return its exit code."""
    log.handlers, log.propagate = [_Notices()], False
    log.setLevel(logging.DEBUG if os.environ.get("RECSYS_DEBUG") else logging.INFO)
    try:
        app(arguments, prog_name="recsys")
    except SystemExit as stop:
        closed_pipe = isinstance(stop.__context__, BrokenPipeError)
        if stop.code == 130:
            log.info("Interrupted. Finished tasks are kept; the same command carries on.")
        return 0 if closed_pipe else int(stop.code or 0)
    except (InputError, TaskError) as error:
        log.error(f"error: {error}")
        return 2 if isinstance(error, InputError) else 3
    except OSError as error:
        fix = (
            "Free some space; the same command carries on."
            if error.errno == errno.ENOSPC
            else "Check the path and its permissions."
        )
        log.error(f"error: {error.filename or 'output'}: {error.strerror or error}. {fix}")
        return 2
    except Exception:  # exit 1 is kept for --check
        log.exception("error: this is a fault in recsys, not in your input.")
        return 3
    return 0


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # cores go to tasks; idle BLAS threads would only spin
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")
    gc.set_threshold(100_000)  # imports make many objects and no garbage
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace", write_through=False)
    forks.allow()
    code = run()
    try:
        sys.stdout.flush()
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        if not isinstance(error, BrokenPipeError):
            log.error(f"error: cannot write the output: {error.strerror}.")
            code = code or 2
    with suppress(OSError):
        sys.stderr.flush()
    if code == 130:
        os._exit(code)  # do not wait for threads that are deep in NumPy
    gc.freeze()  # spares the interpreter a last sweep of every object
    sys.exit(code)
