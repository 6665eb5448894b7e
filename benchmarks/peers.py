"""Run one peer on given fold files, and print its time and accuracy as JSON.

    python peers.py PEER TRAIN TEST [TRAIN TEST ...]

Only fitting and predicting are timed: not imports, reading files or building the peer's data structures.
"""

import json
import sys
import time

import numpy as np
import pandas as pd


def read(path):
    return pd.read_csv(path, sep="\t", names=["user", "item", "rating", "timestamp"])


def surprise(make):
    def run(train, test):
        import surprise as library

        reader = library.Reader(rating_scale=(train.rating.min(), train.rating.max()))
        trainset = library.Dataset.load_from_df(train[["user", "item", "rating"]], reader).build_full_trainset()
        asked, model = list(zip(test.user, test.item, test.rating, strict=True)), make(library)
        started = time.perf_counter()
        found = model.fit(trainset).test(asked)
        return time.perf_counter() - started, np.array([each.est for each in found]), None

    return run


def thesis_cf(train, test):
    """KNNBasic alone, over the thesis's 16 cells of one fold."""
    run = surprise(lambda s: s.KNNBasic(k=30, sim_options={"name": "cosine"}, verbose=False))
    seconds = 0.0
    for users, items in ((users, items) for items in (100, 500, 700, 1200) for users in (100, 350, 500, 800)):
        seconds += run(*(part[(part.user <= users) & (part.item <= items)] for part in (train, test)))[0]
    return seconds, None, None


PEERS = {"surprise-thesis": thesis_cf}


def main(peer, *files):
    seconds, errors = 0.0, []
    for train, test in zip(map(read, files[::2]), map(read, files[1::2]), strict=True):
        spent, mean, whole = PEERS[peer](train, test)
        seconds += spent
        if mean is not None:
            levels, truth = np.unique(train.rating), test.rating.to_numpy()
            whole = levels[np.abs(mean[:, None] - levels).argmin(axis=1)] if whole is None else whole
            errors.append(
                [np.sqrt(np.mean((mean - truth) ** 2)), np.abs(mean - truth).mean(), np.abs(whole - truth).mean()]
            )
    accuracy = dict(zip(("rmse", "mae", "whole"), np.mean(errors, axis=0), strict=True)) if errors else {}
    print(json.dumps({"seconds": seconds, **accuracy}))


if __name__ == "__main__":
    main(*sys.argv[1:])
