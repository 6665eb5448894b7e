"""Files of predictions: this product's own, another tool's, and requests for pairs to be scored."""

import csv
from dataclasses import replace
from pathlib import Path

import numpy as np

from recsys_cli.common.csvtext import columns_csv, restore
from recsys_cli.common.errors import InputError, log, plural
from recsys_cli.common.parallel import cores
from recsys_cli.common.text import require_file
from recsys_cli.common.types import Array, Row
from recsys_cli.data.dataset import ALL
from recsys_cli.data.ratings import Pairs, Ratings
from recsys_cli.data.records import Coded
from recsys_cli.evaluation.metrics import METRICS
from recsys_cli.evaluation.scores import tidy
from recsys_cli.experiment import saved
from recsys_cli.experiment.outcome import Outcome, evaluate
from recsys_cli.experiment.plan import Plan
from recsys_cli.experiment.tasks import Task, cut, list_tasks
from recsys_cli.experiment.workbench import Asked, Workbench
from recsys_cli.models.base import Prediction, finish
from recsys_cli.models.ranking import Lists

LISTS = "+top.csv"  # no label's file name holds a plus


def _columns(prediction: Prediction) -> dict[str, Array]:
    return {"prediction": prediction.value, "fallback": (~prediction.covered).astype(int), **prediction.extras}


def as_files(name: str, test: Ratings, made: Outcome) -> dict[str, bytes]:
    files = {}
    if made.prediction:
        ids = {"user": test.users.ids[test.user], "item": test.items.ids[test.item]}
        files[f"{name}.csv"] = columns_csv(ids | {"rating": test.value} | _columns(made.prediction))
    if lists := made.lists:
        files[name + LISTS] = columns_csv(
            {"user": test.users.ids[lists.user], "item": test.items.ids[lists.item], "score": lists.score}
        )
    return {file: text.encode() for file, text in files.items()}


def from_files(folder: Path, about: Row, test: Ratings) -> Outcome:
    prediction, lists = None, None
    for name in about["files"]:
        damaged = InputError(
            f"{folder / name} was changed or cut short. Run `recsys predict` again, or score it with --predictions."
        )
        with require_file(folder / name).open(encoding="utf-8", newline="") as stream:
            try:
                columns = {column[0]: column[1:] for column in zip(*csv.reader(stream), strict=True)}
                user, item = (
                    test.users.codes(map(restore, columns.pop("user"))),
                    test.items.codes(map(restore, columns.pop("item"))),
                )
                numbers = {
                    key: np.array([cell or "nan" for cell in column], float)
                    for key, column in columns.items()
                    if key != "rating"
                }
                if name.endswith(LISTS):
                    lists = Lists(user, item, numbers["score"])
                else:
                    prediction = Prediction(numbers.pop("prediction"), numbers.pop("fallback") == 0, numbers)
            except (KeyError, ValueError) as error:
                raise damaged from error
        if not name.endswith(LISTS) and not (np.array_equal(user, test.user) and np.array_equal(item, test.item)):
            raise damaged
    return Outcome(prediction, lists, about["chosen"], about["seconds"])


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
    train, known = bench.train, (pairs.user >= 0) & (pairs.item >= 0)
    asked = Asked(bench, pairs.take(known))
    fallback = np.where(pairs.user >= 0, np.nan_to_num(train.user_means, nan=train.mean)[pairs.user], train.mean)
    found = {}
    for label in labels:
        found[label] = {"prediction": fallback.copy(), "fallback": np.ones(len(pairs), int)}
        for name, column in _columns(asked.prediction(label)).items():
            found[label].setdefault(name, np.full(len(pairs), np.nan))[known] = column
    return found


def score_foreign(plan: Plan, path: Path) -> list[Row]:
    """Score another tool's predictions against the test parts. They must cover every test rating of a fold."""
    from recsys_cli.data.table import read_long

    table = read_long(path, ("user", "item", "prediction"), ("rating", "fold"))
    if not table.layout.header and table.layout.width > 3:
        raise table.error(
            0, "cannot tell which column is the prediction. Add a header such as user,item,rating,prediction."
        )
    chosen = "--fold" in plan.arguments
    plan = replace(plan, metrics=[name for name in plan.metrics if not METRICS[name].ranking] or ["mae", "rmse"])
    if not {"--users", "--items"} & set(plan.arguments):
        plan = replace(plan, config=plan.config.model_copy(update={"grid": type(plan.config.grid)()}))
    dataset, rows, short = plan.source.load(), [], []
    for task in list_tasks(plan, dataset):
        part = cut(plan, dataset, task)
        found = _aligned(path, table.columns, task, part.test)
        if absent := int(np.isinf(found).sum()):
            short.append((absent / len(found), f"{absent:,} of the {len(found):,} test ratings of {task}"))
            continue
        made = finish(part.train, part.test.pairs, {"prediction": found}, "prediction")
        made = replace(made, value=np.where(made.covered, found, made.value))  # scored as given, not clipped
        rows.append(evaluate(Workbench(plan, part.train), task, path.stem, part, Outcome(made, None, {}, 0.0)).row)
    if not rows and not chosen and "rating" in table.columns:
        log.info(f"{path} is not a whole test part of this config, so it is scored against its own rating column.")
        return [_self_scored(plan, dataset.ratings, path, table.columns)]
    if short and (chosen or not rows):
        raise InputError(
            f"{path} has no prediction for {min(short)[1]}. Add them, or name its --fold, --users and --items."
        )
    if partial := [text for share, text in short if share < 1]:
        log.info(f"Not scored, as {path} lacks {'; '.join(partial)}.")
    return rows


def _aligned(path: Path, columns: Row, task: Task, test: Ratings) -> Array:
    """The file's prediction for each test rating: NaN where it is empty, infinite where it has no row."""
    user, item = columns["user"].in_catalog(test.users), columns["item"].in_catalog(test.items)
    keys, test_keys = user.astype(np.int64) * len(test.items) + item, test.keys
    place = np.minimum(np.searchsorted(test_keys, keys), len(test) - 1)
    used = (user >= 0) & (item >= 0) & (test_keys[place] == keys)
    if isinstance(fold := columns.get("fold"), Coded):
        used &= np.array([name in (task.fold, task.fold[1:]) for name in fold.names], bool)[fold.codes]
    if repeats := int(used.sum()) - len(np.unique(place[used])):
        raise InputError(
            f"{path} repeats {plural(repeats, 'pair')} of {task}. Keep one row each, or add a `fold` column."
        )
    found = np.full(len(test), np.inf)
    found[place[used]] = columns["prediction"][used]
    return found


def _self_scored(plan: Plan, ratings: Ratings, path: Path, columns: Row) -> Row:
    truth, value = columns["rating"], columns["prediction"]
    if (empty := int(np.isnan(truth + value).sum())) or not len(truth):
        raise InputError(
            f"{path} has {plural(empty, 'row')} with no rating or no prediction, of {len(truth)}. Fill them in."
        )
    scored = Workbench(plan, ratings).scored(
        replace(ratings, value=truth), Prediction(value, np.ones(len(value), bool), {})
    )
    terms = {name: METRICS[name].terms(scored) for name in plan.metrics}
    return (
        {"model": path.stem}
        | {name: None if each is None else tidy(each.mean()) for name, each in terms.items()}
        | {"n": len(truth)}
    )
