"""Least squares for every user, or every item, at once: the step that `als` and `ordinal` both repeat.

A row of `vectors` is a bias followed by factors. A score is both biases plus the dot product of the factors.
"""

from dataclasses import dataclass

import numpy as np

from recsys_cli.common.parallel import spread
from recsys_cli.common.types import Array, Sparse
from recsys_cli.data.ratings import Pairs, Ratings
from recsys_cli.models.matrices import blocks, row_counts, with_values

REAL = np.float32
STACK_ENTRIES = 2**17  # numbers gathered for one matrix product; small enough to stay in cache
STACK_FILL = 0.75  # the shortest row of a stack, as a share of the longest


def pair_scores(users: Array, items: Array, pairs: Pairs) -> Array:
    left = np.column_stack([users, np.ones(len(users), users.dtype)])
    right = np.column_stack([design(items), items[:, 0]])
    scores = np.empty(len(pairs), left.dtype)

    def work(part: slice) -> None:
        np.einsum("ij,ij->i", left.take(pairs.user[part], 0), right.take(pairs.item[part], 0), out=scores[part])

    spread(work, blocks(len(pairs), left.shape[1], 2**18))
    return scores


def design(vectors: Array) -> Array:
    """What the other side's vectors are multiplied by: 1 for the bias, then the factors."""
    rows = vectors.copy()
    rows[:, 0] = 1
    return rows


@dataclass(frozen=True)
class _Stack:
    """Rows with about as many ratings each, padded to one width, so that BLAS multiplies them in one call."""

    rows: slice  # of its batch
    ratings: Array  # rows × width, positions in the training set
    others: Array  # rows × width; padding is −1


class Side:
    """The users or the items of a training set, for a sum over each one's ratings."""

    def __init__(self, train: Ratings, of_users: bool) -> None:
        self.of_users, self._matrix = of_users, train.matrix(np.arange(len(train), dtype=np.int32))
        self._positions: Sparse = self._matrix if of_users else self._matrix.T.tocsr()
        self.rated = with_values(self._positions, np.ones(len(train), REAL))
        self._batches: dict[int, list[tuple[Array, list[_Stack]]]] = {}

    def sums(self, values: Array, other: Array) -> Array:
        """Σ value · other's row, over each row's ratings."""
        matrix = with_values(self._matrix, values)
        return (matrix if self.of_users else matrix.T) @ other

    def _stacks(self, rows: Array, size: int) -> list[_Stack]:
        """`rows` come with the most ratings first."""
        positions, stacks, start = self._positions, [], 0
        firsts, counts = positions.indptr[rows], row_counts(positions)[rows]
        while start < len(rows) and (width := int(counts[start])):
            alike = int(np.count_nonzero(counts >= STACK_FILL * width))
            part = slice(start, start := min(alike, start + max(STACK_ENTRIES // (width * size), 1)))
            where, held = firsts[part, None] + np.arange(width), np.arange(width) < counts[part, None]
            others = np.where(held, positions.indices.take(where, mode="clip"), -1)
            stacks.append(_Stack(part, positions.data.take(where, mode="clip"), others))
        return stacks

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
        count, size = self.rated.shape[0], other.shape[1]
        own, theirs = weights or (np.ones(count, REAL), np.ones(len(other), REAL))
        table, root = np.zeros((len(other) + 1, size + 1), REAL), np.sqrt(theirs)[:, None]  # the last row pads
        table[:-1, :-1], table[:-1, -1:] = design(other) * root, -other[:, :1] * root
        ridge = np.broadcast_to(penalty, (count, size)) / own[:, None]
        fit, deviation = np.empty((count, size), REAL), np.zeros((count, size), REAL)

        def work(batch: tuple[Array, list[_Stack]]) -> None:
            rows, stacks = batch
            sums = np.zeros((len(rows), size, size + 1), REAL)
            for stack in stacks:
                terms = table.take(stack.others, 0)
                terms[..., -1] += terms[..., 0] * targets.take(stack.ratings)
                np.matmul(terms[..., :-1].mT, terms, out=sums[stack.rows])
            if prior is not None:
                sums[..., -1] += ridge[rows] * prior[rows]
            draws = None if noise is None else noise[rows].T / np.sqrt(own[rows])
            found = _solve_all(sums.transpose(1, 2, 0), ridge[rows].T, draws)
            fit[rows] = found[0].T
            if noise is not None:
                deviation[rows] = found[1].T

        if size not in self._batches:
            order, many = np.argsort(-row_counts(self.rated), kind="stable"), len(blocks(count, size**2, 2**20))
            self._batches[size] = [(order[n::many], self._stacks(order[n::many], size)) for n in range(many)]
        spread(work, self._batches[size])
        return fit, deviation


def _solve_all(systems: Array, ridge: Array, noise: Array | None) -> Array:
    """Cholesky's method with the batch as the last axis, several times quicker than LAPACK on small systems.

    `systems` is [A | right]. With A + ridge = LLᵀ, it returns (A + ridge)⁻¹·right and, if there is noise, L⁻ᵀ·noise.
    """
    size = len(systems)
    lower = np.empty(systems.shape, REAL)  # [column, row]; the extra row solves L·y = right on the way
    for j in range(size):
        column = lower[j, j:]
        column[:] = systems[j, j:]
        column -= np.einsum("kin,kn->in", lower[:j, j:], lower[:j, j])
        column[0] = np.maximum(column[0], 0) + ridge[j]  # rounding cannot make a pivot negative
        column /= np.sqrt(column[0])
    found = np.stack([lower[:, size]] if noise is None else [lower[:, size], noise], dtype=REAL)
    for j in reversed(range(size)):
        found[:, j] -= np.einsum("kn,skn->sn", lower[j, j + 1 : size], found[:, j + 1 :])
        found[:, j] /= lower[j, j]
    return found
