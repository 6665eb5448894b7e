"""Each formula loop by loop, on {user: {item: rating}}. None means that the model has nothing to go on."""

import math

from hypothesis import settings
from hypothesis import strategies as st

seeded = settings(derandomize=True, max_examples=120, deadline=None, database=None)
ITEMS = range(7)
stars = st.sampled_from([0.5, 1, 2, 3, 3.5, 4, 5])
signed = st.sampled_from([-2, -0.7, 0, 0.05, 1, 3.3, 4])


def ratings(values=stars):
    rows = st.dictionaries(st.sampled_from(ITEMS), values, max_size=7)
    return st.lists(rows, min_size=1, max_size=8).filter(any).map(lambda found: dict(enumerate(found)))


genres = st.fixed_dictionaries({item: st.lists(st.sampled_from("abcd"), max_size=4) for item in ITEMS}).filter(
    lambda found: any(found.values())
)
neighbour_counts = st.sampled_from([1, 2, 3, None])


def mean(values):
    values = list(values)
    return sum(values) / len(values) if values else None


def tfidf(documents, n, tf="raw", idf="plain"):
    average = sum(abs(count) for terms in documents.values() for count in terms.values()) / n
    weighted = {}
    for name, terms in documents.items():
        weighted[name] = {}
        for term, count in terms.items():
            df = sum(term in other for other in documents.values())
            rarity = {"plain": math.log10(n / df), "smooth": 1 + math.log10((1 + n) / (1 + df)), "none": 1}[idf]
            if tf == "binary":
                count = 1
            elif tf == "log" and count > 1:
                count = 1 + math.log10(count)
            elif tf == "bm25" and count:
                length = sum(map(abs, terms.values()))
                count = count * 2.2 / (abs(count) + 1.2 * (0.25 + 0.75 * length / average))
            weighted[name][term] = count * rarity
    return weighted


def cosine(a, b):
    lengths = math.hypot(*a.values()) * math.hypot(*b.values())
    return sum(a[key] * b[key] for key in a.keys() & b.keys()) / lengths if lengths > 1e-12 else 0.0


def weighted_mean(neighbours, k, damping=0):
    """`neighbours` holds (similarity, value)."""
    neighbours = sorted(((weight, value) for weight, value in neighbours if weight > 0), reverse=True)
    if k and len(neighbours) > k:
        neighbours = [each for each in neighbours if each[0] >= neighbours[k - 1][0] - 1e-9]
    total = sum(weight for weight, _ in neighbours)
    return sum(weight * value for weight, value in neighbours) / (total + damping) if total >= 1e-9 else None


def cbf(rated, described, user, item, k=None, predict="weighted", **weighting):
    vectors = tfidf(
        {i: {t: terms.count(t) for t in terms} for i, terms in described.items()}, len(described), **weighting
    )
    if predict == "user-mean":
        return mean(rated[user].values())
    if predict == "profile":
        profile = {t: sum(r * vectors[j].get(t, 0) for j, r in rated[user].items()) for t in "abcd"}
        return 0.5 + 4.5 * cosine(profile, vectors[item]) if rated[user] else None
    return weighted_mean([(cosine(vectors[item], vectors[j]), r) for j, r in rated[user].items()], k)


def cf(rated, described, user, item, k, profile="ratings", non_raters="skip", centering="none", **weighting):
    documents = rated
    if profile == "genres":
        sums = {
            u: {t: sum(r * described[j].count(t) for j, r in row.items()) for t in "abcd"} for u, row in rated.items()
        }
        documents = {u: {t: total for t, total in row.items() if total} for u, row in sums.items()}
    vectors = tfidf(documents, sum(map(bool, rated.values())), **weighting)
    centre = {u: mean(row.values()) if row and centering == "mean" else 0 for u, row in rated.items()}
    others = [v for v in rated if (v != user if non_raters == "zero" else item in rated[v])]
    found = weighted_mean([(cosine(vectors[user], vectors[v]), rated[v].get(item, 0) - centre[v]) for v in others], k)
    return None if found is None else centre[user] + found


def transposed(rated):
    return {item: {user: row[item] for user, row in rated.items() if item in row} for item in ITEMS}


def biases(rated):
    """The overall mean, and each user's and item's bias."""
    overall, columns = mean(r for row in rated.values() for r in row.values()), transposed(rated)
    users = dict.fromkeys(rated, 0.0)
    for _ in range(10):
        items = {i: sum(r - overall - users[u] for u, r in c.items()) / (10 + len(c)) for i, c in columns.items()}
        users = {u: sum(r - overall - items[i] for i, r in c.items()) / (15 + len(c)) for u, c in rated.items()}
    return overall, users, items


def similarity(name, a, b):
    """Of two rows from which any centre is already taken."""
    shared = a.keys() & b.keys()
    if name == "jaccard":
        return len(shared) / max(len(a.keys() | b.keys()), 1)
    if name not in ("cosine", "baseline-cosine"):
        a, b = ({key: row[key] for key in shared} for row in (a, b))
    if name == "pearson":
        a, b = ({key: value - mean(row.values()) for key, value in row.items()} for row in (a, b))
    return cosine(a, b)


def slope_one(rated, user, item, weighted):
    found = []
    for other, rating in rated[user].items():
        gaps = [row[item] - row[other] for row in rated.values() if item in row and other in row]
        if gaps:
            found.append((len(gaps) if weighted else 1, rating + mean(gaps)))
    return weighted_mean(found, None)
