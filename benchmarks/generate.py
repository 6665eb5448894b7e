"""Made-up inputs of any size, the same every time."""

import numpy as np
import pandas as pd

GENRES = [f"genre{letter}" for letter in "abcdefghijklmnopqr"]


def long_tail(rng, count, size, offset, power=1.0):
    weights = 1 / (np.arange(count) + offset) ** power
    return rng.choice(count, size, p=weights / weights.sum())


def ratings(folder, users, items, count, mostly_once=False):
    """Half stars from biases and 8 factors; long-tailed activity and popularity. Returns the config's dataset key."""
    rng, drawn = np.random.default_rng(0), int(count * 1.5)
    activity = rng.lognormal(0, 1.1, users)
    user = rng.choice(users, drawn, p=activity / activity.sum())
    item = rng.permutation(items)[long_tail(rng, items, drawn, items / 60, 1.6)]
    keys = rng.permutation(np.unique(user.astype(np.int64) * items + item))[: count - users * mostly_once]
    if mostly_once:
        keys = np.append(keys, np.arange(users) * items + long_tail(rng, items, users, 10))
    user, item = np.divmod(np.unique(keys), items)
    tastes, traits = rng.normal(0, 0.4, (8, users)), rng.normal(0, 0.4, (8, items))
    liking = 3.5 + rng.normal(0, 0.4, users)[user] + rng.normal(0, 0.5, items)[item] + rng.normal(0, 0.7, len(user))
    liking += sum(taste[user] * trait[item] for taste, trait in zip(tastes, traits, strict=True))
    time = 10**9 + rng.integers(3 * 10**8, size=users)[user] + rng.exponential(2e5, len(user)).astype(int)
    stars = np.clip(np.round(2 * liking) / 2, 0.5, 5)
    folder.mkdir(exist_ok=True)
    table = {"user": user + 1, "item": item + 1, "rating": stars, "timestamp": time}
    pd.DataFrame(table).to_csv(folder / "ratings.csv", index=False)
    has = rng.normal(0, 1, (len(GENRES), 8)) @ traits + rng.normal(0, 1, (len(GENRES), items)) > 1.8
    described = {"item": np.arange(items) + 1, "genres": ["|".join(np.array(GENRES)[row]) for row in has.T]}
    pd.DataFrame(described).to_csv(folder / "items.csv", index=False)
    return {"ratings": str(folder / "ratings.csv"), "items": str(folder / "items.csv")}


def click_log(path, rows):
    """About one distinct query for every four rows and one user for every fifty. Returns the commonest query."""
    rng, letters = np.random.default_rng(0), np.array(list("abcdefghiklmnoprstuy"))
    words = np.array(["".join(word) for word in letters[rng.integers(20, size=(100_000, 7))]], object)
    count = rows // 2
    first, second, third = (words[long_tail(rng, len(words), count, 20)] for _ in range(3))
    queries = np.where(rng.random(count) < 0.5, first + " " + second, first + " " + second + " and " + third + "s")
    query, clicked = long_tail(rng, count, rows, 10), rng.random(rows) < 0.55
    page = (query + long_tail(rng, 30, rows, 0.5) * 7919) % (rows // 10)
    log = {
        "AnonID": np.sort(long_tail(rng, rows // 50, rows, rows / 1000)) + 1,
        "Query": queries[query],
        "QueryTime": pd.to_datetime(1_141_171_200 + rng.integers(8 * 10**6, size=rows), unit="s"),
        "ItemRank": np.where(clicked, rng.integers(1, 11, rows).astype(str), ""),
        "ClickURL": np.where(clicked, "http://www.site" + page.astype(str).astype(object) + ".example", ""),
    }
    pd.DataFrame(log).to_csv(path, sep="\t", index=False)
    return queries[0]
