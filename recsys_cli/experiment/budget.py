"""Refuse at the start what cannot fit in memory, and run no more tasks at once than do."""

import os

from recsys_cli.common.errors import InputError
from recsys_cli.data.dataset import Dataset
from recsys_cli.data.ratings import Ratings
from recsys_cli.experiment.plan import Plan
from recsys_cli.experiment.specs import with_parts
from recsys_cli.experiment.tasks import Task, cut

BYTES_PER_RATING = 120  # a task's copies of its ratings, in both orders


def budget() -> float:
    """Bytes that a run may use: RECSYS_MEMORY_GB, else what the machine has free."""
    if stated := os.environ.get("RECSYS_MEMORY_GB"):
        try:
            return float(stated) * 1e9
        except ValueError as error:
            raise InputError(f"RECSYS_MEMORY_GB is '{stated}'. Set it to a number, such as 8.") from error
    import psutil

    return psutil.virtual_memory().available


def require_memory(plan: Plan, train: Ratings, ranking: bool) -> float:
    """How many times a task on these ratings fits in the budget."""
    specs = [plan.specs[label] for label in with_parts(plan.specs, plan.labels)]
    needs = {spec.label: max(spec.model(each, train).memory(ranking) for each in spec.candidates) for spec in specs}
    label, allowed = max(needs, key=lambda name: needs[name]), budget()
    need = needs[label] + BYTES_PER_RATING * len(train)
    if need > allowed:
        raise InputError(
            f"model {label} needs about {need / 1e9:.3g} GB on {train.shape[0]:,} users × {train.shape[1]:,} "
            "items, and "
            f"{allowed / 1e9:.3g} GB is available. Use a smaller `grid`, a k-core filter or another model."
        )
    return allowed / need


def tasks_at_once(plan: Plan, dataset: Dataset, largest: Task) -> int:
    return max(int(require_memory(plan, cut(plan, dataset, largest).train, plan.ranks) / 2), 1)
