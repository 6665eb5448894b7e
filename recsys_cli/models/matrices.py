"""Small operations on sparse rows, and dot products of rows by the quickest exact route."""

from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from recsys_cli.common.types import Array, Sparse
from recsys_cli.data.ratings import ratio

BLOCK_ENTRIES = 2**22  # the most numbers in one dense working block: 32 MB
SPARSE_STEP_COST = 16  # one step of sparse × sparse, in steps of sparse × dense


def with_values(matrix: Sparse, values: Array) -> Sparse:
    """The same stored entries, holding other values."""
    return sparse.csr_array((values, matrix.indices, matrix.indptr), matrix.shape)


def pattern(matrix: Sparse) -> Sparse:
    return with_values(matrix, np.ones(matrix.nnz))


def row_counts(matrix: Sparse) -> Array:
    return np.diff(matrix.indptr)


def row_sums(matrix: Sparse, values: Array) -> Array:
    return with_values(matrix, values) @ np.ones(matrix.shape[1])


def by_entry(matrix: Sparse, per_row: Array) -> Array:
    """A value for each row, repeated for each of its stored entries."""
    return np.repeat(per_row, row_counts(matrix))


def unit_rows(matrix: Sparse) -> Sparse:
    """Rows of length 1, so that dot products are cosines. A zero row stays zero."""
    lengths = np.sqrt(row_sums(matrix, matrix.data**2))
    return with_values(matrix, matrix.data * by_entry(matrix, ratio(np.ones(1), lengths, 0.0, 1e-12)))


def blocks(count: int, width: int, entries: int = BLOCK_ENTRIES) -> list[slice]:
    """Cut `count` rows of `width` numbers into runs of about `entries` numbers."""
    step = max(1, entries // max(width, 1))
    return [slice(start, min(start + step, count)) for start in range(0, count, step)]


class Dots:
    """`dots(rows, others)[b, a]` is `left[rows[a]] · right[others[b]]`; `others=None` means every row.

    Terms are always added in column order, so a value does not depend on the block that it is asked in.
    Whole and half stars are summed in the narrowest type that holds their sums exactly.
    """

    def __init__(self, left: Sparse, right: Sparse) -> None:
        kind = _exact_type(left, right)
        self.left = with_values(left, left.data.astype(kind, copy=False))
        self.right = with_values(right, right.data.astype(kind, copy=False))

    @cached_property
    def _right_by_column(self) -> Sparse:
        return self.right.T.tocsr()

    @cached_property
    def _column_counts(self) -> Array:
        return np.bincount(self.right.indices, minlength=self.right.shape[1])

    def __call__(self, rows: Array, others: Array | None) -> Array:
        left, right = self.left[rows], self.right if others is None else self.right[others]
        sparse_steps = self._column_counts[left.indices].sum() * right.nnz / max(self.right.nnz, 1)
        dense_steps = (right.nnz + 4 * right.shape[1]) * len(rows)
        if SPARSE_STEP_COST * sparse_steps * 8 / left.dtype.itemsize < dense_steps:
            return (left @ (self._right_by_column if others is None else right.T)).toarray().T
        parts = blocks(len(rows), left.shape[1])
        if len(parts) == 1:
            return right @ left.T.toarray(order="C")
        return np.hstack([right @ left[part].T.toarray(order="C") for part in parts])


def _exact_type(left: Sparse, right: Sparse) -> Any:
    def whole(times: int, entries: slice) -> bool:
        return all(not np.modf(matrix.data[entries] * times)[0].any() for matrix in (left, right))

    if not (left.nnz and right.nnz and whole(4, slice(64)) and whole(4, slice(None))):
        return np.float64
    largest = row_sums(left, np.abs(left.data)).max() * np.abs(right.data).max()
    if largest < 2**15 and whole(1, slice(None)):
        return np.int16
    return np.float32 if largest < 2**20 else np.float64
