"""Draw a subgraph of a click log in three columns: users, queries and pages."""

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from recsys_cli.data.graph import EDGES, SIDES, Graph
from recsys_cli.report.figures import COLOURS, MARKERS, image_of

MOST_NODES = 14  # in a column
LONGEST_NAME = 38
LOOKS = {"searched": "-", "led to": "-", "clicked": ":", "links to": "--"}


def draw_subgraph(graph: Graph, title: str, form: str) -> bytes:
    return image_of(lambda: _figure(graph, title), [form])[form]


def _figure(graph: Graph, title: str) -> Figure:
    """The nodes nearest the centre come at the top, and the centre itself is in bold."""
    nearness = graph.nearness or {}
    shown = {side: np.argsort(-nearness[side], kind="stable")[:MOST_NODES] for side in SIDES}
    tallest = max(map(len, shown.values()))
    place = {
        side: np.column_stack([np.full(len(nodes), x), (np.arange(len(nodes)) + 0.5) * tallest / max(len(nodes), 1)])
        for x, (side, nodes) in enumerate(shown.items())
    }
    figure = Figure(figsize=(9.5, 1.6 + 0.36 * tallest), layout="constrained")
    axes = figure.add_subplot(xlim=(-0.35, 3.1), ylim=(tallest, -0.9))
    for colour, (kind, (start, end)) in zip(
        (COLOURS[0], COLOURS[1], COLOURS[7], COLOURS[2]), EDGES.items(), strict=True
    ):
        edges = graph.edges[kind][shown[start]][:, shown[end]].tocoo()
        ends = np.stack([place[start][edges.row], place[end][edges.col]], axis=1)
        look = {"color": colour, "linestyle": LOOKS[kind]}
        for tail, head in ends if start == end else ():
            axes.annotate("", head, tail, arrowprops={"arrowstyle": "->", "connectionstyle": "arc3,rad=0.35", **look})
        if start != end:
            widths = 0.5 + 0.4 * np.log2(edges.data)
            axes.add_collection(LineCollection(list(ends), linewidths=widths, alpha=0.5, **look))  # type: ignore[arg-type]
        axes.plot([], [], label=f"{start} {kind} {end}", **look)  # type: ignore[arg-type]
    for x, side in enumerate(SIDES):
        axes.text(x, -0.4, f"{side}: {len(shown[side])} of {len(nearness[side])}", ha="center", weight="bold")
        axes.plot(*place[side].T, MARKERS[x], color="black", markersize=5)
        for node, point in zip(shown[side], place[side], strict=True):
            name = graph.names[side][node]
            axes.annotate(
                name if len(name) <= LONGEST_NAME else f"{name[: LONGEST_NAME - 1]}…",
                point,
                ((-7, 0), (0, 9), (7, 0))[x],
                textcoords="offset points",
                ha=("right", "center", "left")[x],
                va="center",
                size=8.5,
                weight="bold" if nearness[side][node] >= 1 else "normal",
                bbox={"facecolor": "white", "edgecolor": "none", "alpha": 0.85, "pad": 0.6},
            )
    axes.set_axis_off()
    figure.suptitle(title)
    figure.legend(loc="outside lower center", ncols=4)
    return figure
