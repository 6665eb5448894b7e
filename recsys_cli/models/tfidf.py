"""TF-IDF weights, with the variants that the thesis names as future work."""

from typing import Literal

import numpy as np
from pydantic import Field

from recsys_cli.common.types import Array, Sparse
from recsys_cli.data.ratings import ratio
from recsys_cli.models.base import Settings
from recsys_cli.models.matrices import by_entry, row_sums, with_values

BM25_K1, BM25_B = 1.2, 0.75


class Weighting(Settings):
    tf: Literal["raw", "binary", "log", "bm25"] = Field(
        default="raw", description="Term frequency: as counted, 0 or 1, 1 + log10, or BM25's."
    )
    idf: Literal["plain", "smooth", "none"] = Field(
        default="plain", description="log10(N / df), 1 + log10((1 + N) / (1 + df)), or 1."
    )


def idf(counts: Sparse, documents: int, variant: str) -> Array:
    """IDF of each term (Okaka, eq. 3, as meant). A term that no document has gets 0."""
    having = np.bincount(counts.indices, minlength=counts.shape[1])
    if variant == "plain":
        return np.log10(ratio(np.array(documents), having, 1.0))
    return (having > 0) * (1 + np.log10((1 + documents) / (1 + having)) if variant == "smooth" else 1.0)


def tfidf(counts: Sparse, documents: int, weighting: Weighting) -> Sparse:
    """Documents × terms, weighted. `documents` is N, which may leave out empty rows."""
    frequency = counts.data
    if weighting.tf == "binary":
        frequency = np.ones(counts.nnz)
    elif weighting.tf == "log":  # a count under 1, such as half a star, stays as it is
        frequency = np.minimum(frequency, 1) + np.log10(np.maximum(frequency, 1))
    elif weighting.tf == "bm25":
        lengths = row_sums(counts, np.abs(frequency))
        relative = by_entry(counts, ratio(lengths * documents, lengths.sum(), 1.0))
        frequency = frequency * (BM25_K1 + 1) / (np.abs(frequency) + BM25_K1 * (1 - BM25_B + BM25_B * relative))
    return with_values(counts, frequency * idf(counts, documents, weighting.idf)[counts.indices])
