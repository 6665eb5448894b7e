"""Draw charts with matplotlib. Colour, marker and dash all differ, so no reader needs colour alone."""

import io
import textwrap
import warnings
from collections.abc import Callable, Sequence
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from recsys_cli.report.chart import Chart, Series

COLOURS = ("#0072B2", "#009E73", "#D55E00", "#CC79A7", "#000000", "#E69F00", "#56B4E9", "#777777")  # Okabe and Ito
MARKERS = "os^DvPX*"
DASHES: tuple[Any, ...] = ("-", "-.", (0, (3, 3)), ":")
WIDTH, DPI = 6.0, 200
STYLE: Any = {
    "font.size": 10,
    "axes.titlesize": 11,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.titley": 1.0,
    "axes.formatter.useoffset": False,
    "grid.color": "#e3e3e3",
    "legend.frameon": False,
    "text.parse_math": False,
    "text.usetex": False,
    "pdf.fonttype": 42,
    "svg.hashsalt": "recsys",
}
UNDATED: dict[str, Any] = {"png": {"Software": None}, "svg": {"Date": None}, "pdf": {"CreationDate": None}}
CHARACTER = 0.085  # inches, generously
LABEL_WIDTH = 30  # characters


def draw(chart: Chart, formats: Sequence[str]) -> dict[str, bytes]:
    return image_of(lambda: {"lines": _lines, "bars": _bars, "dots": _dots}[chart.kind](chart), formats)


def warm_up() -> None:
    """Load the fonts and the backend."""
    draw(Chart("", "lines", "", "", "", "", [0, 1], [Series("", [0, 1])]), ["png"])


def image_of(make: Callable[[], Figure], formats: Sequence[str]) -> dict[str, bytes]:
    with matplotlib.rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")
        figure, images = make(), {}
        for form in formats:
            stream = io.BytesIO()
            figure.savefig(stream, format=form, dpi=DPI, metadata=UNDATED[form])
            images[form] = stream.getvalue()
    return images


def _frame(chart: Chart, height: float, left: float, legend: Sequence[str] = ()) -> tuple[Figure, Axes, int]:
    """Margins are worked out from the text, which is several times quicker than a layout engine."""
    across = max(int((WIDTH - 0.4) / (max(map(len, legend), default=0) * CHARACTER + 0.7)), 1)
    if sum(len(label) * CHARACTER + 0.7 for label in legend) < WIDTH:
        across = max(len(legend), 1)
    rows = -(-len(legend) // across) * max((label.count("\n") + 1 for label in legend), default=0)
    bottom = 0.6 + 0.23 * rows + 0.05 * bool(rows)
    total = height + bottom + 0.42
    figure = Figure(figsize=(WIDTH, total))
    axes = figure.add_axes((left / WIDTH, bottom / total, 1 - (left + 0.2) / WIDTH, height / total))
    figure.text(0.5, 1 - 0.25 / total, chart.title, ha="center", size=11)
    return figure, axes, across


def _legend_labels(chart: Chart) -> list[str]:
    return [textwrap.fill(series.label, 2 * LABEL_WIDTH) for series in chart.series]


def _finish(chart: Chart, figure: Figure, axes: Axes, handles: list[Any], across: int) -> Figure:
    axes.set(xlabel=chart.position_label, ylabel=chart.value_label)
    axes.grid(axis="y")
    figure.legend(handles, _legend_labels(chart), loc="lower center", ncols=across, handlelength=2.8, borderaxespad=0.1)
    return figure


def _lines(chart: Chart) -> Figure:
    figure, axes, across = _frame(chart, 2.9, 0.85, _legend_labels(chart))
    x = np.arange(len(chart.positions), dtype=float)
    if isinstance(chart.positions[0], int) and (np.diff(chart.positions) > np.ptp(chart.positions) / 12).all():
        x = np.array(chart.positions, float)
    step, handles = (np.ptp(x) or 1) * min(0.018, 0.08 / len(chart.series)), []
    for n, series in enumerate(chart.series):
        at = x + step * (n - (len(chart.series) - 1) / 2)
        if series.errors and any(series.errors):
            ends = np.array(series.values)[:, None] + np.outer(series.errors, [-1, 1, np.nan])
            axes.plot(np.repeat(at, 3), ends.ravel(), color=COLOURS[n], marker="_", markersize=5, linewidth=0.9)
        face = "white" if n % 3 == 2 else COLOURS[n]
        handles += axes.plot(
            at,
            series.values,
            color=COLOURS[n],
            marker=MARKERS[n],
            markerfacecolor=face,
            linestyle=DASHES[n % len(DASHES)],
        )
    axes.set_xticks(x, map(str, chart.positions))
    return _finish(chart, figure, axes, handles, across)


def _bars(chart: Chart) -> Figure:
    figure, axes, across = _frame(chart, 2.9, 0.85, _legend_labels(chart))
    x, width, handles = np.arange(len(chart.positions)), 0.8 / len(chart.series), []
    for n, series in enumerate(chart.series):
        at = x + width * (n - (len(chart.series) - 1) / 2)
        look: Any = {"color": "white", "hatch": ("///", "...", "xx")[(n - 1) % 3]} if n else {"color": COLOURS[6]}
        handles.append(
            axes.bar(
                at,
                series.values,
                width * 0.94,
                yerr=series.errors,
                capsize=3,
                edgecolor=COLOURS[(0, 2, 1, 3)[n % 4]],
                **look,
            )
        )
        whole = all(float(value).is_integer() for value in series.values)
        axes.bar_label(handles[-1], fmt="%d" if whole else "%.4f", padding=2, size=9 if len(x) < 5 else 6.5)
    axes.set_xticks(x, [textwrap.fill(str(label), 56 // len(x), max_lines=2) for label in chart.positions])
    axes.margins(y=0.1)
    return _finish(chart, figure, axes, handles, across)


def _dots(chart: Chart) -> Figure:
    labels = [textwrap.fill(str(label), LABEL_WIDTH) for label in chart.positions]
    lines = [line for label in labels for line in label.split("\n")]
    height = 0.3 + len(labels) * (0.12 + 0.16 * max(label.count("\n") + 1 for label in labels))
    figure, axes, _ = _frame(chart, height, 0.3 + CHARACTER * max(map(len, lines), default=0))
    series, y = chart.series[0], np.arange(len(labels))
    axes.errorbar(series.values, y, xerr=series.errors, fmt="o", color=COLOURS[0], capsize=3, linewidth=1)
    for row, value, error in zip(y, series.values, series.errors or [0.0] * len(y), strict=True):
        axes.annotate(f"{value:.4f}", (value + error, row), (7, 0), textcoords="offset points", va="center", size=8.5)
    low, high = axes.get_xlim()
    axes.set_yticks(y, labels)
    axes.set(xlabel=chart.value_label, xlim=(low, high + 0.18 * (high - low)), ylim=(len(y) - 0.4, -0.6))
    axes.locator_params(axis="x", nbins=5)
    axes.grid(axis="x")
    return figure
