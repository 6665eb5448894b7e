"""The user-query-page graph of a click log, and the subgraphs that are cut from it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from pydantic import Field, PositiveInt
from scipy import sparse

from recsys_cli.common.errors import InputError, log
from recsys_cli.common.schema import Schema
from recsys_cli.common.types import Array, Row, Sparse
from recsys_cli.data.catalog import Catalog, count_terms
from recsys_cli.data.ratings import Ratings, ratio
from recsys_cli.data.words import clean

SIDES = ("user", "query", "page")
EDGES = {
    "searched": ("user", "query"),
    "led to": ("query", "page"),
    "clicked": ("user", "page"),
    "links to": ("page", "page"),  # the one kind that is followed in one direction only
}
SCALE = (1.0, 5.0)


class Reach(Schema):
    hops: int = Field(default=3, ge=1, le=20, description="How many edges away from the user or query to go.")
    nodes: PositiveInt = Field(default=2000, description="The most nodes to keep.")


@dataclass(frozen=True)
class Graph:
    """`names` and `nearness` are by side, `edges` by kind. Weights count searches, clicks or links."""

    names: dict[str, Array]
    stems: Array  # of each query, whose name is its commonest spelling
    edges: dict[str, Sparse]
    set_aside: dict[str, int]
    nearness: dict[str, Array] | None = None  # in a subgraph: how often a short random walk from its centre passes

    def find(self, side: str, name: str) -> int:
        """A user by id; or the query with the same stems as `name`, else the one that shares most with it."""
        names, wanted = (self.stems, clean(name)) if side == "query" else (self.names[side], name)
        if len(same := np.flatnonzero(names == wanted)):
            return int(same[0])
        if side != "query":
            raise InputError(f"user '{name}' has no kept search in the log. `recsys graph` shows what was set aside.")
        words = set(wanted.split())
        near = {n for word in words for n, text in enumerate(names) if word in text and word in text.split()}
        if not near:
            raise InputError(f"no kept query of the log shares a word with '{name}'. Try other words.")
        searches = self.edges["searched"].sum(axis=0)

        def likeness(n: int) -> tuple[float, float, int]:
            theirs = set(names[n].split())
            return len(words & theirs) / len(words | theirs), searches[n], -n

        best = max(near, key=likeness)
        log.info(f"The log does not hold that query; using the nearest, '{self.names['query'][best]}'.")
        return best

    @cached_property
    def _steps(self) -> list[tuple[str, str, Sparse]]:
        forward = [(*EDGES[kind], matrix) for kind, matrix in self.edges.items()]
        return forward + [(end, start, matrix.T) for start, end, matrix in forward if start != end]

    def around(self, side: str, node: int, reach: Reach) -> "Graph":
        """Grow hop by hop. Each hop takes its share of the cap, the nodes most likely to be walked to first."""
        degree = {name: np.sum([m.sum(axis=1) for start, _, m in self._steps if start == name], 0) for name in SIDES}
        starts = np.cumsum([0, *(len(self.names[name]) for name in SIDES)])
        span = {name: slice(*starts[n : n + 2]) for n, name in enumerate(SIDES)}
        walk = np.zeros(starts[-1])
        walk[span[side].start + node] = 1
        visits = walk.copy()
        for left in range(reach.hops, 0, -1):
            walk, before = np.zeros(len(walk)), walk
            for start, end, matrix in self._steps:
                walk[span[end]] += ratio(before[span[start]], degree[start], 0.0) @ matrix
            new = np.flatnonzero((walk > 0) & (visits == 0))
            room = -(-(reach.nodes - np.count_nonzero(visits)) // left)
            walk[new[np.argsort(-walk[new], kind="stable")[room:]]] = 0
            visits += walk
        kept = {name: np.flatnonzero(visits[span[name]]) for name in SIDES}
        return Graph(
            {name: self.names[name][kept[name]] for name in SIDES},
            self.stems[kept["query"]],
            {kind: self.edges[kind][kept[start]][:, kept[end]] for kind, (start, end) in EDGES.items()},
            {},
            {name: visits[span[name]][kept[name]] for name in SIDES},
        )

    def ratings(self, side: str = "user") -> Ratings:
        """Users' or queries' clicks on pages as ratings: min(5, 1 + ⌊log2 clicks⌋).

        A page's terms are the stems of the queries that led to it.
        """
        clicks = self.edges["clicked" if side == "user" else "led to"].sorted_indices().tocoo()
        if not clicks.nnz:
            raise InputError("no click is left to learn from. Lower dataset.min_searches, or widen `subgraph`.")
        words, vocabulary = count_terms([stems.split() for stems in self.stems])
        terms = ((self.edges["led to"] > 0).T @ words).tocsr().sorted_indices()
        pages = replace(Catalog.bare(self.names["page"]), terms=terms, vocabulary=vocabulary)
        value = np.minimum(SCALE[1], 1 + np.floor(np.log2(clicks.data.astype(float))))
        user, item = (codes.astype(np.int32) for codes in clicks.coords)
        return Ratings(user, item, value, None, Catalog.bare(self.names[side]), pages, SCALE)

    def related(self, query: int) -> Iterator[tuple[str, float]]:
        """In a subgraph, the other queries, nearest first."""
        nearness = (self.nearness or {})["query"]
        order = np.argsort(-np.round(nearness, 12), kind="stable")
        return ((self.names["query"][n], float(nearness[n])) for n in order if n != query)

    def sizes(self) -> list[Row]:
        nodes = [{"what": "nodes", "kind": side, "count": len(self.names[side])} for side in SIDES]
        edges = [
            {"what": "edges", "kind": f" {kind} ".join(EDGES[kind]), "count": matrix.nnz}
            for kind, matrix in self.edges.items()
        ]
        return nodes + edges + [{"what": "set aside", "kind": why, "count": n} for why, n in self.set_aside.items()]

    def edge_list(self) -> dict[str, Array]:
        """Columns: source, relation, target, weight."""
        parts = []
        for kind, (start, end) in EDGES.items():
            found = self.edges[kind].tocoo()
            relation = np.full(found.nnz, kind, object)
            parts.append((self.names[start][found.row], relation, self.names[end][found.col], found.data))
        columns = map(np.concatenate, zip(*parts, strict=True))
        return dict(zip(("source", "relation", "target", "weight"), columns, strict=True))


def count_pairs(rows: Array, columns: Array, shape: tuple[int, int]) -> Sparse:
    return sparse.csr_array((np.ones(len(rows), np.int32), (rows, columns)), shape)
