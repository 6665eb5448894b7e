"""Score one model on one fold and cell, and gather such scores into tables."""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from recsys_cli.common.types import Array, Row
from recsys_cli.data.ratings import Ratings
from recsys_cli.evaluation.metrics import METRICS, Listed, Scored
from recsys_cli.evaluation.significance import compare

DIGITS = 10  # beyond this, the order of additions shows
BANDS = (0, 1, 5, 20, 50, 100, 200)  # training ratings of a user or an item: 0, 1-4, 5-19, ...


@dataclass
class Score:
    row: Row  # a row of metrics.csv
    by_user: dict[str, Array] = field(default_factory=dict)  # metric -> (each user's part of it, and weight)
    users: Array | None = None  # their codes in the whole data set
    by_band: dict[str, Array] = field(default_factory=dict)  # side -> (absolute error, count) for each band
    seconds: float = 0.0
    chosen: dict[str, Any] = field(default_factory=dict)


def tidy(value: Any, digits: int = DIGITS) -> float | None:
    return None if value is None or np.isnan(value) else round(float(value), digits) + 0.0


def score(
    where: Row, metrics: Sequence[str], train: Ratings, test: Ratings, scored: Scored | None, listed: Listed | None
) -> Score:
    result = Score(dict(where))
    for name in metrics:
        evidence = listed if METRICS[name].ranking else scored
        terms = None if evidence is None else METRICS[name].terms(evidence)
        result.row[name] = None if terms is None else tidy(terms.mean())
        owners = listed.users if listed and METRICS[name].ranking else test.user
        if terms is not None and len(terms) == len(owners):
            result.by_user[name] = np.array(
                [np.bincount(owners, each, len(test.users)) for each in (terms, None)]
            ) / len(terms)
    result.row |= {"n": len(test), "coverage": scored and tidy(scored.extras["covered"].mean())}
    if scored:
        for side, counts, codes in (("user", train.user_counts, test.user), ("item", train.item_counts, test.item)):
            band = (np.digitize(counts, BANDS) - 1)[codes]
            result.by_band[side] = np.array([np.bincount(band, each, len(BANDS)) for each in (scored.error, None)])
    return result


def grouped(scores: Iterable[Score], *keys: str) -> dict[tuple[Any, ...], list[Score]]:
    groups = defaultdict(list)
    for each in scores:
        groups[tuple(each.row[key] for key in keys)].append(each)
    return groups


def summarise(scores: Sequence[Score], metrics: Sequence[str]) -> list[Row]:
    """The plain mean over folds: the rows of summary.csv."""
    rows = []
    for (model, users, items), folds in grouped(scores, "model", "users", "items").items():
        means = {name: tidy(np.array([fold.row[name] for fold in folds], float).mean()) for name in metrics}
        rows.append({"model": model, "users": users, "items": items} | means)
    return rows


def statistics(scores: Sequence[Score], metrics: Sequence[str]) -> tuple[list[Row], list[Row]]:
    """The spread of every entry, and every pair of models within each cell and metric."""
    spread, pairs = [], []
    for (users, items), cell in grouped(scores, "users", "items").items():
        size = 1 + max(int(each.users[-1]) for each in cell if each.users is not None)
        for name in metrics:
            models = {
                key[0]: folds for key, folds in grouped(cell, "model").items() if all(name in f.by_user for f in folds)
            }
            if not models:
                continue
            sums = np.zeros((len(models), 2, size))
            for total, folds in zip(sums, models.values(), strict=True):
                for fold in folds:
                    total[:, fold.users] += fold.by_user[name]
            tested = sums[0, 1] > 0
            alone, paired = compare(sums[:, 0, tested].T, sums[0, 1, tested])
            labels, where = list(models), {"users": users, "items": items, "metric": name}
            best = int(np.argmin(METRICS[name].sign * alone.value))
            involved = (paired.first == best) | (paired.second == best)
            wins = bool(METRICS[name].better and involved.any() and paired.holds[involved].all())
            for n, folds in enumerate(models.values()):
                sd = np.std([fold.row[name] for fold in folds], ddof=1) if len(folds) > 1 else None
                bounds = {"sd": tidy(sd), "low": tidy(alone.low[n], 7), "high": tidy(alone.high[n], 7)}
                spread.append(
                    {"model": labels[n], **where, "mean": tidy(alone.value[n]), **bounds, "winner": wins and n == best}
                )
            for n, (first, second) in enumerate(zip(paired.first, paired.second, strict=True)):
                gap = paired.difference
                found = {"difference": tidy(gap.value[n]), "low": tidy(gap.low[n], 7), "high": tidy(gap.high[n], 7)}
                tests = {"p": _rough(gap.p[n]), "p_holm": _rough(paired.p_holm[n]), "holds": bool(paired.holds[n])}
                pairs.append({"model": labels[first], "against": labels[second], **where, **found, **tests})
    return spread, pairs


def _rough(value: float) -> float | None:
    return None if np.isnan(value) else float(f"{value:.3g}")


def breakdown(scores: Sequence[Score]) -> list[Row]:
    """MAE in the last cell, pooled over folds, by how many training ratings the user and the item have."""
    names = [f"{low}–{high - 1}" if high > low + 1 else str(low) for low, high in itertools.pairwise(BANDS)]
    names.append(f"{BANDS[-1]}+")
    last = list(grouped(scores, "users", "items").values())[-1]
    rows = []
    for side in ("user", "item"):
        for (model,), folds in grouped((each for each in last if each.by_band), "model").items():
            errors, counts = np.sum([fold.by_band[side] for fold in folds], axis=0)
            for band in np.flatnonzero(counts).tolist():
                rows.append(
                    {
                        "model": model,
                        "side": side,
                        "ratings": names[band],
                        "mae": tidy(errors[band] / counts[band]),
                        "n": int(counts[band]),
                    }
                )
    return rows
