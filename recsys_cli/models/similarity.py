"""Similarities between the rows of a sparse matrix, in the form that the neighbourhood kernel asks for."""

from collections.abc import Callable

import numpy as np

from recsys_cli.common.types import Array, Sparse
from recsys_cli.models.matrices import Dots, pattern, row_counts, unit_rows, with_values

Compare = Callable[[Array, Array | None], Array]  # (rows, others or None for all) -> others × rows
FLAT = 1e-11  # a variance under this share of the mean square is rounding noise
TINY = 1e-30


def cosine(matrix: Sparse) -> Compare:
    """Of whole vectors; 0 for a zero vector."""
    unit = unit_rows(matrix)
    return Dots(unit, unit)


def overlap(matrix: Sparse) -> Compare:
    """How many columns two rows both hold."""
    return Dots(pattern(matrix), pattern(matrix))


def shared_sums(matrix: Sparse) -> Callable[[Array, Array | None], tuple[Array, Array]]:
    """The sum of each row's values, and of each other row's, over the columns that both hold."""
    own, theirs = Dots(matrix, pattern(matrix)), Dots(pattern(matrix), matrix)
    return lambda rows, others: (own(rows, others), theirs(rows, others))


def _over_root(top: Array, first: Array, second: Array) -> Array:
    """top / √(first · second), where `top` is 0 if either is."""
    bottom = np.multiply(first, second, dtype=float)
    bottom += TINY
    return np.divide(top, np.sqrt(bottom, out=bottom), out=bottom)


def corated_cosine(matrix: Sparse) -> Compare:
    """The cosine over the columns that both rows hold."""
    matrix = with_values(matrix, np.where(np.abs(matrix.data) < 1e-12, 0, matrix.data))  # centring leaves noise
    products, squares = Dots(matrix, matrix), shared_sums(with_values(matrix, matrix.data**2))
    return lambda rows, others: _over_root(products(rows, others), *squares(rows, others))


def pearson(matrix: Sparse) -> Compare:
    """Correlation over the columns that both rows hold, about the means of those columns; 0 for a flat row."""
    products, counts = Dots(matrix, matrix), overlap(matrix)
    sums, squares = shared_sums(matrix), shared_sums(with_values(matrix, matrix.data**2))

    def compare(rows: Array, others: Array | None) -> Array:
        n, totals = counts(rows, others).astype(float), [total.astype(float) for total in sums(rows, others)]
        together, spreads = n * products(rows, others) - totals[0] * totals[1], []
        for total, square in zip(totals, squares(rows, others), strict=True):
            spreads.append(np.abs(n * square - total * total))
            together *= spreads[-1] > FLAT * total * total
        return _over_root(together, *spreads)

    return compare


def jaccard(matrix: Sparse) -> Compare:
    """Columns that both rows hold, over columns that either holds."""
    counts, sizes = overlap(matrix), row_counts(matrix).astype(float)

    def compare(rows: Array, others: Array | None) -> Array:
        both = counts(rows, others)
        return both / np.maximum((sizes if others is None else sizes[others])[:, None] + sizes[rows] - both, 1)

    return compare


def supported(similarity: Compare, matrix: Sparse, minimum: int, shrinkage: float) -> Compare:
    """0 for rows that share under `minimum` columns; otherwise times (n − 1) / (n − 1 + shrinkage)."""
    if minimum <= 1 and not shrinkage:
        return similarity
    counts, n = overlap(matrix), np.arange(row_counts(matrix).max() + 1.0)
    factor = (n >= minimum) * (np.maximum(n - 1, 0) / (np.maximum(n - 1, 0) + shrinkage) if shrinkage else 1.0)
    return lambda rows, others: similarity(rows, others) * factor.take(counts(rows, others).astype(np.intp))
