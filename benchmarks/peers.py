"""Run one peer on given fold files, and print its time and accuracy as JSON.

    python peers.py PEER DATASET TRAIN TEST [TRAIN TEST ...]

Only fitting and predicting are timed: not imports, reading files or building the peer's data structures.
"""

import json
import sys
import time
from functools import partial

import numpy as np
import pandas as pd


def read(path):
    return pd.read_csv(path, sep="\t", names=["user", "item", "rating", "timestamp"])


def surprise(name, dataset, train, test, **options):
    import surprise as library

    reader = library.Reader(rating_scale=(train.rating.min(), train.rating.max()))
    trainset = library.Dataset.load_from_df(train[["user", "item", "rating"]], reader).build_full_trainset()
    asked, model = list(zip(test.user, test.item, test.rating, strict=True)), getattr(library, name)(**options)
    started = time.perf_counter()
    found = model.fit(trainset).test(asked)
    return time.perf_counter() - started, np.array([each.est for each in found]), None


def surprise_knn(by_user):
    options = {"name": "pearson_baseline", "user_based": by_user}
    return partial(surprise, "KNNBaseline", sim_options=options, verbose=False)


def thesis_cf(dataset, train, test):
    """KNNBasic alone, over the thesis's 16 cells of one fold."""
    seconds = 0.0
    for users, items in ((users, items) for items in (100, 500, 700, 1200) for users in (100, 350, 500, 800)):
        cell = (part[(part.user <= users) & (part.item <= items)] for part in (train, test))
        seconds += surprise("KNNBasic", dataset, *cell, k=30, sim_options={"name": "cosine"}, verbose=False)[0]
    return seconds, None, None


def lenskit(name, dataset, train, test):
    """A kNN scorer, called directly for each user. Its bias fallback is not timed."""
    from lenskit import knn
    from lenskit.basic import BiasScorer
    from lenskit.data import ItemList, RecQuery, from_interactions_df

    data = from_interactions_df(train.rename(columns={"user": "user_id", "item": "item_id"}))
    model, fallback, rows = getattr(knn, name)(max_nbrs=40), BiasScorer(damping=5), test.groupby("user").indices
    asked = {user: ItemList(item_ids=test.item.to_numpy()[each]) for user, each in rows.items()}
    queries = {user: RecQuery(user_id=user, user_items=data.user_row(user)) for user in rows}
    found, started = np.empty(len(test)), time.perf_counter()
    model.train(data)
    for user, each in rows.items():
        found[each] = model(queries[user], asked[user]).scores()
    seconds = time.perf_counter() - started
    fallback.train(data)
    for user, each in rows.items():
        found[each] = np.where(np.isnan(found[each]), fallback(queries[user], asked[user]).scores(), found[each])
    return seconds, found.clip(train.rating.min(), train.rating.max()), None


def myfm(rank, dataset, train, test):
    """Ordered probit with the day, side data and who rated what, as two RelationBlocks: its fast path."""
    from myfm import MyFMOrderedProbit, RelationBlock
    from scipy import sparse

    from recsys_cli.experiment.starter import plan_for

    known, levels = plan_for(dataset, (), None).source.load(folds=False).ratings, np.unique(train.rating)
    codes = [
        [catalog.codes(map(str, part[side])) for side, catalog in (("user", known.users), ("item", known.items))]
        for part in (train, test)
    ]
    rated = sparse.csr_matrix((np.ones(len(train)), codes[0]), known.shape)
    features, shapes = [], [len(days := np.unique(train.timestamp // 86400))]
    for catalog, rows in ((known.users, rated), (known.items, rated.T.tocsr())):
        implicit = sparse.diags(1 / np.sqrt(np.maximum(rows.getnnz(axis=1), 1))) @ rows
        groups = [each for each in (sparse.eye(len(catalog)), implicit, catalog.terms, catalog.traits) if each.shape[1]]
        features.append(sparse.csr_matrix(sparse.hstack(groups)))
        shapes += [each.shape[1] for each in groups]

    def day(part):
        column = np.searchsorted(days, part.timestamp // 86400).clip(max=len(days) - 1)
        seen = (days[column] == part.timestamp // 86400).to_numpy(float)
        return sparse.csr_matrix((seen, (np.arange(len(part)), column)), (len(part), len(days)))

    (x, blocks), (x_test, test_blocks) = (
        (day(part), [RelationBlock(*each) for each in zip(both, features, strict=True)])
        for part, both in zip((train, test), codes, strict=True)
    )
    model, started = MyFMOrderedProbit(rank=rank, random_seed=0), time.perf_counter()
    model.fit(
        x, np.searchsorted(levels, train.rating), X_rel=blocks, group_shapes=shapes, n_iter=300, n_kept_samples=280
    )
    chances = model.predict_proba(x_test, X_rel=test_blocks)
    return time.perf_counter() - started, chances @ levels, levels[(chances.cumsum(axis=1) < 0.5).sum(axis=1)]


PEERS = {
    "Surprise thesis": thesis_cf,
    "Surprise BaselineOnly": partial(surprise, "BaselineOnly", verbose=False),
    "Surprise user KNNBaseline": surprise_knn(True),
    "Surprise item KNNBaseline": surprise_knn(False),
    "Surprise SlopeOne": partial(surprise, "SlopeOne"),
    "Surprise SVD": partial(surprise, "SVD", random_state=0),
    "LensKit user kNN": partial(lenskit, "UserKNNScorer"),
    "LensKit item kNN": partial(lenskit, "ItemKNNScorer"),
    "myFM rank 10": partial(myfm, 10),
    "myFM rank 32": partial(myfm, 32),
}


def accuracy(levels, truth, mean, median):
    """RMSE and MAE of the mean, and MAE in whole levels: of the median where there is one, else of the rounded mean."""
    whole = levels[np.abs(mean[:, None] - levels).argmin(axis=1)] if median is None else median
    return [np.sqrt(np.mean((mean - truth) ** 2)), np.abs(mean - truth).mean(), np.abs(whole - truth).mean()]


def main(peer, dataset, *files):
    seconds, errors = 0.0, []
    for train, test in zip(map(read, files[::2]), map(read, files[1::2]), strict=True):
        spent, mean, median = PEERS[peer](dataset, train, test)
        seconds += spent
        if mean is not None:
            errors.append(accuracy(np.unique(train.rating), test.rating.to_numpy(), mean, median))
    print(json.dumps({"seconds": seconds, "errors": np.mean(errors, axis=0).tolist() if errors else None}))


if __name__ == "__main__":
    main(*sys.argv[1:])
