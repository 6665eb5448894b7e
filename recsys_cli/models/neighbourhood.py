"""The one neighbourhood kernel: a similarity-weighted mean over the k nearest rows that hold a value.

For user neighbourhoods, rows are users and targets are items; for item neighbourhoods, the reverse.
Similarities are made tile by tile, only where a pair needs them, and never kept.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from recsys_cli.common.parallel import spread
from recsys_cli.common.types import Array, Sparse
from recsys_cli.data.ratings import ratio
from recsys_cli.models.matrices import BLOCK_ENTRIES, pattern, row_counts

TIE = 1e-9
TILE_ENTRIES = 2**18  # 2 MB of similarities
MIN_TILE_ROWS = 64
PICKING_COST = 8  # of weighing one candidate, in steps of a product that weighs them for every target
CHUNK_ENTRIES = 2**16  # candidates weighed at once; small enough to stay in cache

# (rows, others or None for all) -> others × rows; or a pair of those: weights, and amounts to add to the values
Similarity = Callable[[Array, Array | None], Array | tuple[Array, Array]]


def keep_nearest(weights: Array, k: int | None) -> Array:
    """Zero, in place, all but the k largest of each row and those within `TIE` of the k-th."""
    if k is not None and k < weights.shape[1]:
        kth = np.partition(weights, -k, axis=1)[:, -k]
        weights *= weights >= (kth - TIE)[:, None]
    return weights


@dataclass(frozen=True)
class _Tile:
    pairs: Array
    whole_rows: bool  # compare with every other row, not only with the candidates of these targets


class Neighbourhood:
    """`values` is targets × rows. Only neighbours with a positive similarity count."""

    def __init__(self, similarity: Similarity, values: Sparse, k: int | None) -> None:
        self.similarity, self.values, self.k = similarity, values, k
        self.counts = row_counts(values)
        self.row_is_known = np.bincount(values.indices, minlength=values.shape[1]) > 0
        self._padded = _padded(values, self.counts)

    def mean(self, rows: Array, targets: Array, damping: float = 0.0) -> Array:
        """Σ w·value / (Σ w + damping) for each pair, or NaN where Σ w is under 1e-9."""
        total, weight = self.sums(rows, targets)
        return ratio(total, weight + damping * (weight >= TIE))

    def sums(self, rows: Array, targets: Array, cold_rows: bool = False) -> tuple[Array, Array]:
        """Σ w·value and Σ w. `cold_rows` says that a row with no value can still have neighbours."""
        total, weight = np.zeros(len(rows)), np.zeros(len(rows))
        live = np.flatnonzero((self.counts[targets] > 0) & (cold_rows | self.row_is_known[rows]))

        def work(tile: _Tile) -> None:
            pairs = tile.pairs[np.argsort(-self.counts[targets[tile.pairs]], kind="stable")]
            total[pairs], weight[pairs] = self._weigh(rows[pairs], targets[pairs], tile.whole_rows)

        spread(work, self._tiles(live, rows[live], targets[live]))
        return total, weight

    def neighbours(self, row: int, target: int) -> Iterator[tuple[int, float, float]]:
        """(neighbour, weight, value) behind one pair, heaviest first."""
        span = slice(*self.values.indptr[target : target + 2])
        others = self.values.indices[span]
        similar, shifts = self._compare(np.array([row]), others)
        weights = keep_nearest(similar, self.k)[0]
        values = self.values.data[span] + (0 if shifts is None else shifts[0])
        for n in np.argsort(-weights, kind="stable")[: np.count_nonzero(weights)]:
            yield int(others[n]), float(weights[n]), float(values[n])

    def _compare(self, rows: Array, others: Array | None) -> tuple[Array, Array | None]:
        found = self.similarity(rows, others)
        weights, shifts = found if isinstance(found, tuple) else (found, None)
        positive = np.ascontiguousarray(weights.T, float)
        np.maximum(positive, 0, out=positive)
        return positive, None if shifts is None else np.ascontiguousarray(shifts.T)

    def _tiles(self, pairs: Array, rows: Array, targets: Array) -> list[_Tile]:
        """Group pairs by row, unless the data is so sparse that grouping by target compares far fewer."""
        size = self.values.shape[1]
        asked = np.bincount(rows, minlength=size) > 0
        if 4 * self.counts[targets].sum() + 4 * TILE_ENTRIES < int(asked.sum()) * size:
            return self._tiles_by_target(pairs, targets)
        height = max(TILE_ENTRIES // size, min(MIN_TILE_ROWS, 2 * BLOCK_ENTRIES // size), 1)
        tile = ((np.cumsum(asked) - 1) // height)[rows]
        runs = np.split(pairs[np.argsort(tile, kind="stable")], np.cumsum(np.bincount(tile))[:-1])
        return [_Tile(run, True) for run in runs if len(run)]

    def _tiles_by_target(self, pairs: Array, targets: Array) -> list[_Tile]:
        order = np.argsort(targets, kind="stable")
        counts = self.counts[targets[order]]
        fresh = np.cumsum(counts * np.append(True, np.diff(targets[order]) != 0))
        tiles, start = [], 0
        while start < len(pairs):
            candidates = counts[start] + fresh[start : start + TILE_ENTRIES // counts[start] + 1] - fresh[start]
            area = candidates * np.arange(1, len(candidates) + 1)
            stop = start + max(int(np.searchsorted(area, max(TILE_ENTRIES, counts[start] * MIN_TILE_ROWS // 4))), 1)
            tiles.append(_Tile(pairs[order[start:stop]], False))
            start = stop
        return tiles

    def _weigh(self, rows: Array, targets: Array, whole_rows: bool) -> tuple[Array, Array]:
        """One tile. Pairs come with the most candidates first, so each chunk is a nearly full rectangle."""
        asked, row = np.unique(rows, return_inverse=True)
        counts = self.counts[targets]
        if whole_rows:
            others, starts, (candidates, values) = None, self.values.indptr[targets], self._padded
        else:
            distinct, target = np.unique(targets, return_inverse=True)
            local = self.values[distinct]
            others, local.indices = np.unique(local.indices, return_inverse=True)
            starts, (candidates, values) = local.indptr[target], _padded(local, counts)
        similar, shifts = self._compare(asked, others)
        if self.k is None and whole_rows and PICKING_COST * counts.sum() > len(asked) * self.values.nnz:
            held = pattern(self.values)
            totals = self.values @ similar.T + (0 if shifts is None else held @ (similar * shifts).T)
            return totals[targets, row], (held @ similar.T)[targets, row]
        total, weight = np.empty(len(rows)), np.empty(len(rows))
        start = 0
        while start < len(rows):
            width = int(counts[start])
            chunk = slice(start, start + max(CHUNK_ENTRIES // width, 1))
            where = candidates[starts[chunk], :width]
            where += (row[chunk] * similar.shape[1])[:, None]
            weights = similar.take(where, mode="clip")
            shortest = int(counts[chunk][-1])
            weights[:, shortest:] *= np.arange(shortest, width) < counts[chunk, None]
            keep_nearest(weights, self.k)
            amounts = values[starts[chunk], :width]
            if shifts is not None:
                amounts += shifts.take(where, mode="clip")
            total[chunk], weight[chunk] = np.einsum("ij,ij->i", weights, amounts), np.einsum("ij->i", weights)
            start = chunk.stop
        return total, weight


def _padded(values: Sparse, counts: Array) -> tuple[Array, Array]:
    """Views in which row n is the run of stored entries that starts at entry n."""
    width = int(counts.max(initial=1))
    indices, data = (
        np.concatenate([part, np.zeros(width, kind)])
        for part, kind in ((values.indices, np.intp), (values.data, float))
    )
    return sliding_window_view(indices, width), sliding_window_view(data, width)
