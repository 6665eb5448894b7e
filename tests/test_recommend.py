import os
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from helpers import fitted, process, read_rows, table
from scipy.linalg import block_diag
from test_thesis_formulas import TABLE_3_1

from recsys_cli.evaluation.metrics import METRICS, Listed
from recsys_cli.models.ranking import best_first
from recsys_cli.models.search import Search


def test_the_search_of_table_3_1():
    train = table({"a": {1: 3}}, TABLE_3_1)
    cosines = Search(train, "Adventure Action Fantasy Crime", None).cosines()
    assert cosines == pytest.approx([0.2250, 0.1488, 0.6306, 0.2882, 0.3975], abs=5e-5)


def test_a_query_is_matched_by_stems(study, recsys):
    genres = {row["item"]: row["genres"] for row in read_rows("items.csv")}
    rows = recsys("recommend study.yaml --format json --explain --query", "sci fi COMEDIES").rows
    assert {"Sci-Fi", "Comedy"} <= set(genres[rows[0]["item"]].split("|"))
    assert sum(reason["weight"] for reason in rows[0]["because"]) == pytest.approx(rows[0]["score"], abs=1e-5)
    recsys("recommend study.yaml --query Horor").refused("Horror")


def test_lists_hold_no_rated_item_and_all_agrees_with_one(study, recsys):
    everyone = recsys("recommend study.yaml --model HF --all --top 3 --format json").rows
    assert list(everyone[0]) == ["user", "rank", "item", "title", "score"]
    assert Counter(row["rank"] for row in everyone) == {1: 40, 2: 40, 3: 40}
    rated = {(row["user"], row["item"]) for row in read_rows("ratings.csv")}
    assert not rated & {(row["user"], row["item"]) for row in everyone}
    one = recsys("recommend study.yaml --model HF --user 7 --top 3 --format json")
    assert one.rows == [row for row in everyone if row["user"] == "7"] and "Training" not in one.err


def test_it_loads_what_train_saved_and_retrains_on_new_data(study, recsys):
    assert recsys("train study.yaml --fold f1").code == 0
    assert "Training" not in recsys("recommend study.yaml --fold f1 --user 1").err
    assert "Training" in recsys("recommend study.yaml --user 1").err
    with open("ratings.csv", "a") as stream:
        stream.write("41,1,5,1600000000\n")
    assert len(recsys("recommend study.yaml --user 41 --format json").rows) == 10


def test_the_explanation_adds_up_to_the_score(study, recsys):
    row = recsys("recommend study.yaml --user 1 --explain --format json").rows[0]
    of = {
        kind: [each for each in row["because"] if each["kind"] == kind] for kind in (e["kind"] for e in row["because"])
    }
    (rating,), parts, neighbours = of["predicted rating"], of["part CF"] + of["part CBF"], of["CF, neighbour"]
    assert row["score"] == pytest.approx(1 + (rating["value"] - 1) * rating["weight"], abs=1e-4)
    assert rating["value"] == pytest.approx(sum(part["weight"] * part["value"] for part in parts), abs=1e-4)
    mean = np.average([each["value"] for each in neighbours], weights=[each["weight"] for each in neighbours])
    assert parts[0]["value"] == pytest.approx(mean, abs=1e-4)


def test_a_new_user_gets_the_list_of_the_same_user_in_the_data(study, recsys):
    given = recsys("recommend study.yaml --format json --ratings", "1=5, Film 2=1", "--ratings", "3=4").rows
    with open("ratings.csv", "a") as stream:
        stream.write("99,1,5,1600000000\n99,2,1,1600000000\n99,3,4,1600000000\n")
    assert [row | {"user": "99"} for row in given] == recsys("recommend study.yaml --format json --user 99").rows


@pytest.mark.parametrize(
    ("options", "word"),
    [
        ("", "exactly one"),
        ("--user 1 --all", "exactly one"),
        ("--user 999", "no user '999'"),
        ("--ratings 1=9", "outside the scale"),
        ("--ratings 1:4", "ITEM=RATING"),
        ("--ratings Film2=4", "Film 2"),
        ("--user 1 --model FH", "HF"),
    ],
)
def test_bad_requests(study, recsys, options, word):
    recsys(f"recommend study.yaml {options}").refused(word)


@pytest.mark.parametrize("kind", ["tfidf-cf", "item-mean", "slope-one", "user-knn", "item-knn"])
def test_items_that_few_rated_do_not_lead(recsys, ml100k, kind):
    Path("c.yaml").write_text(f"dataset: ml-100k\nmodels: {{m: {kind}}}")
    counts = Counter(line.split()[1] for line in (ml100k / "u.data").read_text().splitlines())
    rows = recsys("recommend c.yaml --format json --user 196 --user 1 --user 405").rows
    assert len(rows) == 30 and min(counts[row["item"]] for row in rows) > 5


def test_ties_go_to_the_more_rated_then_the_lower_id():
    scores = np.array([[4, 4 + 1e-13, 4, np.nan, 5]])
    assert best_first(scores, np.array([1, 1, 7, 9, 1]), 3)[1].tolist() == [4, 2, 0]


def test_titles_survive_the_c_locale(ml100k):
    arguments = ["recommend", "thesis", "--query", "Drama Musical", "--top", "30"]
    done = process(*arguments, env=os.environ | {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"})
    assert "Misérables, Les (1995)" in done.stdout


def test_rankers_need_a_ranking_metric(study, recsys):
    recsys("sweep study.yaml --set metrics=mae --set", "models={p: popular}").refused("ndcg")


def test_ranking_metrics_by_hand():
    test = table({"a": {1: 5, 2: 4, 3: 1}, "b": {4: 5}, "c": {1: 2}}, {5: []})
    lists = Listed.build(test, 4, np.array([0, 0, 0, 1]), np.array([2, 0, 4, 0]), 3)
    found = {name: metric.terms(lists).mean() for name, metric in METRICS.items() if metric.ranking}
    gain = 1 / np.log2(3)
    assert found == pytest.approx(
        {"precision": 1 / 6, "recall": 1 / 4, "ndcg": gain / (1 + gain) / 2, "hit_rate": 1 / 2}
        | {"list_precision": 1 / 4, "list_length": 2, "catalog_coverage": 3 / 5}
    )


@pytest.mark.parametrize(("core", "lone"), [((6, 9), 0), ((9, 6), 0), ((4, 9), 2), ((9, 6), 2), ((0, 0), 3)])
def test_ease_is_its_closed_form(core, lone):
    rated = block_diag(np.eye(lone), np.random.default_rng(0).random(core) < 0.8)
    shape = rated.shape
    train = table({user: dict.fromkeys(np.flatnonzero(row), 1) for user, row in enumerate(rated)})
    p = np.linalg.inv(rated.T @ rated.astype(float) + 2 * np.eye(shape[1]))
    expected, model = rated @ (np.eye(shape[1]) - p / p.diagonal()), fitted("ease", train, regularization=2)
    np.testing.assert_allclose(model.scores(np.arange(shape[0])), expected, atol=1e-12)
    assert sum(reason.weight for reason in model.explain(2, 2)) == pytest.approx(expected[2, 2])
