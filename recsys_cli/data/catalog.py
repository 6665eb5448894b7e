"""The users or the items of a data set: their ids, and what is known about them."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from scipy import sparse

from recsys_cli.common.types import Array, Sparse


def texts(values: Iterable[str]) -> Array:
    return np.array(list(values), dtype=object)


def sorted_ids(ids: Iterable[str]) -> list[str]:
    """Distinct ids: whole numbers in numeric order, then the rest as text."""

    def order(text: str) -> tuple[int, int, str]:
        digits = text.removeprefix("-")
        return (0, int(text), text) if digits.isdecimal() and len(digits) < 100 else (1, 0, text)

    return sorted(set(ids), key=order)


@dataclass
class Description:
    """What a side file says about one user or item."""

    title: str = ""
    terms: list[str] = field(default_factory=list)
    traits: list[str] = field(default_factory=list)


def count_terms(documents: Sequence[Sequence[str]]) -> tuple[Sparse, Array]:
    """A documents × terms matrix of counts, and its sorted vocabulary."""
    vocabulary = sorted({term for document in documents for term in document})
    column = {term: index for index, term in enumerate(vocabulary)}
    counts = Counter((row, column[term]) for row, document in enumerate(documents) for term in document)
    where = np.array(list(counts), np.int32).reshape(-1, 2).T
    matrix = sparse.csr_array((np.array(list(counts.values()), float), tuple(where)), (len(documents), len(column)))
    return matrix, texts(vocabulary)


@dataclass(frozen=True)
class Catalog:
    """Row n describes the user or item whose code is n.

    `terms` (genres, tags, words) feed TF-IDF. `traits` (year, age band) feed only models that take any feature.
    """

    ids: Array
    titles: Array
    terms: Sparse
    vocabulary: Array
    traits: Sparse

    @classmethod
    def build(cls, ids: Iterable[str], described: Mapping[str, Description] | None = None) -> "Catalog":
        """Everything that is rated or described, in id order."""
        described, blank = described or {}, Description()
        ordered = sorted_ids([*ids, *described])
        rows = [described.get(name, blank) for name in ordered]
        terms, vocabulary = count_terms([row.terms for row in rows])
        traits, _ = count_terms([row.traits for row in rows])
        return cls(texts(ordered), texts(row.title for row in rows), terms, vocabulary, traits)

    @classmethod
    def bare(cls, ids: Array) -> "Catalog":
        """Ids alone, in the order given."""
        nothing = sparse.csr_array((len(ids), 0))
        return cls(ids, np.full(len(ids), "", object), nothing, texts([]), nothing)

    def __len__(self) -> int:
        return len(self.ids)

    def take(self, rows: Array) -> "Catalog":
        """These rows. Many tasks ask for the same ones, so the answers are kept."""
        if (key := rows.tobytes()) not in self._taken:
            self._taken[key] = Catalog(
                self.ids[rows], self.titles[rows], self.terms[rows], self.vocabulary, self.traits[rows]
            )
        return self._taken[key]

    @cached_property
    def _taken(self) -> dict[bytes, "Catalog"]:
        return {}

    def with_strangers(self, ids: Sequence[str]) -> "Catalog":
        """This catalog, followed by ids about which nothing is known."""

        def padded(matrix: Sparse) -> Sparse:
            return sparse.vstack([matrix, sparse.csr_array((len(ids), matrix.shape[1]))], format="csr")

        titles = texts([*self.titles, *[""] * len(ids)])
        return Catalog(texts([*self.ids, *ids]), titles, padded(self.terms), self.vocabulary, padded(self.traits))

    @cached_property
    def _codes(self) -> dict[str, int]:
        return {name: code for code, name in enumerate(self.ids)}

    def codes(self, ids: Iterable[str]) -> Array:
        """The code of each id, or -1 for one that is not here."""
        return np.array([self._codes.get(name, -1) for name in ids], dtype=np.int32)

    def name(self, code: int) -> str:
        return self.titles[code] or self.ids[code]
