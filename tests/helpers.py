import csv
import subprocess
import sys
from pathlib import Path

import numpy as np

from recsys_cli.common.schema import parse
from recsys_cli.data.catalog import Catalog, Description
from recsys_cli.data.ratings import Pairs, Ratings
from recsys_cli.models.base import finish
from recsys_cli.models.registry import model_class

ROOT = Path(__file__).resolve().parent.parent
COMMAND = [sys.executable, "-m", "recsys_cli"]
GENRES = ["Action", "Comedy", "Drama", "Horror", "Sci-Fi"]


def process(*arguments, **options):
    return subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, encoding="utf-8", **options)


def read_rows(path):
    with open(path, encoding="utf-8", newline="") as stream:
        return list(csv.DictReader(stream))


def table(rated, genres=None, scale=None):
    """Ratings from {user: {item: rating}}."""
    users = Catalog.build(map(str, rated))
    described = {str(item): Description(terms=list(terms)) for item, terms in (genres or {}).items()}
    items = Catalog.build((str(item) for row in rated.values() for item in row), described)
    rows = sorted(
        (users.codes([str(u)])[0], items.codes([str(i)])[0], r) for u, row in rated.items() for i, r in row.items()
    )
    user, item, value = map(np.array, zip(*rows, strict=True))
    return Ratings(user, item, value.astype(float), None, users, items, scale)


def fitted(kind, train, **settings):
    model = model_class(kind)(parse(model_class(kind).schema, settings), train)
    model.fit()
    return model


def pairs_of(train, *named):
    return Pairs(train.users.codes(str(user) for user, _ in named), train.items.codes(str(item) for _, item in named))


def every_pair(train):
    user, item = np.indices(train.shape).reshape(2, -1)
    return Pairs(user, item)


def predicted(kind, train, user, item, **settings):
    """One prediction, after fallback and clipping."""
    model, pairs = fitted(kind, train, **settings), pairs_of(train, (user, item))
    return finish(train, pairs, model.outputs(pairs), model.settings.column()).value[0]


def made_up_files(folder):
    """40 users and 30 items with tastes, genres and times."""
    rng = np.random.default_rng(7)
    has = rng.random((30, len(GENRES))) < 0.4
    liking = 3.3 + rng.normal(0, 0.5, (40, 1)) + rng.normal(0, 0.6, 30) + rng.normal(0, 0.6, (40, 5)) @ has.T
    stars = np.clip(np.round(liking + rng.normal(0, 0.4, liking.shape)), 1, 5).astype(int)
    lines = [
        f"{u + 1},{i + 1},{stars[u, i]},{1_600_000_000 + rng.integers(10**6)}"
        for u, i in np.argwhere(rng.random(stars.shape) < 0.5)
    ]
    items = [f"{i + 1},Film {i + 1},{'|'.join(np.array(GENRES)[row])}" for i, row in enumerate(has)]
    (folder / "ratings.csv").write_text("\n".join(["user,item,rating,timestamp", *lines, ""]))
    (folder / "items.csv").write_text("\n".join(["item,title,genres", *items, ""]))
    (folder / "study.yaml").write_text(
        "dataset: {ratings: ratings.csv, items: items.csv}\n"
        "split: {kind: kfold, folds: 3}\n"
        "models:\n"
        "  CF: {kind: tfidf-cf, neighbors: 5}\n"
        "  CBF: {kind: tfidf-cbf}\n"
        "  HF: {kind: sigmoid-hybrid, content: CBF, collaborative: CF, midpoint: 10, scale: 5}\n"
    )
    return folder
