"""A table, and how it is written as CSV, Markdown and LaTeX. Users' text stays text in each."""

import re
from dataclasses import dataclass, field
from typing import Any

from recsys_cli.common.csvtext import grid_csv

BLANK = "–"


@dataclass(frozen=True)
class Entry:
    """A number as it is shown; CSV gets the bare `value`."""

    text: str
    value: float | None
    bold: bool = False


def number(value: float | None, form: str = ".4f") -> Entry:
    return Entry(
        BLANK if value is None else format(value, form),
        None if value is None else float(format(value, form.strip("+,"))),
    )


@dataclass(frozen=True)
class Table:
    name: str  # of its files
    title: str
    header: list[str]
    rows: list[list[Any]]  # of text, whole numbers and entries
    notes: list[str] = field(default_factory=list)
    number: str | None = None

    @property
    def caption(self) -> str:
        return f"Table {self.number}: {self.title}" if self.number else self.title

    @property
    def numeric(self) -> list[bool]:
        return [all(not isinstance(row[n], str) for row in self.rows) for n in range(len(self.header))]


def text_of(cell: Any) -> str:
    return cell.text if isinstance(cell, Entry) else str(cell)


def is_bold(cell: Any) -> bool:
    return isinstance(cell, Entry) and cell.bold


def as_csv(table: Table) -> str:
    return grid_csv(
        [table.header, *([cell.value if isinstance(cell, Entry) else cell for cell in row] for row in table.rows)]
    )


def _markdown(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|&$~#])", r"\\\1", text).replace("\n", " ")


def as_markdown(table: Table) -> str:
    def line(cells: list[Any]) -> str:
        return f"| {' | '.join(f'**{text_of(c)}**' if is_bold(c) else _markdown(text_of(c)) for c in cells)} |"

    rule = f"|{'|'.join('--:' if numeric else ':--' for numeric in table.numeric)}|"
    body = "\n".join([line(table.header), rule, *map(line, table.rows)])
    return "\n\n".join([f"**{_markdown(table.caption)}**", body, *map(_markdown, table.notes)]) + "\n"


_LATEX = str.maketrans(
    {char: f"\\{char}" for char in "&%$#_{}"}
    | {char: f"{{{char}}}" for char in "[]*"}  # after \\ they would be read as its options
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "`": r"\textasciigrave{}", '"': r"\texttt{\char34}", "\n": " "}
    | {"×": r"$\times$", "±": r"$\pm$", "−": "$-$", "–": "--"}
)
_PROSE = 32  # in a table with a longer cell, text wraps
_WORD = 12  # unless its column is no wider than this
_LINE = 64  # characters that fit across a page
_PAGE = 40  # rows that fit down it


def _latex(text: str) -> str:
    return "-{}-".join(part.translate(_LATEX) for part in text.split("--"))  # two hyphens would become a dash


def _latex_columns(table: Table, widths: list[int]) -> tuple[str, bool]:
    """The column specification, and whether any column wraps. Those that do share the room that the rest leave."""
    wraps = [not numeric and width > _WORD for numeric, width in zip(table.numeric, widths, strict=True)]
    room = 1 - sum(2.6 + width * (not wrap) for width, wrap in zip(widths, wraps, strict=True)) / _LINE
    if room < 0.3 or not any(wrap and width > _PROSE for width, wrap in zip(widths, wraps, strict=True)):
        return "".join("r" if numeric else "l" for numeric in table.numeric), False
    shares = [wrap * width**0.5 for width, wrap in zip(widths, wraps, strict=True)]
    return "".join(
        rf"p{{{room * share / sum(shares):.3f}\linewidth}}" if share else "r" if numeric else "l"
        for numeric, share in zip(table.numeric, shares, strict=True)
    ), True


def as_latex(table: Table) -> str:
    """Needs booktabs; a table too wide for the page also needs graphicx, and one too long, longtable."""

    def line(cells: list[Any]) -> str:
        return (
            " & ".join(rf"\textbf{{{_latex(text_of(c))}}}" if is_bold(c) else _latex(text_of(c)) for c in cells)
            + r" \\"
        )

    widths = [max(len(text_of(row[n])) for row in [table.header, *table.rows]) for n in range(len(table.header))]
    columns, wraps = _latex_columns(table, widths)
    head, rows = [r"\toprule", line(table.header), r"\midrule"], [*map(line, table.rows), r"\bottomrule"]
    caption = rf"\caption{{{_latex(table.title)}}}\label{{tab:{table.name}}}"
    notes = [rf"\par\smallskip{{\footnotesize {_latex(note)}\par}}" for note in table.notes]
    if len(table.rows) > _PAGE:
        long = [
            rf"{{\scriptsize\begin{{longtable}}{{{columns}}}",
            rf"{caption} \\",
            *head,
            r"\endhead",
            *rows,
            r"\end{longtable}}",
        ]
        return "\n".join([r"% \usepackage{booktabs,longtable}", *long, *notes, ""])
    body = [rf"\begin{{tabular}}{{{columns}}}", *head, *rows, r"\end{tabular}"]
    wide = not wraps and sum(widths) + 2 * len(widths) > _LINE
    if wide:
        body = [r"\resizebox{\linewidth}{!}{%", *body, "}"]
    packages = r"% \usepackage{booktabs" + (",graphicx}" if wide else "}")
    return "\n".join([packages, r"\begin{table}[htbp]", r"\centering", caption, *body, *notes, r"\end{table}", ""])
