import numpy as np
import pytest
import slow
from helpers import every_pair, fitted, pairs_of, predicted, table
from hypothesis import given
from hypothesis import strategies as st

from recsys_cli.models import similarity
from recsys_cli.models.knn import MEASURES

ALL_ITEMS = {item: [] for item in slow.ITEMS}


def between(measure, a, b):
    return measure(table({"a": a, "b": b}).matrix())(np.array([0]), None)[1, 0]


def as_array(values):
    return np.array(values, float)


def test_pearson_uses_the_means_of_shared_items():
    a, b = {2: 3, 3: 3, 4: 1, 5: 1}, {1: 6, 2: 7, 4: 4, 5: 3, 6: 4}
    assert between(similarity.pearson, a, b) == pytest.approx(0.9707, abs=5e-5)


def test_a_flat_user_correlates_with_nobody():
    flat, other = dict.fromkeys("xyz", 3.3), {"x": 1, "y": 2.2, "z": 5, "w": 4}
    assert between(similarity.pearson, flat, other) == 0
    assert predicted(
        "user-knn", table({"a": flat, "b": other}), "a", "w", similarity="pearson", centering="mean"
    ) == pytest.approx(3.3)


def test_cosines_and_minimum_overlap():
    a, b = {"x": 5, "y": 3}, {"x": 1, "z": 4}
    assert between(similarity.cosine, a, b) == pytest.approx(0.2080, abs=5e-5)
    assert between(similarity.corated_cosine, a, b) == pytest.approx(1)
    train, plain = table({"a": a, "b": b}), {"similarity": "cosine", "centering": "none"}
    assert fitted("user-knn", train, **plain).predict(pairs_of(train, ("a", "z")))[0] == pytest.approx(4)
    assert np.isnan(fitted("user-knn", train, **plain, min_overlap=2).predict(pairs_of(train, ("a", "z")))[0])


@pytest.mark.parametrize("kind", ["user-knn", "tfidf-cf"])
def test_neighbours_are_chosen_among_raters(kind):
    train = table(
        {"a": {1: 5, 2: 1}, "twin": {1: 5, 2: 1}, "next": {1: 5, 2: 2, 9: 4}, "far": {2: 5, 3: 5, 9: 1}, "z": {3: 2}}
    )
    plain = {"similarity": "cosine", "centering": "none"} if kind == "user-knn" else {}
    assert predicted(kind, train, "a", 9, neighbors=1, **plain) == pytest.approx(4)
    assert (
        predicted(kind, train, "a", 9, neighbors=10_000, **plain)
        == predicted(kind, train, "a", 9, neighbors="all", **plain)
        < 4
    )


def test_slope_one_cases():
    train = table({"a": {"x": 5, "y": 3, "z": 2}, "b": {"x": 3, "y": 4}, "c": {"y": 2, "z": 5}})
    assert predicted("slope-one", train, "c", "x") == pytest.approx(13 / 3)
    assert fitted("slope-one", train, weighted=False).predict(pairs_of(train, ("c", "x")))[0] == pytest.approx(5.25)
    assert predicted("slope-one", train, "c", "x", weighted=False) == 5
    assert predicted("slope-one", table({"a": {"x": 4.5, "y": 3}, "b": {"y": 2}}), "b", "x") == pytest.approx(3.5)


@slow.seeded
@given(slow.ratings(slow.signed) | slow.ratings(), st.booleans())
def test_slope_one_loop_by_loop(rated, weighted):
    train = table(rated, ALL_ITEMS)
    model, pairs = fitted("slope-one", train, weighted=weighted), every_pair(train)
    expected = as_array([slow.slope_one(rated, u, i, weighted) for u in rated for i in slow.ITEMS])
    np.testing.assert_allclose(model.predict(pairs), expected, atol=1e-9)


