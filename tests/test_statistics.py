from pathlib import Path

import numpy as np
import pytest
from helpers import read_rows

from recsys_cli.evaluation.significance import compare, estimate, holm

RUNS = 2000


def simulated(users, columns, seed):
    """Differences whose true mean is 0: users differ in activity, and their ratings share an effect."""
    rng = np.random.default_rng(seed)
    counts = np.ceil(rng.lognormal(2.5, 0.9, users))
    effects, noise = rng.normal(0, 0.2, (users, columns)), rng.normal(0, 0.5, (users, columns))
    return counts[:, None] * effects + np.sqrt(counts)[:, None] * noise, counts


@pytest.mark.parametrize("users", [30, 100, 900])
def test_intervals_cover_at_their_stated_rate(users):
    found = [estimate(*simulated(users, RUNS // 40, seed)) for seed in range(40)]
    covered = np.mean([(each.low < 0) & (each.high > 0) for each in found])
    assert 0.925 < covered < 0.97


def test_equal_models_rarely_get_a_winner_and_a_real_gap_does():
    false = [compare(*simulated(100, 5, seed))[1].holds.any() for seed in range(400)]
    assert np.mean(false) < 0.07
    sums, counts = simulated(100, 2, 0)
    assert compare(sums + np.outer(counts, [0, 0.3]), counts)[1].holds.all()


def test_holm():
    assert holm(np.array([0.01, 0.04, 0.03, 0.005])) == pytest.approx([0.03, 0.06, 0.06, 0.02])


def test_a_winner_is_marked_only_where_the_difference_holds(study, recsys):
    recsys("sweep study.yaml --set", "models={mean: global-mean, bias: bias}")
    assert [row["winner"] for row in read_rows("results/study/tables/spread.csv")[:2]] == ["False", "True"]
    recsys("sweep study.yaml --set", "models={mean: global-mean, bias: bias, twin: bias}")
    assert {row["winner"] for row in read_rows("results/study/tables/spread.csv")} == {"False"}
    assert "**0." not in Path("results/study/tables/overview.md").read_text()


def test_compare_names_the_setting_and_the_numbers_that_changed(study, recsys):
    before = recsys("sweep study.yaml --out a --format json").rows
    after = recsys("sweep study.yaml --out b --format json --set models.CF.neighbors=9 --set models.new=bias").rows
    rows = recsys("compare a b --format json").rows
    assert rows[:2] == [
        {"what": "models.CF.neighbors", "a": 5, "b": 9},
        {"what": "models.new.kind", "a": None, "b": "bias"},
    ]
    assert {row["model"] for row in rows[2:]} == {"CF", "HF", "new"}
    assert rows[2]["change"] == pytest.approx(after[0]["mae"] - before[0]["mae"])
    assert recsys("compare a a/summary.csv --format json").rows == []
    recsys("compare a missing").refused("missing")
