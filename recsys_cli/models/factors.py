"""Least squares for every user, or every item, at once: the step that `als` and `ordinal` both repeat.

A row of `vectors` is a bias followed by factors. A score is both biases plus the dot product of the factors.
"""

from functools import cache

import numpy as np

from recsys_cli.common.parallel import spread
from recsys_cli.common.types import Array, Sparse
from recsys_cli.data.ratings import Pairs, Ratings
from recsys_cli.models.matrices import blocks, with_values

REAL = np.float32


def pair_scores(users: Array, items: Array, pairs: Pairs) -> Array:
    left = np.column_stack([users, np.ones(len(users), users.dtype)])
    right = np.column_stack([design(items), items[:, 0]])
    scores = np.empty(len(pairs), left.dtype)
    for part in blocks(len(pairs), left.shape[1], 2**17):
        np.einsum("ij,ij->i", left.take(pairs.user[part], 0), right.take(pairs.item[part], 0), out=scores[part])
    return scores


def design(vectors: Array) -> Array:
    """What the other side's vectors are multiplied by: 1 for the bias, then the factors."""
    rows = vectors.copy()
    rows[:, 0] = 1
    return rows


@cache
def _triangle(size: int) -> tuple[Array, Array]:
    """The lower triangle, column by column."""
    columns, rows = np.triu_indices(size)
    return rows, columns


class Side:
    """The users or the items of a training set, for a sum over each one's ratings."""

    def __init__(self, train: Ratings, of_users: bool) -> None:
        self.of_users, self._matrix = of_users, train.matrix(np.ones(len(train), REAL))
        self.rated: Sparse = self._matrix if of_users else self._matrix.T.tocsr()
        self._blocks: dict[int, list[tuple[slice, Sparse]]] = {}

    def sums(self, values: Array, other: Array) -> Array:
        """Σ value · other's row, over each row's ratings."""
        matrix = with_values(self._matrix, values)
        return (matrix if self.of_users else matrix.T) @ other

    def solve(
        self,
        targets: Array,
        other: Array,
        penalty: Array,
        prior: Array | None = None,
        weights: tuple[Array, Array] | None = None,
        noise: Array | None = None,
    ) -> tuple[Array, Array]:
        """For each row, the ridge fit of its `targets`, and a deviation drawn from that fit's Gaussian posterior.

        `penalty` (rows × size, or size) pulls toward `prior`. A rating's weight is its row's times the other's.
        """
        rows, count, size = design(other), self.rated.shape[0], other.shape[1]
        own, theirs = weights or (np.ones(count, REAL), np.ones(len(other), REAL))
        first, second = _triangle(size)
        weighted = rows * theirs[:, None]
        products = weighted.take(first, 1)
        products *= rows.take(second, 1)
        right = self.sums(targets, weighted) - self.rated @ (weighted * other[:, :1])
        ridge = np.broadcast_to(penalty, (count, size)) / own[:, None]
        right += 0 if prior is None else ridge * prior
        fit, deviation = np.empty_like(right), np.zeros_like(right)

        def work(block: tuple[slice, Sparse]) -> None:
            part, rated = block
            draws = None if noise is None else noise[part].T / np.sqrt(own[part])
            found = _solve_all((rated @ products).T, ridge[part].T, right[part].T, draws)
            fit[part] = found[0].T
            if noise is not None:
                deviation[part] = found[1].T

        if size not in self._blocks:
            self._blocks[size] = [(part, self.rated[part]) for part in blocks(count, size**2, 2**20)]
        spread(work, self._blocks[size])
        return fit, deviation


def _solve_all(packed: Array, ridge: Array, right: Array, noise: Array | None) -> Array:
    """Cholesky's method with the batch as the last axis, several times quicker than LAPACK on small systems.

    With A + ridge = LLᵀ, it returns (A + ridge)⁻¹·right and, if there is noise, L⁻ᵀ·noise.
    """
    size, count = right.shape
    lower = np.empty((size, size + 1, count), REAL)  # [column, row]; the extra row solves L·y = right on the way
    packed, start = np.ascontiguousarray(packed), 0
    lower[:, size] = right
    for j in range(size):
        column = lower[j, j:]
        column[:-1] = packed[start : (start := start + size - j)]
        column -= np.einsum("kin,kn->in", lower[:j, j:], lower[:j, j])
        column[0] = np.maximum(column[0], 0) + ridge[j]  # rounding cannot make a pivot negative
        column /= np.sqrt(column[0])
    found = np.stack([lower[:, size]] if noise is None else [lower[:, size], noise], dtype=REAL)
    for j in reversed(range(size)):
        found[:, j] -= np.einsum("kn,skn->sn", lower[j, j + 1 : size], found[:, j + 1 :])
        found[:, j] /= lower[j, j]
    return found
