"""From a bare ratings file to a config: the one that `init` writes, and the one that `describe` reads it with."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml

from recsys_cli.common.errors import InputError, log
from recsys_cli.common.files import shipped_configs, write_bytes
from recsys_cli.common.text import require_file
from recsys_cli.data.known import KNOWN
from recsys_cli.experiment.plan import Plan, build_plan, load_plan
from recsys_cli.experiment.yamltext import override

BESIDE = {"items": ("items", "movies", "books", "products"), "users": ("users",)}
QUICK_RATINGS = 2_000_000  # with more, the slowest model starts commented out

TEMPLATE = """\
# Run this with `recsys sweep`; `recsys describe` shows what is read, and `recsys models` lists every setting.
{head}
# Found: {ratings:,} ratings from {low:g} to {high:g}. Further keys for `dataset`:
#   scale: [{low:g}, {high:g}]   # refuse a rating outside it
#   items: items.csv   # titles, and genres, tags or text for the content-based models
#   min_user_ratings: 5   # a k-core filter, with min_item_ratings

# Other kinds: holdout, leave-n-out, last-n, time, cold-user, cold-item, given.
split: {{kind: kfold, folds: {folds}, seed: 0}}

# A list of values, as in `neighbors: [10, 30, 90]`, is tuned on ratings held out of each training part.
models:
  user-mean: {{kind: user-mean}}
  bias: {{kind: bias}}
  CF: {{kind: tfidf-cf, neighbors: 30}}
  {content}CBF: {{kind: tfidf-cbf}}
  {content}HF: {{kind: sigmoid-hybrid, content: CBF, collaborative: CF}}
  item-knn: {{kind: item-knn}}
  als: {{kind: als}}
  {slow}ordinal: {{kind: ordinal}}

# For top-10 lists, add precision, recall or ndcg.
metrics: [mae, rmse]
"""


def _plan(name: str, dataset: Any, overrides: Sequence[str]) -> Plan:
    return build_plan(name, {"dataset": dataset, "models": {"mean": "global-mean"}}, Path(), overrides)


def plan_for(name: str, overrides: Sequence[str], out: Path | None) -> Plan:
    """`name` is a config, a data set that `download` knows, or a ratings file."""
    path = Path(name)
    if path.suffix.lower() in (".yaml", ".yml") or (name in shipped_configs() and not path.is_file()):
        return load_plan(name, overrides, out)
    return _plan(name, name if name in KNOWN and not path.is_file() else {"ratings": name}, overrides)


def _side_files(ratings: Path) -> dict[str, Path]:
    """Files with the usual names, beside the ratings and of the same type, that describe rated ids."""
    found = {}
    for side, stems in BESIDE.items():
        beside = (path for path in sorted(ratings.parent.glob("*")) if path.suffixes == ratings.suffixes)
        if path := next((p for p in beside if p.name.lower().split(".")[0] in stems and p != ratings), None):
            found[side] = path
    return found


def init(ratings: Path, sides: dict[str, Path], target: Path | None, overrides: Sequence[str]) -> Path:
    """Read the data first, so that the config is known to work."""
    target = target or Path(f"{require_file(ratings).name.lstrip('.').split('.')[0]}.yaml")
    if target.exists():
        raise InputError(f"{target} exists already. Edit it, or name another file with --out.")
    if other := [each for each in overrides if not each.startswith("dataset.")]:
        raise InputError(f"--set {other[0]}: `init` takes only dataset keys. Edit the rest in the config.")
    guessed = {side: path for side, path in _side_files(ratings).items() if side not in sides}
    files = {"ratings": ratings} | sides | guessed
    try:
        data = _plan(target.stem, {key: str(path) for key, path in files.items()}, overrides).source.load(False).ratings
    except InputError as error:
        if not (unfit := [side for side, path in guessed.items() if str(error).startswith(str(path))]):
            raise InputError(f"{error} Here, a key is given as --set dataset.KEY=VALUE.") from error
        log.info(f"Not using the files beside the ratings. {error} To use one, give --{unfit[0]}.")
        files, guessed = {"ratings": ratings} | sides, {}
        data = _plan(target.stem, {key: str(path) for key, path in files.items()}, overrides).source.load(False).ratings
    for side, path in guessed.items():
        log.info(f"Using {path} to describe the {side}.")
    head = {"name": target.stem, "dataset": {key: _seen_from(target, path) for key, path in files.items()}}
    for assignment in overrides:
        override(head, assignment)
    text = TEMPLATE.format(
        head=yaml.safe_dump(head, sort_keys=False, allow_unicode=True, width=1000).strip(),
        ratings=len(data),
        low=data.scale[0],
        high=data.scale[1],
        folds=max(min(5, len(data)), 2),
        content="" if len(data.items.vocabulary) else "# ",
        slow="# " if len(data) > QUICK_RATINGS else "",
    )
    write_bytes(target, text.encode())
    return target


def _seen_from(config: Path, path: Path) -> str:
    relative = Path(os.path.relpath(path.resolve(), config.resolve().parent))
    return (path if path.is_absolute() and ".." in relative.parts else relative).as_posix()
