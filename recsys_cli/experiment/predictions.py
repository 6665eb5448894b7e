"""The files that `predict` hands to `evaluate`."""

import csv
from pathlib import Path

import numpy as np

from recsys_cli.common.csvtext import columns_csv, restore
from recsys_cli.common.errors import InputError
from recsys_cli.common.text import require_file
from recsys_cli.common.types import Array, Row
from recsys_cli.data.ratings import Ratings
from recsys_cli.experiment.outcome import Outcome
from recsys_cli.models.base import Prediction
from recsys_cli.models.ranking import Lists

LISTS = "+top.csv"  # no label's file name holds a plus


def columns_for(prediction: Prediction) -> dict[str, Array]:
    return {"prediction": prediction.value, "fallback": (~prediction.covered).astype(int), **prediction.extras}


def as_files(name: str, test: Ratings, made: Outcome) -> dict[str, bytes]:
    files = {}
    if made.prediction:
        ids = {"user": test.users.ids[test.user], "item": test.items.ids[test.item]}
        files[f"{name}.csv"] = columns_csv(ids | {"rating": test.value} | columns_for(made.prediction))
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
