"""Work a paper's small example of the graph hybrid, step by step, beside what the paper printed."""

from typing import Any

import numpy as np

from recsys_cli.common.errors import InputError, plural
from recsys_cli.common.types import Array, Row
from recsys_cli.data.dataset import ALL, Dataset
from recsys_cli.data.ratings import Ratings
from recsys_cli.experiment.config import Walkthrough
from recsys_cli.experiment.plan import Plan
from recsys_cli.models.graph_hybrid import GraphHybrid, GraphHybridSettings, Likeness
from recsys_cli.models.slope_one import SlopeOne, SlopeOneSettings

PRINTED = 0.01  # a value cut or rounded to two places is this near its source


def walk_through(plan: Plan, given: Walkthrough, dataset: Dataset) -> dict[str, Any]:
    """The training part is the paper's table, and the test part the cells that it filled in.

    Later steps start from the paper's own filled table, so that one slip does not hide whether the rest follows.
    """
    settings = plan.specs[given.model].candidates[0]
    if not isinstance(settings, GraphHybridSettings):
        raise InputError(f"walkthrough.model: {given.model} is not a graph-hybrid. Name one that is.")
    fold, ratings = dataset.fold(plan.folds[0]), dataset.ratings
    whole = ratings.take(dataset.fold(ALL).train)
    model = GraphHybrid(settings, whole)
    users, items = model.similarities()
    everyone = np.arange(whole.shape[0])
    offers = model.offers(everyone)
    alone = GraphHybrid(settings.model_copy(update={"rule": "similar-to-rated"}), whole).offers(everyone)
    lists = [
        [user, ", ".join(whole.items.ids[row]) or "none", ", ".join(sorted(given.recommended.get(user, []))) or "none"]
        for user, row in zip(whole.users.ids, offers, strict=True)
    ]
    steps = [
        _filled(ratings.take(fold.train), ratings.take(fold.test)),
        _similarities("user", "Pearson correlation of users", whole.users.ids, users, given.user_similarity),
        _similarities("item", "Cosine of items", whole.items.ids, items, given.item_similarity),
        _step("Recommended items", ["User", "Computed", "Published"], lists, [row[1] == row[2] for row in lists]),
    ]
    published = [sum(item in listed for listed in given.recommended.values()) for item in whole.items.ids]
    counts = {"Hybrid, computed": offers.sum(axis=0).tolist(), "Hybrid, published": published}
    findings = [f"Table {n} of {given.title}: {step['verdict']}" for n, step in enumerate(steps, 2)]
    findings.append(f"Chart 1: the hybrid makes {offers.sum()} recommendations, and item cosine alone {alone.sum()}.")
    return {
        "tables": steps,
        "items": whole.items.ids.tolist(),
        "counts": counts | {"Item cosine alone, computed": alone.sum(axis=0).tolist()},
        "findings": findings,
    }


def _step(title: str, header: list[str], rows: list[list[Any]], agree: list[bool], more: str = "") -> Row:
    marked = [[*row, "yes" if same else "no"] for row, same in zip(rows, agree, strict=True)]
    verdict = f"{sum(agree)} of {plural(len(rows), 'row')} agree with the computed values.{more}"
    return {"title": title, "header": [*header, "Agrees"], "rows": marked, "verdict": verdict}


def _filled(train: Ratings, printed: Ratings) -> Row:
    plain, weighted = (
        SlopeOne(SlopeOneSettings(weighted=each), train).predict(printed.pairs) for each in (False, True)
    )
    columns = (train.users.ids[printed.user], train.items.ids[printed.item], plain, weighted, printed.value)
    rows = [list(row) for row in zip(*(column.tolist() for column in columns), strict=True)]
    agree = (np.abs(np.array([plain, weighted]) - printed.value).min(axis=0) < 0.5).tolist()
    header = ["User", "Item", "Slope One", "Weighted", "Published"]
    more = " A row agrees if either form rounds to it. The later tables start from the published values."
    return _step("Cells filled by Slope One", header, rows, agree, more)


def _similarities(side: str, title: str, ids: Array, likeness: Likeness, printed: list[list[float]]) -> Row:
    if [len(row) for row in printed] != [len(ids)] * len(ids):
        raise InputError(f"walkthrough.{side}_similarity must be {len(ids)} rows of {len(ids)} numbers. Correct it.")
    every, pairs = np.arange(len(ids)), list(zip(*np.triu_indices(len(ids), 1), strict=True))
    ours, passes = likeness.values(every), likeness.similar(every)
    rows: list[list[Any]] = [[f"{ids[a]}–{ids[b]}", float(ours[a, b]), printed[a][b]] for a, b in pairs]
    above = [row[0] for row, pair in zip(rows, pairs, strict=True) if passes[pair]]
    same = above == [row[0] for row in rows if row[2] > likeness.threshold]
    more = f" Above {likeness.threshold:g}: {', '.join(above) or 'none'}, {'as' if same else 'not as'} published."
    return _step(title, ["Pair", "Computed", "Published"], rows, [abs(a - b) < PRINTED for _, a, b in rows], more)
