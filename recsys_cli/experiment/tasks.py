"""A task is one fold in one cell of the grid."""

from dataclasses import dataclass
from pathlib import Path

from recsys_cli.common.errors import InputError
from recsys_cli.common.files import digest
from recsys_cli.common.types import Array, Row
from recsys_cli.data.dataset import ALL, Dataset
from recsys_cli.data.ratings import Ratings
from recsys_cli.experiment.plan import Plan

MAX_RUNS = 100_000  # folds × cells × models


@dataclass(frozen=True)
class Task:
    fold: str
    users: int
    items: int

    def __str__(self) -> str:
        return f"fold {self.fold}, {self.users} users × {self.items} items"

    @property
    def folder(self) -> Path:
        return Path(self.fold) / f"{self.users}x{self.items}"

    def where(self, label: str) -> Row:
        return {"model": label, "fold": self.fold, "users": self.users, "items": self.items}

    def key(self, plan: Plan) -> str:
        """Changes with anything that changes this task's ratings."""
        return digest(plan.data_key, plan.config.grid.select, plan.config.grid.seed, vars(self))


@dataclass(frozen=True)
class Part:
    """The ratings of one task."""

    train: Ratings
    test: Ratings
    users: Array  # the codes that its users have in the whole data set


def check_size(plan: Plan) -> None:
    grid = plan.config.grid
    runs = len(plan.folds) * len(grid.users or [0]) * len(grid.items or [0]) * len(plan.labels)
    if runs > MAX_RUNS:
        raise InputError(
            f"folds × cells × models is {runs:,}, over the limit of {MAX_RUNS:,} tasks. Use a smaller grid."
        )


def list_tasks(plan: Plan, dataset: Dataset) -> list[Task]:
    cells = plan.config.grid.cells(dataset.ratings.shape)
    for fold in plan.folds if cells[0] != dataset.ratings.shape else ():
        cut(plan, dataset, Task(fold, *cells[0]))  # every cell holds the smallest, so only that can be empty
    return [Task(fold, *cell) for cell in cells for fold in plan.folds]


def cut(plan: Plan, dataset: Dataset, task: Task) -> Part:
    fold, ratings = dataset.fold(task.fold), dataset.ratings
    users, items = plan.config.grid.choose(ratings, fold.train, task.users, task.items)
    train, test = (ratings.within(users, items, rows) for rows in (fold.train, fold.test))
    if not len(train) or (not len(test) and task.fold != ALL):
        raise InputError(f"{task} has no {'test' if len(train) else 'training'} rating. Use a larger cell in `grid`.")
    return Part(train, test, users)
