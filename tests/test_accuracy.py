"""`ordinal`, `als`, `blend` and tuning."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from helpers import ROOT, fitted, read_rows, table
from scipy.special import ndtr

from recsys_cli.common.parallel import cores
from recsys_cli.data.ratings import Pairs
from recsys_cli.experiment.plan import load_plan
from recsys_cli.models.factors import Side, design
from recsys_cli.models.ordinal import cohort, levels
from recsys_cli.models.ordinal.model import Ordinal
from recsys_cli.models.ordinal.timeline import Drift, Timeline


def test_best_meets_its_targets_and_its_intervals_cover(recsys, ml100k, no_figures):
    mean, median = recsys("sweep best --format json --tolerance 0.003 --check", ROOT / "results/best/summary.csv").rows
    assert mean["rmse"] <= 0.864 and median["mae"] <= 0.624 and median["rmse_of_mean"] == mean["rmse"]
    for percent in (80, 90):
        assert mean[f"within_{percent}"] >= percent / 100
        assert mean[f"within_{percent}"] == pytest.approx(mean[f"expected_{percent}"], abs=0.015)


def test_a_continuous_scale_gets_intervals_that_cover(u1):
    train, test = (
        replace(
            part, value=10 * part.value + np.random.default_rng(len(part)).normal(0, 3, len(part)), declared_scale=None
        )
        for part in u1
    )
    found = fitted("ordinal", train, sweeps=60).outputs(test.pairs)
    assert np.sqrt(np.mean((found["mean"] - test.value) ** 2)) < 9.5
    for percent in (80, 90):
        inside = (found[f"low{percent}"] <= test.value) & (test.value <= found[f"high{percent}"])
        assert inside.mean() == pytest.approx(percent / 100, abs=0.025)


def test_cohorts_change_nothing_but_the_draws_and_cores_not_even_those(u1, monkeypatch):
    train, test = u1
    train = replace(train, time=np.where(np.arange(len(train)) % 50, train.time, np.nan))
    whole = fitted("ordinal", train, sweeps=40)
    monkeypatch.setattr(cohort, "COHORT_RATINGS", 9000)
    with cores(1):
        alone = fitted("ordinal", train, sweeps=40)
    with cores(3):
        shared = fitted("ordinal", train, sweeps=40)
    np.testing.assert_equal(alone.learned, shared.learned)
    for name in ("drift", "residual", "cuts"):
        assert np.corrcoef(whole.learned[name].ravel(), shared.learned[name].ravel())[0, 1] > 0.9
    errors = [np.std(model.predict(test.pairs) - test.value) for model in (whole, shared)]
    assert errors[0] == pytest.approx(errors[1], abs=0.004)


def test_a_new_item_is_served_from_its_side_data():
    genres = {item: ["good" if item % 2 else "bad"] for item in range(102)}
    train = table({user: {item: 2 + 2 * (item % 2) + user % 2 for item in range(100)} for user in range(20)}, genres)
    pairs = Pairs(np.array([0, 0]), np.array([100, 101]))
    assert np.diff(fitted("ordinal", train, sweeps=40).predict(pairs))[0] > 1
    assert np.diff(fitted("ordinal", train, sweeps=40, side_weight=0).predict(pairs))[0] == 0


def test_outputs_share_one_fit_and_the_median_is_labelled(study, recsys, monkeypatch):
    fits, fit = [], Ordinal.fit
    monkeypatch.setattr(Ordinal, "fit", lambda self: fits.append(fit(self)))
    models = "models={a: {kind: ordinal, sweeps: 9}, b: {kind: ordinal, sweeps: 9, output: median}}"
    done = recsys("sweep study.yaml --fold f1 --set", models)
    assert len(fits) == 1 and "b: predicts the median" in done.out and "RMSE of the mean" in done.out


def test_the_quick_normal_cdf_and_its_inverse():
    x = np.linspace(-6, 6, 2001)
    assert np.abs(levels.centred_cdf(x) - (2 * ndtr(x) - 1)).max() < 4e-4
    np.testing.assert_allclose(levels.centred_quantile(levels.centred_cdf(x / 2)), x / 2, atol=1e-9)


def test_level_summary():
    found = levels.level_summary(np.array([[0.05], [0.1], [0.3], [0.42], [0.13]]), np.arange(1.0, 6))
    expected = {
        "mean": 3.48,
        "median": 4,
        "low80": 3,
        "high80": 5,
        "mass80": 0.85,
        "low90": 2,
        "high90": 5,
        "mass90": 0.95,
    }
    assert {name: value[0] for name, value in found.items()} == pytest.approx(expected)


def test_a_drift_is_the_gaussian_process_that_it_claims_to_be():
    user, time, asked = (
        np.array([0, 0, 0, 1, 1]),
        np.array([0.0, 4, 5, 1, 9]),
        Pairs(np.array([0, 0, 1, 2]), None, np.array([2.0, 9, 1, 1])),
    )
    drift, rng = Drift(Timeline(Pairs(user, user, time)), 3.0), np.random.default_rng(0)
    kernel, across = (
        np.equal.outer(u, user) * np.exp(-abs(np.subtract.outer(t, time)) / 3)
        for u, t in ((user, time), (asked.user, asked.time))
    )
    values, weights = rng.normal(size=5), np.arange(1.0, 6)
    covariance = np.linalg.inv(2 * np.linalg.inv(kernel) + np.diag(weights))
    draws = [drift.draw(2, weights, values, rng) for _ in range(4000)]
    np.testing.assert_allclose(draws[0][0], covariance @ values)
    np.testing.assert_allclose(np.cov([sample for _, sample in draws], rowvar=False), covariance, atol=0.02)
    np.testing.assert_allclose(drift.at(asked, drift.smoothed(values[:, None]))[0][:, 0], across @ values)


def test_the_batched_solve_is_a_ridge_regression_with_its_posterior(study):
    train, rng = load_plan("study.yaml").source.load().ratings, np.random.default_rng(0)
    items, prior, noise, penalty = (rng.random(shape, np.float32) for shape in ((30, 4), (40, 4), (40, 4), 4))
    weights = rng.random(40, np.float32) + 1, rng.random(30, np.float32) + 1
    fit, deviation = Side(train, True).solve(train.value.astype(np.float32), items, penalty, prior, weights, noise)
    for user in range(40):
        rated, values = train.item[train.user == user], train.value[train.user == user]
        weighted = design(items)[rated].T * weights[0][user] * weights[1][rated]
        precision = weighted @ design(items)[rated] + np.diag(penalty)
        right = weighted @ (values - items[rated, 0]) + penalty * prior[user]
        np.testing.assert_allclose(fit[user], np.linalg.solve(precision, right), atol=1e-4)
        np.testing.assert_allclose(np.linalg.cholesky(precision).T @ deviation[user], noise[user], atol=1e-4)


def test_als_beats_the_biases(u1):
    als, bias = (
        np.nanmean((fitted(kind, u1[0]).predict(u1[1].pairs) - u1[1].value) ** 2) ** 0.5 for kind in ("als", "bias")
    )
    assert als < bias - 0.02


def test_a_blend_finds_the_weights_that_made_the_truth():
    blend, parts = (
        fitted("blend", table({1: {1: 1}}), models=["a", "b", "c"]),
        np.random.default_rng(0).normal(size=(3, 500)),
    )
    blend.calibrate(0.7 * parts[0] + 0.3 * parts[1], parts)
    assert list(blend.summary().values()) == [0.7, 0.3, 0]


def test_tuning_refits_with_what_it_reports(study, recsys):
    tuned = recsys("sweep study.yaml --fold f1 --format json --set models.CF.neighbors=[1,15,2]").rows
    assert [row["Chosen"] for row in read_rows("results/study/tables/tuned.csv")] == ["neighbors = 15"]
    assert tuned == recsys("sweep study.yaml --fold f1 --format json --set models.CF.neighbors=15").rows


def test_ranges_by_grid_and_at_random(study):
    def tried(*overrides):
        plan = load_plan("study.yaml", ["models.CF.neighbors={from: 1, to: 100, steps: 3, log: true}", *overrides])
        return [settings.neighbors for settings in plan.specs["CF"].candidates]

    assert tried() == [1, 10, 100]
    assert tried("tuning.search=random") == tried("tuning.search=random") != tried("tuning={search: random, seed: 1}")
    assert 3 < len(tried("tuning={search: random, trials: 8}")) <= 8


def test_the_tuned_hybrid_beats_its_parts_in_every_cell(recsys, ml100k, no_figures):
    rows = recsys("sweep beyond --model CF --model CBF --model HF-tuned --format json").rows
    errors = np.array([row["mae"] for row in rows]).reshape(16, 3)
    assert (errors[:, 2] < errors[:, :2].min(axis=1)).all()
    assert len(Path("results/beyond/tables/tuned.csv").read_text().splitlines()) == 81
