"""The main job, on the real MovieLens 100K."""

import json
from pathlib import Path

import pytest
import slow
from helpers import ROOT, read_rows

from recsys_cli.common.files import checksum

pytestmark = pytest.mark.usefixtures("ml100k")
OFFICIAL = {
    "u1.base": "ce253ec86c448b44",
    "u1.test": "18c6014a4b2c7324",
    "u2.base": "6c06f0b5df4b256d",
    "u2.test": "4de658d1e04ed910",
    "u3.base": "afdc155c291c6edc",
    "u3.test": "0f548b51c78327de",
    "u4.base": "219f0f4d40dfe9c5",
    "u4.test": "7c02ad0a1e7ab108",
    "u5.base": "a9574e59ce961eec",
    "u5.test": "351cc52e0d15b6c7",
}


def test_sweep_reproduces_the_committed_results(recsys):
    done = recsys("sweep", ROOT / "configs/thesis.yaml", "--check", ROOT / "configs/expected/thesis.csv")
    assert done.code == 0, done.out + done.err
    assert "Table 4.4: MAE given 1200 items" in done.out and "do not reproduce" in done.out
    committed = sorted((ROOT / "results/thesis/tables").iterdir())
    assert [path.name for path in committed] == sorted(path.name for path in Path("results/thesis/tables").iterdir())
    for path in committed:
        if path.name not in ("spread.csv", "pairs.csv"):  # their last digits depend on the processor
            assert Path("results/thesis/tables", path.name).read_bytes() == path.read_bytes(), path.name
    assert all(
        Path(f"results/thesis/figures/figure-4.{n}.png").read_bytes().startswith(b"\x89PNG") for n in range(1, 6)
    )
    assert len(read_rows("results/thesis/tables/published.csv")) == 48
    assert [row["Verdict"][:5] for row in read_rows("results/thesis/tables/claims.csv")] == ["does "] * 3 + [
        "holds"
    ] + ["does "] * 2
    manifest = json.loads(Path("results/thesis/manifest.json").read_text("utf-8"))
    assert manifest["checksums"]["u.data"].startswith("06416e59") and manifest["config"]["models"]["CF"]["tf"] == "raw"

    # The numbers of a separate implementation of the same methods.
    assert recsys("sweep thesis --tolerance 1e-6 --check", ROOT / "tests/thesis-independent.csv").code == 0


def test_another_cell_and_k_match_the_slow_formula(recsys, ml100k, no_figures):
    rows = [tuple(map(int, line.split()[:3])) for line in (ml100k / "u.data").read_text().splitlines()]
    train = {user: {} for user in range(1, 31)}
    for user, item, rating in rows[:20000] + rows[40000:]:
        if user <= 30 and item <= 25:
            train[user][item] = rating
    overall = slow.mean(rating for row in train.values() for rating in row.values())
    errors = [
        abs((slow.cf(train, {}, user, item, 4) or slow.mean(train[user].values()) or overall) - rating)
        for user, item, rating in rows[20000:40000]
        if user <= 30 and item <= 25
    ]
    (row,) = recsys(
        "sweep thesis --model CF --fold u2 --users 30 --items 25 --set models.CF.neighbors=4 --format json"
    ).rows
    assert row["mae"] == pytest.approx(slow.mean(errors), abs=1e-9)


def test_split_writes_the_official_files(recsys):
    assert recsys("split thesis").code == 0
    assert {name: checksum(Path("results/thesis/splits", name))[:16] for name in OFFICIAL} == OFFICIAL


def test_user_mean_matches_mymedialite_and_cold_rows_are_scored(recsys, no_figures):
    Path("c.yaml").write_text("dataset: ml-100k\nmodels: {user: user-mean, item: item-mean}")
    assert recsys("sweep c.yaml").code == 0
    rows = read_rows("results/c/metrics.csv")
    assert (round(float(rows[0]["mae"]), 5), round(float(rows[0]["rmse"]), 4)) == (0.85019, 1.0630)
    assert {row["n"] for row in rows} == {"20000"}
    assert [round((1 - float(row["coverage"])) * 20000) for row in rows if row["model"] == "item"] == [
        32,
        36,
        36,
        27,
        36,
    ]


def test_readings_are_ranked_by_distance(recsys, no_figures):
    assert recsys("sweep readings --model CF --model CBF --model HF-half").code == 0
    ranked = read_rows("results/readings/tables/readings.csv")
    distances = [float(row["Distance"]) for row in ranked]
    assert len(ranked) == 18 and distances == sorted(distances)
    means = {(row["Model"], row["Metric"]): float(row["Mean"]) for row in ranked}
    assert means["HF-half", "mae"] == 0.7640
    assert [round(means["CF", name], 3) for name in ("nmae", "relative_error", "like_error")] == [0.198, 0.307, 0.314]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--users 2000", ["2000 users", "943"]),
        ("--users 1 --items 1", ["1 users × 1 items has no", "larger cell"]),
        ("--model Cf", ["Did you mean 'CF'"]),
        ("--fold u6", ["unknown fold 'u6'"]),
    ],
)
def test_impossible_requests(recsys, options, words):
    recsys(f"sweep thesis {options}").refused(*words)
