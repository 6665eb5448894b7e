"""The thesis's worked examples, and its formulas against loop-by-loop versions."""

import math

import numpy as np
import pytest
import slow
from helpers import every_pair, fitted, predicted, table
from hypothesis import given
from hypothesis import strategies as st

from recsys_cli.models import neighbourhood
from recsys_cli.models.base import Prediction
from recsys_cli.models.matrices import Dots, unit_rows
from recsys_cli.models.neighbourhood import Neighbourhood
from recsys_cli.models.tfidf import idf

TABLE_3_7 = {1: {1: 5, 2: 4, 4: 4}, 2: {1: 5, 2: 3, 3: 4, 5: 5}, 3: {1: 3, 2: 4, 4: 2}, 4: {1: 4, 3: 3, 4: 1, 5: 3}}
TABLE_3_12 = np.array([[1, 0.8, 0.6, 0.5], [0.8, 1, 0.4, 0.7], [0.6, 0.4, 1, 0.4], [0.5, 0.7, 0.4, 1]])
TABLE_3_1 = {
    1: ["Adventure", "Action", "Animation"],
    2: ["Adventure", "Action", "Music"],
    3: ["Drama", "Fantasy", "Animation"],
    4: ["Crime", "Action", "Children"],
    5: ["Adventure", "Crime", "Drama"],
}
weighting = st.fixed_dictionaries(
    {"tf": st.sampled_from(["raw", "binary", "log", "bm25"]), "idf": st.sampled_from(["plain", "smooth", "none"])}
)


def assert_matches(model, formula):
    pairs = every_pair(model.train)
    expected = [formula(int(user), int(item)) for user, item in zip(pairs.user, pairs.item, strict=True)]
    np.testing.assert_allclose(model.predict(pairs), np.array(expected, float), atol=1e-7)


def test_idf_of_table_3_1():
    items = table(TABLE_3_7, TABLE_3_1).items
    found = dict(zip(items.vocabulary, idf(items.terms, 5, "plain").round(4), strict=True))
    assert (found["Adventure"], found["Crime"], found["Fantasy"]) == (0.2218, 0.3979, 0.6990)


def test_equation_12_is_the_user_mean():
    train = table(TABLE_3_7, TABLE_3_1)
    assert predicted("tfidf-cbf", train, 3, 3, predict="user-mean") == 3
    assert predicted("tfidf-cbf", train, 1, 3, predict="user-mean") == pytest.approx(4.333, abs=1e-3)


def test_equation_17_with_the_printed_similarities(monkeypatch):
    def printed(rows, others):
        return TABLE_3_12[slice(None) if others is None else others][:, rows]

    monkeypatch.setattr("recsys_cli.models.similarity.cosine", lambda *_: printed)
    train = table(TABLE_3_7)
    assert predicted("tfidf-cf", train, 4, 2) == pytest.approx(3.5625)
    assert predicted("tfidf-cf", train, 3, 5) == pytest.approx(4.0)
    assert predicted("tfidf-cf", train, 3, 5, non_raters="zero") == pytest.approx(2.2857, abs=1e-4)


@slow.seeded
@given(
    slow.ratings(), slow.genres, slow.neighbour_counts, st.sampled_from(["weighted", "user-mean", "profile"]), weighting
)
def test_cbf(rated, genres, k, predict, weighting):
    model = fitted("tfidf-cbf", table(rated, genres, (0.5, 5)), neighbors=k, predict=predict, **weighting)
    assert_matches(model, lambda user, item: slow.cbf(rated, genres, user, item, k, predict, **weighting))


@slow.seeded
@given(
    slow.ratings(),
    slow.genres,
    slow.neighbour_counts,
    st.sampled_from([{}, {"profile": "genres"}, {"non_raters": "zero"}, {"centering": "mean"}]),
    weighting,
)
def test_cf(rated, genres, k, reading, weighting):
    model = fitted("tfidf-cf", table(rated, genres), neighbors=k, **reading, **weighting)
    assert_matches(model, lambda user, item: slow.cf(rated, genres, user, item, k, **reading, **weighting))


@slow.seeded
@given(slow.ratings(slow.signed), slow.genres, slow.neighbour_counts)
def test_cf_with_zero_and_negative_ratings(rated, genres, k):
    assert_matches(
        fitted("tfidf-cf", table(rated, genres), neighbors=k), lambda user, item: slow.cf(rated, genres, user, item, k)
    )


@slow.seeded
@given(slow.ratings(), st.floats(-5, 20), st.floats(0.5, 30), st.floats(0, 1))
def test_sigmoid(rated, midpoint, scale, ceiling):
    train = table(rated, scale=(0, 5))
    model = fitted(
        "sigmoid-hybrid", train, content="a", collaborative="b", midpoint=midpoint, scale=scale, ceiling=ceiling
    )
    pairs = every_pair(train)
    parts = [Prediction(np.full(len(pairs), value), np.ones(len(pairs), bool), {}) for value in (2.0, 4.0)]
    shares = [ceiling / (1 + math.exp(-(len(rated[user]) - midpoint) / scale)) for user in pairs.user]
    np.testing.assert_allclose(model.combine(pairs, parts).value, [(1 - y) * 2 + y * 4 for y in shares])


def test_fallback_is_the_user_mean_then_the_overall_mean():
    train = table({"a": {"x": 2, "y": 4}, "b": {"x": 5}, "new": {}}, {"unrated": ["g"]})
    assert predicted("tfidf-cf", train, "a", "unrated") == 3
    assert predicted("tfidf-cf", train, "new", "x") == pytest.approx(11 / 3)


@pytest.mark.parametrize("per_user", [2, 25])
def test_tiling_changes_nothing(monkeypatch, per_user):
    """Small tiles force both ways of tiling, and many chunks."""
    rng = np.random.default_rng(0)
    train = table({u: {int(i): int(rng.integers(1, 6)) for i in rng.choice(60, per_user)} for u in range(300)})
    unit, (user, item) = unit_rows(train.matrix()), (rng.integers(size, size=400) for size in train.shape)
    kernel = Neighbourhood(Dots(unit, unit), train.matrix().T.tocsr(), 3)
    expected = kernel.mean(user, item)
    for name, size in (("TILE_ENTRIES", 500), ("MIN_TILE_ROWS", 4), ("CHUNK_ENTRIES", 40)):
        monkeypatch.setattr(neighbourhood, name, size)
    np.testing.assert_allclose(kernel.mean(user, item), expected, atol=1e-12)
    assert np.isfinite(expected).sum() > 30
