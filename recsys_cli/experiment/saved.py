"""Trained models on disk: a folder for each task, with its training ratings and a file for each model."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from recsys_cli.common import archive
from recsys_cli.common.errors import InputError
from recsys_cli.common.files import slug, write_bytes
from recsys_cli.common.schema import parse
from recsys_cli.data.ratings import Ratings
from recsys_cli.experiment.plan import Plan
from recsys_cli.experiment.specs import with_parts
from recsys_cli.experiment.tasks import Task
from recsys_cli.experiment.workbench import Workbench

TRAINING_SET = "_training.npz"  # no label's file name starts with an underscore


def model_path(plan: Plan, task: Task, label: str) -> Path:
    return plan.out / "models" / task.folder / f"{slug(label)}.npz"


def save(bench: Workbench, task: Task, labels: list[str]) -> None:
    plan, key = bench.plan, task.key(bench.plan)
    for label in with_parts(plan.specs, labels):
        content = {
            "kind": plan.specs[label].kind,
            "data": key,
            "config": plan.model_keys[label],
            "settings": bench.settings(label).model_dump(mode="json"),
            "state": bench.model(label).state(),
        }
        archive.save(model_path(plan, task, label), "model", content)
    archive.save(
        plan.out / "models" / task.folder / TRAINING_SET,
        "training set",
        {"data": key, "ratings": bench.train.to_state()},
    )


def load(plan: Plan, task: Task, labels: list[str], train: Ratings | None = None) -> Workbench:
    """A workbench that holds the saved models, and so fits nothing."""
    stored = {
        label: _read(plan, task, model_path(plan, task, label), "model") for label in with_parts(plan.specs, labels)
    }
    train = training_set(plan, task) if train is None else train
    bench = Workbench(plan, train)
    for label, content in stored.items():
        if content["config"] != plan.model_keys[label]:
            raise InputError(f"{model_path(plan, task, label)} was trained with other settings. {_retrain(plan, task)}")
        spec = plan.specs[label]
        bench.chosen[label] = settings = parse(spec.model.schema, content["settings"])
        model = bench.models[bench.fit_key(label, settings)] = spec.model(settings, train)
        model.restore(content["state"])
    return bench


def training_set(plan: Plan, task: Task) -> Ratings:
    path = plan.out / "models" / task.folder / TRAINING_SET
    return Ratings.from_state(_read(plan, task, path, "training set")["ratings"])


def _retrain(plan: Plan, task: Task) -> str:
    return f"Run `recsys train {plan.given_as} --fold {task.fold}` first, with the same options."


def _read(plan: Plan, task: Task, path: Path, kind: str) -> dict[str, Any]:
    if not path.is_file():
        raise InputError(f"there is no trained model at {path}. {_retrain(plan, task)}")
    try:
        content = archive.load(path, kind)
    except archive.UnreadableError as error:
        raise InputError(f"{error} {_retrain(plan, task)}") from error
    if content["data"] != task.key(plan):
        raise InputError(f"{path} was trained on other data or another split. {_retrain(plan, task)}")
    return content


def data_shape(plan: Plan) -> tuple[int, int]:
    """Users and items in the whole data set. It is remembered, so that a saved model is found without reading that."""
    path = plan.out / "models" / "_shape.json"
    with suppress(OSError, ValueError, KeyError, TypeError):
        users, items = json.loads(path.read_bytes())[plan.data_key]
        return users, items
    shape = plan.source.load(folds=False).ratings.shape
    write_bytes(path, json.dumps({plan.data_key: shape}).encode())
    return shape
