"""Score a file of predictions that another tool made."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from recsys_cli.common.errors import InputError, log, plural
from recsys_cli.common.types import Array, Row
from recsys_cli.data.ratings import Ratings
from recsys_cli.data.records import Coded
from recsys_cli.evaluation.metrics import METRICS
from recsys_cli.evaluation.scores import tidy
from recsys_cli.experiment.outcome import Outcome, evaluate
from recsys_cli.experiment.plan import Plan
from recsys_cli.experiment.tasks import Task, cut, list_tasks
from recsys_cli.experiment.workbench import Workbench
from recsys_cli.models.base import Prediction, finish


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
