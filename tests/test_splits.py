import random
from pathlib import Path

import numpy as np
import pytest
from helpers import read_rows

from recsys_cli.experiment.plan import load_plan

SEEDED = [
    "kfold",
    "holdout, repeats: 2",
    "leave-n-out, n: 2",
    "last-n, n: 2",
    "time",
    "cold-user",
    "cold-item, keep: 1",
]


def folds(split, *overrides):
    dataset = load_plan("study.yaml", [f"split={{kind: {split}}}", *overrides]).source.load()
    return [(dataset.ratings.take(fold.train), dataset.ratings.take(fold.test)) for fold in dataset.folds]


@pytest.mark.parametrize("split", SEEDED)
def test_parts_are_disjoint_and_ignore_row_order(study, split):
    header, *rows = Path("ratings.csv").read_text().splitlines()
    before = folds(split)
    random.Random(0).shuffle(rows)
    Path("ratings.csv").write_text("\n".join([header, rows[0], *rows]))
    for (train, test), (_, again) in zip(before, folds(split), strict=True):
        assert len({*train.keys, *test.keys}) == len(train) + len(test) == len(rows)
        assert np.array_equal(test.keys, again.keys)


def test_each_split_tests_what_it_says(study):
    tested = np.concatenate([test.keys for _, test in folds("kfold")])
    assert len(set(tested)) == len(tested) == len(read_rows("ratings.csv"))
    assert set(folds("kfold")[0][1].keys) != set(folds("kfold, seed: 1")[0][1].keys)
    (_, first), (_, second) = folds("holdout, test: 0.25, repeats: 2")
    assert len(first) == round(len(tested) / 4) and set(first.keys) != set(second.keys)
    assert set(folds("leave-n-out, n: 2")[0][1].user_counts) == {2}
    train, test = folds("last-n, n: 3")[0]
    assert all(train.time[train.user == u].max() <= test.time[test.user == u].min() for u in range(40))
    train, test = folds("time, at: 2020-09-20")[0]
    assert train.time.max() < 1600560000 <= test.time.min()
    assert all(not train.user_counts[test.user].any() for train, test in folds("cold-user"))
    assert all(set(train.item_counts[test.item]) == {2} for train, test in folds("cold-item, keep: 2"))


def test_the_k_core_is_reached(study):
    train, test = folds("kfold", "dataset.min_user_ratings=13", "dataset.min_item_ratings=12")[0]
    assert (train.user_counts + test.user_counts).min() >= 13 and (train.item_counts + test.item_counts).min() >= 12
    assert train.shape[0] < 40


def given(train, test, dataset="{}"):
    Path("train.csv").write_text(train)
    Path("test.csv").write_text(test)
    Path("c.yaml").write_text(
        f"dataset: {dataset}\nsplit: {{kind: given, train: train.csv, test: test.csv}}\n"
        "models: {mean: global-mean, CF: tfidf-cf, knn: item-knn, slope: slope-one}"
    )


def test_given_files_that_share_pairs(recsys):
    given("a,x,1\na,y,2\nb,x,3\n", "a,x,5\nb,x,3\nb,y,1\n")
    recsys("sweep c.yaml").refused("share 2 user-item pairs")


def test_zero_is_a_rating(recsys, no_figures):
    given("a,x,0\nb,x,1\nb,y,0\n", "a,y,0\n", "{scale: [0, 1]}")
    errors = [row["mae"] for row in recsys("sweep c.yaml --format json").rows]
    assert errors[0] == pytest.approx(1 / 3) and all(0 <= error <= 1 for error in errors)


def test_fractions_and_an_undeclared_scale(recsys, no_figures):
    given("a,x,-0.5\nb,x,1\n", "a,y,0.05\n")
    assert recsys("sweep c.yaml --model mean --format json").rows[0]["mae"] == pytest.approx(0.2)
    given("a,x,1\nb,x,1\nb,y,3\nc,x,3\n", "c,y,5\n")  # Slope One says 5, but training never passed 3
    assert recsys("sweep c.yaml --model slope --format json").rows[0]["mae"] == 2


def test_splits_that_cannot_be_made(study, recsys):
    recsys("sweep study.yaml --set", "split={kind: leave-n-out, n: 99}").refused("no test rating")
    recsys("sweep study.yaml --set split=time --set dataset.columns=[user,item,rating,skip]").refused("timestamp")
    many = f"[{','.join(map(str, range(1, 31)))}]"
    recsys(f"sweep study.yaml --set split.folds=500 --set grid.users={many} --set grid.items={many}").refused("limit")
