"""Things that drift over each user's ratings, and forget at a steady rate.

An Ornstein-Uhlenbeck process has correlation e^(−gap / scale) and a tridiagonal precision matrix, so it can be
fitted, sampled and smoothed in time linear in the number of ratings.
"""

import numpy as np

from recsys_cli.common.types import Array
from recsys_cli.data.ratings import Pairs

UNDATED = 2.0**62  # in place of the user


def _keys(pairs: Pairs) -> Array:
    """Complex numbers sort by real part, then imaginary: here by user, then time. An unknown time sorts last."""
    time = np.full(len(pairs), np.nan) if pairs.time is None else pairs.time
    return np.where(np.isnan(time), UNDATED, pairs.user) + 1j * np.nan_to_num(time)


class Timeline:
    """A knot for each distinct (user, time) of the training ratings. Undated ones share a knot that is ignored."""

    def __init__(self, rated: Pairs) -> None:
        self.knots, self.knot = np.unique(_keys(rated), return_inverse=True)
        self.dated = self.knots.real < UNDATED

    def sums(self, values: Array) -> Array:
        return np.bincount(self.knot, values, len(self.knots)) * self.dated


class Drift:
    def __init__(self, timeline: Timeline, scale: float) -> None:
        self.timeline, self.scale, knots = timeline, scale, timeline.knots
        link = np.minimum(self._correlation(knots[:-1], knots[1:]), 1 - 1e-7)
        self.beside = -link / (1 - link**2)
        self.diagonal = 1 - np.append(link * self.beside, 0) - np.append(0, link * self.beside)

    def _correlation(self, first: Array, second: Array) -> Array:
        same = (first.real == second.real) & (first.real < UNDATED)
        return same * np.exp(-np.minimum(np.abs(first.imag - second.imag) / self.scale, 50))

    def _solve(self, precision: float, weights: Array | float, right: Array, noise: Array | None = None) -> Array:
        """(precision·Q + weights)⁻¹·right. With `noise`, a last column is a random draw about the first."""
        from scipy.linalg.lapack import dpttrf, dpttrs

        diagonal = np.append(precision * self.diagonal + weights, 1)  # LAPACK's wrapper needs two rows or more
        pivots, lower, _ = dpttrf(diagonal, np.append(precision * self.beside, 0))
        columns = np.zeros((len(diagonal), right.shape[1] + (noise is not None)), order="F")
        columns[:-1, : right.shape[1]] = right
        if noise is not None:
            scaled = noise * np.sqrt(pivots[:-1])
            columns[:-1, -1] = right[:, 0] + scaled
            columns[1:, -1] += lower * scaled
        return dpttrs(pivots, lower, columns, overwrite_b=True)[0][:-1]

    def draw(self, precision: float, weights: Array, sums: Array, rng: np.random.Generator) -> tuple[Array, Array]:
        """The posterior mean at each knot, and a sample, given the knots' Σ weight and Σ weight·residual."""
        found = self._solve(precision, weights, sums[:, None], rng.standard_normal(len(sums)))
        return found[:, 0], found[:, 1] * self.timeline.dated

    def roughness(self, values: Array) -> float:
        return float(values @ (self.diagonal * values) + 2 * values[1:] @ (self.beside * values[:-1]))

    def smoothed(self, sums: Array) -> Array:
        """At each knot, the sum of all the user's `sums` (knots × columns), each faded by its distance."""
        return self._solve(1.0, 0.0, sums)

    def at(self, pairs: Pairs, values: Array) -> tuple[Array, Array]:
        """`values` (knots × columns) at these pairs, and the share of the process's variance that the knots fix."""
        knots, keys = self.timeline.knots, _keys(pairs)
        after = np.searchsorted(knots, keys)
        left, right = np.maximum(after - 1, 0), np.minimum(after, len(knots) - 1)
        a = self._correlation(knots[left], keys) * (after > 0)
        b = self._correlation(knots[right], keys) * (after < len(knots))
        both = np.maximum(1 - (a * b) ** 2, 1e-12)
        from_left, from_right = a * (1 - b * b) / both, b * (1 - a * a) / both
        return from_left[:, None] * values[left] + from_right[:, None] * values[right], from_left * a + from_right * b
