"""Results to stdout; progress to stderr."""

import json
import re
import sys
import textwrap
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import zip_longest
from typing import Any

from rich.cells import cell_len
from rich.console import Console
from typer import style

from recsys_cli.cli.options import Format
from recsys_cli.common.csvtext import columns_of, rows_csv
from recsys_cli.common.types import Row
from recsys_cli.report.markup import BLANK, Entry, Table, is_bold, text_of

GAP = 2
NARROWEST = 18  # a text column is wrapped no tighter
PIPED_WIDTH = 100


def printable(text: str) -> str:
    """Control characters in users' text would drive the terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text)


def show_rows(rows: Sequence[Row], form: Format, title: str = "") -> None:
    if form == Format.json:
        print(f"[{', '.join(json.dumps(row, ensure_ascii=False) for row in rows)}]")
    elif form == Format.csv:
        sys.stdout.write(rows_csv(rows))
    elif rows:
        names = columns_of(rows)
        show_tables([Table("", title, names, [[_cell(row.get(name)) for name in names] for row in rows])])


def _cell(value: Any) -> Any:
    if value is None:
        return Entry(BLANK, None)
    if isinstance(value, float):
        return Entry(f"{value:.6f}" if 0 < abs(value) < 0.001 else f"{value:.4f}", value)
    return value if isinstance(value, int | str) else json.dumps(value, ensure_ascii=False)


def show_text(paragraphs: Sequence[str], indent: str = "") -> None:
    for paragraph in paragraphs:
        print(
            textwrap.fill(
                printable(paragraph), _width(Console()), initial_indent=indent, subsequent_indent=" " * len(indent)
            )
        )


def _width(console: Console) -> int:
    return console.width if console.is_terminal else min(console.width, PIPED_WIDTH)


def show_tables(tables: Sequence[Table]) -> None:
    """A note that the next table repeats is printed once, after the last."""
    console = Console(highlight=False)
    for table, following in zip(tables, [*tables[1:], None], strict=False):
        show_text([table.caption] if table.caption else [])
        for columns, widths in _fitted(table, _width(console), console.is_terminal):
            right = [numeric for n, numeric in enumerate(table.numeric) if n in columns]
            for number, row in enumerate([table.header, *table.rows]):
                _print_row(console, [row[n] for n in columns], widths, right)
                if number == 0:
                    print("-" * (sum(widths) + GAP * (len(widths) - 1)))
            print()
        if table.notes and not (following and following.notes == table.notes):
            show_text([note.replace("Bold:", "*:") if _starred(console) else note for note in [*table.notes, ""]])


def _fitted(table: Table, room: int, terminal: bool) -> Iterator[tuple[list[int], list[int]]]:
    """Runs of columns with their widths. Nothing is cut: prose wraps, and a terminal gets a wide table in parts."""
    marks = any(is_bold(cell) for row in table.rows for cell in row)
    cells = [[text_of(row[n]) for row in table.rows] for n in range(len(table.header))]
    body = [
        max(map(cell_len, column), default=0) + marks * numeric
        for column, numeric in zip(cells, table.numeric, strict=True)
    ]
    widths = [max(width, cell_len(name)) for width, name in zip(body, table.header, strict=True)]

    def excess() -> int:
        return sum(widths) + GAP * (len(widths) - 1) - room

    if excess() > 0 and terminal:
        widths = [
            max(width, *map(cell_len, name.split() or [""])) for width, name in zip(body, table.header, strict=True)
        ]
    prose = [n for n, numeric in enumerate(table.numeric) if not numeric and (terminal or table.name == "claims")]
    while excess() > 0 and prose and widths[widest := max(prose, key=widths.__getitem__)] > NARROWEST:
        widths[widest] -= 1
    run = [0]
    for n in range(1, len(widths)):
        if terminal and len(run) > 1 and sum(widths[m] + GAP for m in run) + widths[n] > room:
            yield run, [widths[m] for m in run]
            run = [0]
        run.append(n)
    yield run, [widths[m] for m in run]


def _starred(console: Console) -> bool:
    """Where bold cannot be shown, a star stands for it."""
    return not console.is_terminal or console.no_color


def _print_row(console: Console, cells: list[Any], widths: list[int], right: list[bool]) -> None:
    starred = _starred(console)
    texts = ["*" * (starred and is_bold(cell)) + printable(text_of(cell)) for cell in cells]
    wrapped = [
        [text] if cell_len(text) <= width else textwrap.wrap(text, width)
        for text, width in zip(texts, widths, strict=True)
    ]
    for line in zip_longest(*wrapped, fillvalue=""):
        padded = []
        for text, width, numeric, cell in zip(line, widths, right, cells, strict=True):
            space = " " * (width - cell_len(text))
            text = style(text, bold=True) if is_bold(cell) and not starred else text
            padded.append(space + text if numeric else text + space)
        print((" " * GAP).join(padded).rstrip())


@contextmanager
def progress_bar(description: str) -> Iterator[Callable[[int, int], None] | None]:
    if not sys.stderr.isatty():
        yield None
        return
    from rich.progress import MofNCompleteColumn, Progress

    with Progress(
        *Progress.get_default_columns(), MofNCompleteColumn(), console=Console(stderr=True), transient=True
    ) as bar:
        task = bar.add_task(description, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