@slow.seeded
@given(slow.ratings(slow.signed))
def test_bias_loop_by_loop(rated):
    overall, users, items = slow.biases(rated)
    train, columns = table(rated, ALL_ITEMS), slow.transposed(rated)
    expected = [overall + users[u] + items[i] if rated[u] or columns[i] else None for u in rated for i in slow.ITEMS]
    np.testing.assert_allclose(fitted("bias", train).predict(every_pair(train)), as_array(expected), atol=1e-9)


@pytest.mark.parametrize("name", MEASURES)
@slow.seeded
@given(
    slow.ratings() | slow.ratings(slow.signed),
    st.booleans(),
    st.sampled_from(["none", "mean", "bias"]),
    slow.neighbour_counts,
    st.sampled_from([(1, 0, 0), (2, 0, 0.3), (1, 3, 0)]),
)
def test_knn_loop_by_loop(name, rated, by_user, centering, k, limits):
    minimum, shrinkage, damping = limits
    overall, users, items = slow.biases(rated)
    rows, columns = (rated, slow.transposed(rated))[:: 1 if by_user else -1]

    def centre(kind, row, column):
        if kind == "bias":
            user, item = (row, column) if by_user else (column, row)
            return overall + users[user] + items[item] if rows[row] or columns[column] else None
        return 0 if kind == "none" else slow.mean((rows[row] if kind == "mean" else columns[column]).values())

    def weight(a, b):
        n = len(rows[a].keys() & rows[b].keys())
        if n < max(minimum, 2 if name == "pearson-baseline" else 1):
            return 0
        vectors = ({c: r - centre(MEASURES[name][1], each, c) for c, r in rows[each].items()} for each in (a, b))
        return slow.similarity(name, *vectors) * ((n - 1) / (n - 1 + shrinkage) if shrinkage else 1)

    def estimate(row, column):
        found = [(weight(row, other), r - centre(centering, other, column)) for other, r in columns[column].items()]
        shift = slow.weighted_mean(found, k, damping * (centering != "none"))
        if shift is None:
            return centre("bias", row, column) if centering == "bias" else None
        return centre(centering, row, column) + shift

    train = table(rated, ALL_ITEMS)
    settings = {"min_overlap": minimum, "shrinkage": shrinkage, "damping": damping}
    model = fitted(
        "user-knn" if by_user else "item-knn", train, similarity=name, centering=centering, neighbors=k, **settings
    )
    expected = [estimate(u, i) if by_user else estimate(i, u) for u in rated for i in slow.ITEMS]
    np.testing.assert_allclose(model.predict(every_pair(train)), as_array(expected), atol=1e-7)


@pytest.mark.parametrize(
    ("kind", "ours", "theirs", "measure"),
    [
        ("user-knn", {"similarity": "pearson", "centering": "mean"}, "KNNWithMeans", "pearson"),
        ("user-knn", {"similarity": "corated-cosine", "centering": "none"}, "KNNBasic", "cosine"),
        ("item-knn", {"similarity": "pearson-baseline"}, "KNNBaseline", "pearson_baseline"),
    ],
)
def test_agreement_with_surprise_on_u1(u1, kind, ours, theirs, measure):
    """Compared where we need no fallback, as Surprise falls back to another mean."""
    import surprise

    train, test = u1
    rows = [(*row, None) for row in zip(train.user.tolist(), train.item.tolist(), train.value.tolist(), strict=True)]
    trainset = surprise.dataset.Dataset(surprise.Reader(rating_scale=(1, 5))).construct_trainset(rows)
    options = {"name": measure, "user_based": kind == "user-knn"}
    peer = getattr(surprise, theirs)(k=40, sim_options=options, verbose=False).fit(trainset)
    expected = np.array([peer.predict(u, i).est for u, i in zip(test.user.tolist(), test.item.tolist(), strict=True)])
    found = np.clip(fitted(kind, train, **ours).predict(test.pairs), 1, 5)
    covered = np.isfinite(found)
    assert covered.mean() > 0.99
    assert np.abs(found - test.value)[covered].mean() == pytest.approx(
        np.abs(expected - test.value)[covered].mean(), abs=0.001
    )
    assert np.median(np.abs(found - expected)[covered]) < 1e-9
