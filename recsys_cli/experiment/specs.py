"""The `models` key of a config: each label's class, and the settings to try for it."""

import itertools
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Any, Self, get_args, get_origin

import numpy as np
from pydantic import Field, model_validator

from recsys_cli.common.errors import InputError, unknown
from recsys_cli.common.files import digest
from recsys_cli.common.schema import Schema, parse
from recsys_cli.experiment.config import Tuning
from recsys_cli.models.base import Model, Settings
from recsys_cli.models.registry import Origin, find_model

MAX_CANDIDATES = 10_000


class Range(Schema):
    low: float = Field(alias="from", description="The first value.")
    high: float = Field(alias="to", description="The last value.")
    steps: int = Field(default=5, ge=2, le=MAX_CANDIDATES, description="How many values a grid search tries.")
    log: bool = Field(default=False, description="Space the values evenly on a log scale.")

    @model_validator(mode="after")
    def _rising(self) -> Self:
        if self.low >= self.high or (self.log and self.low <= 0):
            raise ValueError("`from` must be below `to`, and above 0 on a log scale.")
        return self

    def at(self, share: float, whole: bool) -> float:
        value = self.low * (self.high / self.low) ** share if self.log else self.low + (self.high - self.low) * share
        return round(value) if whole else float(f"{value:.6g}")


@dataclass(frozen=True)
class Spec:
    label: str
    kind: str
    model: type[Model[Any]]
    origin: Origin
    candidates: list[Settings]
    searched: list[str]  # the settings that were given as a list or a range

    @property
    def parts(self) -> list[str]:
        return list(dict.fromkeys(part for settings in self.candidates for part in settings.parts()))

    @property
    def validates(self) -> bool:
        """Whether it learns from ratings held out of the training part."""
        return len(self.candidates) > 1 or getattr(self.model, "calibrates", False)

    def resolved(self) -> dict[str, Any]:
        dumps = [settings.model_dump(mode="json") for settings in self.candidates]
        tried = {name: list({digest(dump[name]): dump[name] for dump in dumps}.values()) for name in self.searched}
        return {"kind": self.kind, **dumps[0], **tried}


def build_specs(models: Mapping[str, Any], tuning: Tuning, base: Path) -> dict[str, Spec]:
    specs = {label: _spec(label, given, tuning, base) for label, given in models.items()}
    for spec in specs.values():
        for part in spec.parts:
            if part not in specs:
                raise InputError(f"models.{spec.label}: {unknown('model', part, specs)}")
            if not specs[part].model.rates:
                raise InputError(f"models.{spec.label}: {part} only ranks, so it has no ratings to combine. Remove it.")
    with_parts(specs, specs)
    return specs


def with_parts(specs: Mapping[str, Spec], labels: Iterable[str]) -> list[str]:
    """These labels and all that they are made of, parts first."""
    needs: dict[str, list[str]] = {}
    waiting = list(labels)
    while waiting:
        if (label := waiting.pop(0)) not in needs:
            needs[label] = specs[label].parts
            waiting += needs[label]
    try:
        return list(TopologicalSorter(needs).static_order())
    except CycleError as error:
        raise InputError(f"models: {' -> '.join(error.args[1])} are parts of each other. Break the circle.") from error


def _spec(label: str, given: Any, tuning: Tuning, base: Path) -> Spec:
    where = f"models.{label}"
    settings = dict(given) if isinstance(given, dict) else {"kind": given}
    if not label.strip() or not label.isprintable():
        raise InputError(f"models: the label {label!r} is empty or holds a control character. Rename it.")
    if not isinstance(kind := settings.pop("kind", None), str):
        raise InputError(f"{where} needs one `kind`. `recsys models` lists them.")
    try:
        model, origin = find_model(kind, base)
    except InputError as error:
        raise InputError(f"{where}.kind: {error}") from error
    fields = model.schema.model_fields
    space = {
        name: value if isinstance(value, list) else parse(Range, value, f"{where}.{name}")
        for name, value in settings.items()
        if name in fields and _is_search(value, fields[name].annotation)
    }
    whole = {
        name for name in space if _holds(fields[name].annotation, int) and not _holds(fields[name].annotation, float)
    }
    candidates = [parse(model.schema, settings | choice, where) for choice in _choices(space, whole, tuning, where)]
    return Spec(
        label, kind, model, origin, list({each.model_dump_json(): each for each in candidates}.values()), list(space)
    )


def _holds(annotation: Any, kind: type) -> bool:
    return (get_origin(annotation) or annotation) is kind or any(_holds(inner, kind) for inner in get_args(annotation))


def _is_search(value: Any, annotation: Any) -> bool:
    """A list is a search unless the setting is itself a list; then a list of lists is."""
    if isinstance(value, dict):
        return not _holds(annotation, dict)
    if _holds(annotation, list) or _holds(annotation, tuple):
        return isinstance(value, list) and bool(value) and all(isinstance(inner, list) for inner in value)
    return isinstance(value, list)


def _choices(
    space: Mapping[str, list[Any] | Range], whole: set[str], tuning: Tuning, where: str
) -> list[dict[str, Any]]:
    if empty := [name for name, options in space.items() if options == []]:
        raise InputError(f"{where}.{empty[0]} is an empty list. Give at least one value.")
    axes = {
        name: options
        if isinstance(options, list)
        else [options.at(n / (options.steps - 1), name in whole) for n in range(options.steps)]
        for name, options in space.items()
    }
    count = math.prod(map(len, axes.values()))
    at_random = tuning.search == "random" and (
        count > tuning.trials or any(isinstance(o, Range) for o in space.values())
    )
    if (tuning.trials if at_random else count) > MAX_CANDIDATES:
        raise InputError(
            f"{where} has more settings to try than the limit of {MAX_CANDIDATES:,}. Use `tuning: "
            "{search: random}` with fewer trials."
        )
    if not at_random:
        return [dict(zip(axes, values, strict=True)) for values in itertools.product(*axes.values())]
    draws = np.random.default_rng(tuning.seed).random((tuning.trials, len(space))).tolist()
    return [
        {
            name: options[int(share * len(options))] if isinstance(options, list) else options.at(share, name in whole)
            for (name, options), share in zip(space.items(), draw, strict=True)
        }
        for draw in draws
    ]
