"""A config file, checked and resolved: what is to be run, on what, and where results go."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from recsys_cli.common.errors import InputError, unknown
from recsys_cli.common.files import digest, shipped_configs, slug
from recsys_cli.common.schema import parse
from recsys_cli.common.text import read_text
from recsys_cli.data.dataset import ALL, Source
from recsys_cli.data.splits import Given, Split, parse_split
from recsys_cli.evaluation.metrics import METRICS
from recsys_cli.experiment.config import Config, metric_name
from recsys_cli.experiment.specs import Spec, build_specs
from recsys_cli.experiment.yamltext import override, parse_yaml

PATH_KEYS = ("ratings", "items", "users", "file", "reference", "train", "test", "clicks", "links")
RANKING_DEFAULTS = ["precision", "recall", "ndcg", "hit_rate"]


@dataclass(frozen=True)
class Narrowing:
    """The part of a config that one command is asked to run."""

    models: Sequence[str] = ()
    folds: Sequence[str] = ()
    users: Sequence[int] = ()
    items: Sequence[int] = ()


@dataclass(frozen=True)
class Plan:
    given_as: str  # the CONFIG argument
    config: Config
    source: Source
    specs: dict[str, Spec]
    validation: Split
    metrics: list[str]
    out: Path
    labels: list[str]
    folds: list[str]
    arguments: list[str] = field(default_factory=list)  # the options that repeat this run

    @property
    def name(self) -> str:
        return self.config.name or Path(self.given_as).stem

    @property
    def ranks(self) -> bool:
        return any(METRICS[name].ranking for name in self.metrics)

    @cached_property
    def data_key(self) -> str:
        """Changes with the data's content, how it is read, and how it is split."""
        reading = _without_paths(self.config.dataset.model_dump(mode="json", exclude_defaults=True))
        split = {"kind": "given"} if isinstance(self.source.split, Given) else self.source.split.model_dump(mode="json")
        return digest(list(self.source.checksums.values()), reading, split)

    def tuning_metric(self, label: str) -> str:
        rates = self.specs[label].model.rates
        wanted = [metric_name(self.config.tuning.metric)] if self.config.tuning.metric else self.metrics
        usable = (name for name in wanted if METRICS[name].better and (rates or METRICS[name].ranking))
        return next(usable, "mae" if rates else "ndcg")

    @cached_property
    def model_keys(self) -> dict[str, str]:
        """For each label, a key that changes with anything that can change what it learns from given data.

        Defaults are left out, so that saved models still open when a later version adds a setting.
        """

        def key(label: str) -> str:
            spec, facts = self.specs[label], []
            if spec.validates:
                facts += [self.validation.model_dump(mode="json"), self.tuning_metric(label), self.config.liked]
                facts += [self.config.ranking.model_dump()] if METRICS[self.tuning_metric(label)].ranking else []
            settings = [each.model_dump(mode="json", exclude_defaults=True) for each in spec.candidates]
            return digest(spec.kind, spec.origin.source, settings, [key(part) for part in spec.parts], facts)

        return {label: key(label) for label in self.specs}

    def resolved(self) -> dict[str, Any]:
        """The config with every default filled in."""
        return self.config.model_dump(mode="json") | {
            "name": self.name,
            "split": self.source.split.model_dump(mode="json"),
            "models": {label: spec.resolved() for label, spec in self.specs.items()},
            "metrics": self.metrics,
        }


def _without_paths(settings: Any) -> Any:
    """Moving a file does not change its content."""
    if not isinstance(settings, dict):
        return settings
    return {
        key: (key in PATH_KEYS and isinstance(value, str)) or _without_paths(value) for key, value in settings.items()
    }


def find_config(name: str) -> Path:
    if Path(name).is_file():
        return Path(name)
    if name not in (shipped := shipped_configs()):
        raise InputError(f"{name} is not a file, and is an {unknown('shipped config', name, shipped)}")
    return shipped[name]


def load_plan(
    name: str, overrides: Sequence[str] = (), out: Path | None = None, narrowing: Narrowing | None = None
) -> Plan:
    path = find_config(name)
    text = read_text(path)
    try:
        given = parse_yaml(text)
        if not isinstance(given, dict):
            raise InputError("a config is a YAML mapping with `dataset` and `models`. `recsys init FILE` writes one.")
        plan = build_plan(name, given, path.parent, overrides, out)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    return _narrowed(plan, narrowing or Narrowing())


