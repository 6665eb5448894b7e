"""Predict the user-item pairs of a file with saved models."""

from pathlib import Path

import numpy as np

from recsys_cli.common.errors import InputError, log, plural
from recsys_cli.common.parallel import cores
from recsys_cli.common.types import Array, Row
from recsys_cli.data.dataset import ALL
from recsys_cli.data.ratings import Pairs
from recsys_cli.experiment import saved
from recsys_cli.experiment.plan import Plan
from recsys_cli.experiment.predictions import columns_for
from recsys_cli.experiment.tasks import list_tasks
from recsys_cli.experiment.workbench import Asked, Workbench
from recsys_cli.models.base import fallback


def score_pairs(plan: Plan, path: Path) -> list[Row]:
    """Predictions of saved models for the pairs in a file, in its order."""
    from recsys_cli.data.table import read_long

    table = read_long(path, ("user", "item"), ("timestamp",))
    for reason, count in table.set_aside.items():
        log.info(f"Set aside {plural(count, 'row')}: {reason}.")
    user, item, time = table.columns["user"], table.columns["item"], table.columns.get("timestamp")
    ids = [{"user": user.names[u], "item": item.names[i]} for u, i in zip(user.codes, item.codes, strict=True)]
    labels = [label for label in plan.labels if plan.specs[label].model.rates]
    if not labels:
        raise InputError(f"{plan.labels[0]} only ranks items, so it cannot score pairs. Use `recsys recommend`.")
    rows, notices = [], set()
    for task in list_tasks(plan, plan.source.load(folds=plan.folds != [ALL])):
        bench = saved.load(plan, task, labels)
        pairs = Pairs(user.in_catalog(bench.train.users), item.in_catalog(bench.train.items), time)
        if not ((pairs.user >= 0) | (pairs.item >= 0)).any():
            notices.add(
                f"No user or item in {path} is known to the model, so every prediction is the fallback mean. "
                "Are the columns swapped?"
            )
        elif strange := int(((pairs.user < 0) | (pairs.item < 0)).sum()):
            notices.add(
                f"{strange:,} of {plural(len(pairs), 'pair')} name a user or item that the model does not "
                "know; they get the fallback."
            )
        with cores():
            found = _predict_known(bench, pairs, labels)
        for label, columns in found.items():
            cells = zip(*(column.tolist() for column in columns.values()), strict=True)
            for pair, line in zip(ids, cells, strict=True):
                rows.append(
                    pair
                    | {name: cell if cell == cell else None for name, cell in zip(columns, line, strict=True)}
                    | task.where(label)
                )
    for notice in sorted(notices):
        log.info(notice)
    return rows


def _predict_known(bench: Workbench, pairs: Pairs, labels: list[str]) -> dict[str, dict[str, Array]]:
    known = (pairs.user >= 0) & (pairs.item >= 0)
    asked = Asked(bench, pairs.take(known))
    found = {}
    for label in labels:
        found[label] = {"prediction": fallback(bench.train, pairs), "fallback": np.ones(len(pairs), int)}
        for name, column in columns_for(asked.prediction(label)).items():
            found[label].setdefault(name, np.full(len(pairs), np.nan))[known] = column
    return found
