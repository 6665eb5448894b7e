"""What is known of a user or an item apart from rating values, as a few orthogonal directions."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from recsys_cli.common.types import Array, Sparse
from recsys_cli.data.catalog import Catalog
from recsys_cli.models.factors import REAL
from recsys_cli.models.matrices import by_entry, pattern, row_counts, unit_rows, with_values

COUNT_WEIGHT = 0.3
FULL_WEIGHT_TERMS = 6  # a row with more, such as a description, is scaled down to the length of so many
POWER_STEPS = 2
SIDE_RIDGE = 10.0


@dataclass(frozen=True)
class Directions:
    basis: Array  # rows × directions, orthonormal and centred
    strength: Array  # squared singular values


def side_features(catalog: Catalog) -> Sparse:
    terms = pattern(catalog.terms)
    shrink = np.sqrt(FULL_WEIGHT_TERMS / np.maximum(row_counts(terms), FULL_WEIGHT_TERMS))
    return sparse.hstack([with_values(terms, by_entry(terms, shrink)), catalog.traits], format="csr")


def all_features(rated: Sparse, catalog: Catalog, side_weight: float) -> Sparse:
    """Who rated what, over the root of its count; the log count; and side data."""
    counts = np.log1p(row_counts(rated))
    counts = COUNT_WEIGHT * (counts - counts.mean()) / (counts.std() + 1e-6)
    return sparse.hstack(
        [unit_rows(rated), sparse.csr_array(counts[:, None]), side_weight * side_features(catalog)], format="csr"
    )


def leading_directions(features: Sparse, count: int, rng: np.random.Generator) -> Directions:
    """A truncated SVD of the centred features, by a randomised range finder (Halko, Martinsson and Tropp 2011)."""
    features, size = features.astype(REAL), min(count, *features.shape)
    centre = np.asarray(features.mean(axis=0), REAL)
    across = rng.standard_normal((features.shape[1], size), REAL)
    for _ in range(POWER_STEPS):
        down = features @ across - centre @ across
        squares, turn = np.linalg.eigh((down.T @ down).astype(float))
        kept = squares > 1e-6 * squares.max(initial=1e-2)
        down = down @ (turn[:, kept] / np.sqrt(squares[kept])).astype(REAL)
        across = features.T @ down - np.outer(centre, down.sum(axis=0))
    strength, turn = np.linalg.eigh((across.T @ across).astype(float))
    kept = strength > 1e-4
    return Directions(down @ turn[:, kept].astype(REAL), strength[kept].astype(REAL))


def from_side_data(features: Sparse, counts: Array, vectors: Array, rng: np.random.Generator) -> Array:
    """Vectors for the rows with no rating: a ridge regression of the rated rows' `vectors` on side data alone."""
    found, rated = leading_directions(features, 400, rng), counts > 0
    rows = np.column_stack([np.ones(len(counts)), found.basis * np.sqrt(found.strength)])
    weights = np.sqrt(counts[rated]) / np.sqrt(counts[rated]).mean()
    weighted, ridge = rows[rated].T * weights, np.diag([0.0] + [SIDE_RIDGE] * len(found.strength))
    return rows[~rated] @ np.linalg.solve(weighted @ rows[rated] + ridge, weighted @ vectors)
