"""The thesis's vector-space search: rank items by the cosine of their TF-IDF vector with a query's."""

import numpy as np
from scipy import sparse

from recsys_cli.common.errors import InputError, log, unknown
from recsys_cli.common.types import Array
from recsys_cli.data.ratings import Ratings
from recsys_cli.data.words import stem, term_key, words
from recsys_cli.models.base import Reason, Settings
from recsys_cli.models.matrices import unit_rows
from recsys_cli.models.tfidf import Weighting, idf, tfidf
from recsys_cli.models.tfidf_cbf import require_terms, shared_terms

LONGEST_TERM = 6  # words


def _term_counts(query: str, vocabulary: Array) -> Array:
    """Terms are matched by their stems, the longest first, so that 'sci fi comedies' finds Sci-Fi and Comedy."""
    columns: dict[str, list[int]] = {}
    for column, term in enumerate(vocabulary):
        columns.setdefault(term_key(term), []).append(column)
    left, counts, missed = words(query) or query.casefold().split(), np.zeros(len(vocabulary)), []
    while left:
        keys = (" ".join(map(stem, left[:size])) for size in range(min(LONGEST_TERM, len(left)), 0, -1))
        if key := next((key for key in keys if key in columns), None):
            counts[columns[key]] += 1
        else:
            missed.append(left[0])
        del left[: len(key.split()) if key else 1]
    if not counts.any():
        raise InputError(f"--query: no item has any of these words: {unknown('term', query, vocabulary)}")
    if missed:
        log.info(f"No item has the term {', '.join(missed)}; searching for the rest.")
    return counts


class Search:
    """Okaka 2018, table 3.1. A TF-IDF model's settings choose the weighting."""

    def __init__(self, train: Ratings, query: str, settings: Settings) -> None:
        require_terms(train, "--query")
        weighting, items = settings if isinstance(settings, Weighting) else Weighting(), train.items
        self.vocabulary = items.vocabulary
        self.items = unit_rows(tfidf(items.terms, len(items), weighting))
        weights = _term_counts(query, items.vocabulary) * idf(items.terms, len(items), weighting.idf)
        self.query = unit_rows(sparse.csr_array(weights[None]))

    def cosines(self) -> Array:
        """NaN for an item that shares no term with the query."""
        found = self.items @ self.query.toarray()[0]
        return np.where(found > 0, found, np.nan)

    def explain(self, item: int) -> list[Reason]:
        return shared_terms(self.query, self.items[[item]], self.vocabulary)
