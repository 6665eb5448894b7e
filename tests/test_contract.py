"""What every registered model must do."""

import random
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from helpers import every_pair, read_rows

from recsys_cli.data.dataset import ALL
from recsys_cli.experiment import saved
from recsys_cli.experiment.plan import load_plan
from recsys_cli.experiment.tasks import Task
from recsys_cli.experiment.workbench import Asked, Workbench
from recsys_cli.models.registry import KINDS

# Some settings are lists, so that tuning is held to the contract too.
SETTINGS = {
    "sigmoid-hybrid": "content: a, collaborative: b, midpoint: [0, 10, 20]",
    "blend": "models: [a, b]",
    "ordinal": "sweeps: 12, chains: 2",
    "item-knn": "neighbors: [2, 20]",
    "ease": "regularization: [1, 100]",
}
pytestmark = pytest.mark.parametrize("kind", KINDS)


@pytest.fixture(autouse=True)
def config(study, kind):
    Path("c.yaml").write_text(
        "dataset: {ratings: ratings.csv, items: items.csv}\nliked: -9\n"
        f"models: {{a: tfidf-cbf, b: bias, m: {{kind: {kind}, {SETTINGS.get(kind, '')}}}}}\n"
    )


def workbench():
    plan = load_plan("c.yaml")
    return Workbench(plan, plan.source.load().ratings)


def answers(bench):
    """Every score and every prediction."""
    model, users = bench.model("m"), np.arange(bench.train.shape[0])
    found = [bench.scores(model, bench.settings("m"), users).ravel()]
    if model.rates:
        prediction = Asked(bench, every_pair(bench.train)).prediction("m")
        found += [prediction.value, *prediction.extras.values()]
    return np.concatenate(found)


def test_save_and_load(monkeypatch):
    bench, task = workbench(), Task(ALL, 40, 30)
    saved.save(bench, task, ["m"])
    monkeypatch.delattr(Workbench, "fit")
    np.testing.assert_array_equal(answers(saved.load(bench.plan, task, ["m"])), answers(bench))


def test_row_order_and_refitting_change_nothing():
    first = answers(workbench())
    header, *rows = Path("ratings.csv").read_text().splitlines()
    random.Random(1).shuffle(rows)
    Path("ratings.csv").write_text("\n".join([header, *rows]))
    bench = workbench()
    bench.model("m").fit()
    np.testing.assert_array_equal(answers(bench), first)


def test_a_prediction_does_not_depend_on_what_else_is_asked():
    bench = workbench()
    pairs, model = every_pair(bench.train), bench.model("m")
    one = bench.scores(model, bench.settings("m"), np.array([3]))[0]
    np.testing.assert_allclose(one, answers(bench)[90:120], atol=1e-6)
    for rows in (slice(0), slice(7, 8), slice(None, None, -5)) if model.rates else ():
        found, whole = (Asked(bench, each).prediction("m").value for each in (pairs.take(rows), pairs))
        np.testing.assert_allclose(found, whole[rows], atol=1e-6)


@pytest.mark.parametrize("change", ["strangers", "one value", "one user", "negative", "hundreds", "undated"])
def test_awkward_training_data(change):
    bench = workbench()
    train = bench.train
    train = {
        "strangers": replace(train, users=train.users.with_strangers(["u"]), items=train.items.with_strangers(["i"])),
        "one value": replace(train, value=np.full(len(train), 3.3)),
        "one user": train.take(train.user == 0),
        "negative": replace(train, value=train.value - 3),
        "hundreds": replace(train, value=train.value * 100 + train.item),
        "undated": replace(train, time=np.where(train.item % 2, train.time, np.nan)),
    }[change]
    bench = Workbench(bench.plan, train)
    assert not np.isinf(answers(bench)).any()
    if bench.model("m").rates:
        values = Asked(bench, every_pair(train)).prediction("m").value
        assert train.scale[0] <= values.min() and values.max() <= train.scale[1]


def test_test_ratings_change_no_prediction_and_no_setting(recsys):
    files = recsys("split c.yaml --fold f1 --format json").rows[0]
    split = f"split={{kind: given, train: {files['train_file']}, test: test.tsv}}"
    rows, found = [line.split("\t") for line in Path(files["test_file"]).read_text().splitlines()], []
    for values in ([row[2] for row in rows], random.Random(0).sample([row[2] for row in rows], len(rows))):
        Path("test.tsv").write_text(
            "".join(f"{u}\t{i}\t{r}\t{t}\n" for (u, i, _, t), r in zip(rows, values, strict=True))
        )
        options = [
            "c.yaml",
            "--model",
            "m",
            "--out",
            f"out{len(found)}",
            "--format",
            "json",
            "--set",
            split,
        ]
        assert recsys("train", *options).code == 0
        made = recsys("predict", *options).rows
        found.append([{**row, "rating": None} for each in made for row in read_rows(each["file"])])
    assert found[0] == found[1] and found[0]


def test_lists_are_explained(recsys):
    rows = recsys("recommend c.yaml --model m --user 2 --top 2 --explain --format json").rows
    assert rows and all(row["because"] for row in rows)
