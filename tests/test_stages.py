"""The four stages, and the regression check."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from helpers import process, read_rows

pytestmark = pytest.mark.usefixtures("study")
MODEL = Path("results/study/models/f1/40x30/CF.npz")


def test_four_processes_give_the_numbers_of_sweep(recsys):
    options = ["--set", "metrics=[mae,rmse,ndcg]", "--set", "grid={users: [20,40]}"]
    for stage in ("split", "train", "predict", "evaluate"):
        done = process(stage, "study.yaml", *options)
        assert done.returncode == 0, done.stderr
    assert recsys("sweep study.yaml --out swept", *options).code == 0
    assert Path("swept/metrics.csv").read_bytes() == Path("results/study/metrics.csv").read_bytes()


def test_a_stage_before_the_one_it_needs(recsys):
    recsys("predict study.yaml").refused("no trained model", "recsys train")
    recsys("evaluate study.yaml").refused("no predictions", "recsys predict")


def test_stale_and_damaged_files_are_refused(recsys):
    assert recsys("train study.yaml").code == recsys("predict study.yaml").code == 0
    recsys("predict study.yaml --set models.CF.neighbors=2").refused("other settings", "recsys train")
    recsys("predict study.yaml --set split.seed=1").refused("other data")
    recsys("evaluate study.yaml --set split.seed=1").refused("other data", "recsys predict")
    file = Path("results/study/predictions/f1/40x30/CF.csv")
    file.write_text("".join(file.read_text().splitlines(keepends=True)[:-1]))
    recsys("evaluate study.yaml").refused("cut short")
    shutil.copy("results/study/models/f2/40x30/CF.npz", MODEL)
    recsys("predict study.yaml").refused("other data")
    np.savez(MODEL, json=np.array([{"pickled": True}]))
    recsys("predict study.yaml").refused("damaged")
    Path("results/study/splits/f1.base").write_text("1\t1\t5\n")
    recsys("train study.yaml").refused("was edited")


def test_pairs_are_scored_in_order_and_strangers_are_announced(recsys):
    assert recsys("train study.yaml --fold all --model CF").code == 0
    Path("pairs.csv").write_text("user,item\n2,1\nnobody,3\n1,2\n")
    done = recsys("predict study.yaml --fold all --model CF --pairs pairs.csv --format json")
    assert [(row["user"], row["fallback"]) for row in done.rows] == [("2", 0), ("nobody", 1), ("1", 0)]
    assert "1 of 3 pairs" in done.err
    Path("pairs.csv").write_text("x\ty\n")
    assert "No user or item" in recsys("predict study.yaml --fold all --model CF --pairs pairs.csv").err


def test_predictions_of_another_tool(recsys):
    assert recsys("split study.yaml").code == 0
    test = [line.split("\t") for line in Path("results/study/splits/f2.test").read_text().splitlines()]
    lines = [f"{item};{user};{int(rating) + 0.25}" for user, item, rating, _ in reversed(test)]
    Path("other.csv").write_text("\n".join(["iid;uid;est", *lines]))
    (row,) = recsys("evaluate study.yaml --predictions other.csv --format json").rows
    assert (row["fold"], row["mae"], row["n"]) == ("f2", 0.25, len(test))
    Path("other.csv").write_text("\n".join(["iid;uid;est", *lines[3:]]))
    recsys("evaluate study.yaml --predictions other.csv").refused("no prediction for 3 of")


def test_a_file_with_its_own_truth(recsys):
    Path("own.csv").write_text("user,item,rating,prediction\na,x,0.05,0.25\n")
    assert recsys("evaluate study.yaml --predictions own.csv --format json").rows[0]["mae"] == pytest.approx(0.20)


def test_check_names_the_rows_that_moved(recsys):
    assert recsys("sweep study.yaml").code == 0
    shutil.copy("results/study/summary.csv", "expected.csv")
    assert recsys("sweep study.yaml --check expected.csv").code == 0
    done = recsys("sweep study.yaml --check expected.csv --set models.CF.neighbors=2 --format csv")
    assert done.code == 1
    assert {line.split(",")[0] for line in done.out.splitlines()[1:]} == {"CF", "HF"}
    assert recsys("sweep study.yaml --check expected.csv --set models.CF.neighbors=2 --tolerance 0.5").code == 0
    assert recsys("sweep study.yaml --check expected.csv --model CF").code == 1  # rows are missing


def test_a_failed_check_does_not_overwrite_what_it_checked_against(recsys):
    assert recsys("sweep study.yaml").code == 0
    before = read_rows("results/study/summary.csv")
    assert recsys("sweep study.yaml --check results/study/summary.csv --set models.CF.neighbors=2").code == 1
    assert read_rows("results/study/summary.csv") == before


@pytest.mark.parametrize(
    "text",
    [
        "model,users,items,mae\n",
        "model,users,items,mea\nCF,40,30,1\n",
        "model,users,items,mae\nCF,40,30,nan\n",
        "a,b\n1,2\n",
    ],
)
def test_a_check_that_could_not_fail_is_refused(recsys, text):
    Path("expected.csv").write_text(text)
    recsys("sweep study.yaml --check expected.csv").refused("expected.csv")