def build_plan(name: str, given: dict[str, Any], base: Path, overrides: Sequence[str], out: Path | None = None) -> Plan:
    """`base` is the folder that paths in `given` are relative to."""
    for assignment in overrides:
        holder, key = override(given, assignment)
        if key in PATH_KEYS and isinstance(holder[key], str) and Path(holder[key]).is_file():
            holder[key] = str(Path(holder[key]).absolute())  # as the shell's completion meant it
    plan = _resolve(name, parse(Config, given), base, out)
    plan.arguments.extend(word for assignment in overrides for word in ("--set", assignment))
    return plan


def _resolve(name: str, config: Config, base: Path, out: Path | None) -> Plan:
    dataset = config.dataset
    split = parse_split(config.split or ("official" if dataset.name == "ml-100k" else "kfold"))
    if dataset.clicks and config.liked is None:
        config = config.model_copy(update={"liked": 1.0})  # any click
    if isinstance(split, Given):
        if dataset.clicks:
            raise InputError("a click log cannot have a `given` split. Choose another.")
        if dataset.min_user_ratings > 1 or dataset.min_item_ratings > 1:
            raise InputError("a k-core filter would alter the files of a `given` split. Remove one of the two.")
    elif not (dataset.name or dataset.ratings or dataset.clicks):
        raise InputError("the key 'dataset' is required: a name such as ml-100k, or {ratings: FILE}.")
    validation = parse_split(config.tuning.split, "tuning.split")
    if validation.kind in ("given", "official"):
        raise InputError(
            f"tuning.split cannot be {validation.kind}: it is cut from each training part. Use holdout or kfold."
        )
    specs = build_specs(config.models, config.tuning, base)
    metrics = _metrics(config, specs)
    _check_mentions(config, specs)
    out = out or Path("results") / slug(config.name or Path(name).stem)
    return Plan(
        name, config, Source(dataset, split, base, out), specs, validation, metrics, out, list(specs), split.names()
    )


def _metrics(config: Config, specs: dict[str, Spec]) -> list[str]:
    rates = [spec.model.rates for spec in specs.values()]
    metrics = config.metrics or (["mae", "rmse"] if any(rates) else []) + ([] if all(rates) else RANKING_DEFAULTS)
    if not any(rates) and not any(METRICS[name].ranking for name in metrics):
        raise InputError("every model only ranks items, and no metric judges a ranking. Add one, such as ndcg.")
    if any(settings.column() == "median" for spec in specs.values() for settings in spec.candidates):
        metrics = [*metrics, "rmse_of_mean"]  # a median flatters MAE, so this always stands beside it
    return list(dict.fromkeys(metrics))


def _check_mentions(config: Config, specs: dict[str, Spec]) -> None:
    """Labels and metrics that other keys refer to."""
    labels = [("claims", label) for claim in config.claims for label in (claim.model, *claim.than)]
    if config.walkthrough:
        labels.append(("walkthrough.model", config.walkthrough.model))
    if config.reference:
        labels += [("reference.readings", label) for listed in config.reference.readings.values() for label in listed]
    for key, label in labels:
        if label not in specs:
            raise InputError(f"{key}: {unknown('model', label, specs)} To run only some models, use --model.")
    for key, name in [("tuning.metric", config.tuning.metric), *(("claims", claim.metric) for claim in config.claims)]:
        try:
            metric_name(name or "mae")
        except ValueError as error:
            raise InputError(f"{key}: {error}") from error


def _narrowed(plan: Plan, narrowing: Narrowing) -> Plan:
    for option, wanted, valid in (
        ("model", narrowing.models, plan.labels),
        ("fold", narrowing.folds, [*plan.folds, ALL]),
    ):
        numbered = {str(n + 1): name for n, name in enumerate(plan.folds)} if option == "fold" else {}
        wanted = [numbered.get(name, name) for name in wanted]
        for name in set(wanted) - set(valid):
            raise InputError(f"--{option}: {unknown(option, name, valid)}")
        if kept := [name for name in valid if name in wanted]:
            plan = replace(plan, folds=kept) if numbered else replace(plan, labels=kept)
    sizes = {side: list(counts) for side in ("users", "items") if (counts := getattr(narrowing, side))}
    for option, values in (("model", narrowing.models), ("fold", narrowing.folds), *sizes.items()):
        plan.arguments.extend(word for value in values for word in (f"--{option}", str(value)))
    return replace(plan, config=plan.config.model_copy(update={"grid": plan.config.grid.model_copy(update=sizes)}))
