"""Finished work, kept so that a sweep can carry on where it stopped."""

from pathlib import Path

from recsys_cli.common import archive
from recsys_cli.common.files import digest, source_digest
from recsys_cli.experiment.outcome import Outcome
from recsys_cli.experiment.plan import Plan
from recsys_cli.experiment.tasks import Task

FOLDER = ".store"


class Store:
    """A file is named for its data and settings, and is valid only for the source code that wrote it."""

    def __init__(self, plan: Plan, fresh: bool) -> None:
        self.plan, self.fresh = plan, fresh
        self.code = source_digest()
        self._lists = [plan.config.ranking.model_dump(), plan.config.liked] if plan.ranks else None

    def path(self, task: Task, label: str) -> Path:
        return self.plan.out / FOLDER / f"{digest(task.key(self.plan), self.plan.model_keys[label], self._lists)}.npz"

    def get(self, task: Task, label: str) -> Outcome | None:
        path = self.path(task, label)
        if self.fresh or not path.exists():
            return None
        try:
            state = archive.load(path, "task result")
        except archive.UnreadableError:
            return None
        return Outcome.from_state(state) if (state["code"], state["key"]) == (self.code, path.stem) else None

    def put(self, task: Task, label: str, outcome: Outcome) -> None:
        path = self.path(task, label)
        archive.save(path, "task result", outcome.to_state() | {"code": self.code, "key": path.stem})
