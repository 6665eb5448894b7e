"""The four stages as separate commands, each handing files to the next."""

import csv
import io
import json
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

from recsys_cli.common import archive
from recsys_cli.common.errors import InputError, log
from recsys_cli.common.files import checksum, digest, slug
from recsys_cli.common.parallel import cores, spread
from recsys_cli.common.types import Array, Row
from recsys_cli.data.dataset import ALL, Dataset
from recsys_cli.data.ratings import Ratings
from recsys_cli.data.splits import Fold
from recsys_cli.evaluation.scores import Score
from recsys_cli.experiment import outcome, predictions, results, saved
from recsys_cli.experiment.budget import tasks_at_once
from recsys_cli.experiment.plan import Plan
from recsys_cli.experiment.publish import publish
from recsys_cli.experiment.sweep import prepare
from recsys_cli.experiment.tasks import Task, check_size, cut, list_tasks
from recsys_cli.experiment.workbench import Asked, Workbench
from recsys_cli.report.results import Results


def split(plan: Plan) -> list[Row]:
    """Write each fold's two files; with --users or --items, each cell's too."""
    dataset = prepare(plan)
    rows = [_write_fold(plan, dataset, dataset.fold(name)) for name in plan.folds]
    if {"--users", "--items"} & set(plan.arguments):
        for task in list_tasks(plan, dataset):
            part = cut(plan, dataset, task)
            rows.append(_write_pair(plan, f"{task.fold}-{task.users}x{task.items}", part.train, part.test))
    return rows


def _write_pair(plan: Plan, name: str, train: Ratings, test: Ratings) -> Row:
    folder = plan.out / "splits"
    publish(folder, {f"{name}.base": _as_text(train), f"{name}.test": _as_text(test)}, whole=False)
    files = {"train_file": str(folder / f"{name}.base"), "test_file": str(folder / f"{name}.test")}
    return {"fold": name, "train": len(train), "test": len(test), **files}


def _write_fold(plan: Plan, dataset: Dataset, fold: Fold) -> Row:
    row = _write_pair(plan, fold.name, dataset.ratings.take(fold.train), dataset.ratings.take(fold.test))
    written = {Path(row[key]).name: checksum(Path(row[key])) for key in ("train_file", "test_file")}
    archive.save(
        plan.out / "splits" / f"{fold.name}.npz", "split", vars(fold) | {"data": plan.data_key, "files": written}
    )
    return row


def _as_text(ratings: Ratings) -> bytes:
    """GroupLens's layout: tabs, no header, sorted by user and item."""

    def written(numbers: Array) -> list[str]:
        distinct, where = np.unique(numbers, return_inverse=True)
        names = ["" if np.isnan(number) else repr(number).removesuffix(".0") for number in distinct.tolist()]
        return np.array(names, object)[where].tolist()

    numbers = [ratings.value] if ratings.time is None else [ratings.value, ratings.time]
    stream = io.StringIO()
    columns = (ratings.users.ids[ratings.user], ratings.items.ids[ratings.item], *map(written, numbers))
    csv.writer(stream, delimiter="\t", lineterminator="\n").writerows(zip(*columns, strict=True))
    return stream.getvalue().encode()


def _handed_over(plan: Plan, dataset: Dataset) -> Dataset:
    """The folds that `split` wrote. Any that are missing, or are of other data, are written first."""
    folds = []
    for name in (name for name in plan.folds if name != ALL):
        path = plan.out / "splits" / f"{name}.npz"
        try:
            content = archive.load(path, "split")
        except archive.UnreadableError:
            content = {"data": None}
        if content["data"] != plan.data_key:
            log.info(f"Writing fold {name}, as `recsys split` would.")
            _write_fold(plan, dataset, dataset.fold(name))
            content = archive.load(path, "split")
        for file, written in content["files"].items():
            if path.with_name(file).is_file() and checksum(path.with_name(file)) != written:
                raise InputError(
                    f"{path.with_name(file)} was edited. Run `recsys split` again, or use a copy with `split: "
                    "{kind: given}`."
                )
        folds.append(Fold(name, content["train"], content["test"]))
    return replace(dataset, folds=folds)


def train(plan: Plan, jobs: int | None = None) -> list[Row]:
    check_size(plan)
    dataset = _handed_over(plan, plan.source.load(folds=plan.folds != [ALL]))

    def work(task: Task) -> list[Row]:
        saved.save(Workbench(plan, cut(plan, dataset, task).train), task, plan.labels)
        return [task.where(label) | {"file": str(saved.model_path(plan, task, label))} for label in plan.labels]

    tasks = list_tasks(plan, dataset)
    with cores(jobs):
        return [row for rows in spread(work, tasks, tasks_at_once(plan, dataset, tasks[-1])) for row in rows]


def _stamp(plan: Plan, task: Task, label: str) -> str:
    return digest(task.key(plan), plan.model_keys[label], plan.config.ranking.model_dump(), plan.config.liked)


def predict(plan: Plan, jobs: int | None = None) -> list[Row]:
    dataset = prepare(plan)

    def work(task: Task) -> list[Row]:
        part = cut(plan, dataset, task)
        asked = Asked(saved.load(plan, task, plan.labels, part.train), part.test.pairs)
        folder, files, rows = plan.out / "predictions" / task.folder, dict[str, bytes](), []
        for label in plan.labels:
            made, name = outcome.predict(asked, label, part), slug(label)
            texts = predictions.as_files(name, part.test, made)
            about = {"format": "predictions", "version": 1, "key": _stamp(plan, task, label), "files": list(texts)}
            files |= texts | {
                f"{name}.json": json.dumps(about | {"chosen": made.chosen, "seconds": made.seconds}).encode()
            }
            rows += [task.where(label) | {"file": str(folder / file)} for file in texts]
        publish(folder, files, whole=False)
        return rows

    with cores(jobs):
        return [row for rows in spread(work, list_tasks(plan, dataset)) for row in rows]


def evaluate(plan: Plan) -> Results:
    started, dataset = time.perf_counter(), prepare(plan)
    scores: list[Score] = []
    for task in list_tasks(plan, dataset):
        part, folder = cut(plan, dataset, task), plan.out / "predictions" / task.folder
        for label in plan.labels:
            made = predictions.from_files(folder, _about(plan, task, label, folder), part.test)
            scores.append(outcome.evaluate(Workbench(plan, part.train), task, label, part, made))
    with cores():
        return results.conclude(plan, dataset, scores, started, {"computed": 0, "reused": len(scores)})


def _about(plan: Plan, task: Task, label: str, folder: Path) -> Row:
    fix = f"Run `recsys predict {plan.given_as}` first, with the same options."
    try:
        about = json.loads((folder / f"{slug(label)}.json").read_bytes())
    except (FileNotFoundError, ValueError) as error:
        raise InputError(f"there are no predictions of model {label} in {folder}. {fix}") from error
    has_lists = any(name.endswith(predictions.LISTS) for name in about["files"])
    if about["key"] != _stamp(plan, task, label) or (plan.ranks and not has_lists):
        raise InputError(f"the predictions of model {label} in {folder} are of other data or settings. {fix}")
    return about
