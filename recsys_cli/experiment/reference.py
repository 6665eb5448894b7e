"""What a config may hold, read off the settings classes: as JSON Schema, and as rows."""

import inspect
from collections.abc import Iterator
from typing import Any, get_args

from pydantic import BaseModel
from pydantic.json_schema import models_json_schema

from recsys_cli.common.types import Row
from recsys_cli.data.splits import SPLITS
from recsys_cli.evaluation.metrics import METRICS
from recsys_cli.experiment.config import Config
from recsys_cli.experiment.specs import Range
from recsys_cli.models.base import Model
from recsys_cli.models.registry import KINDS, model_class

OWN_CLASS = {"type": "string", "pattern": "[:.]", "description": "Your own model, as module:Class."}


def about(described: type) -> str:
    return " ".join((inspect.getdoc(described) or "").partition("\n\n")[0].split())


def _fields(schema: type[BaseModel], prefix: str = "") -> Iterator[Row]:
    for name, field in schema.model_fields.items():
        inner: list[Any] = [each for each in (field.annotation, *get_args(field.annotation)) if _is_schema(each)]
        choices = [each for each in get_args(field.annotation) if isinstance(each, str)]
        default = "required" if field.is_required() else None if inner else field.default
        yield {"key": prefix + name, "default": default, "choices": ", ".join(choices), "meaning": field.description}
        for nested in inner:
            yield from _fields(nested, f"{prefix}{name}.")


def _is_schema(annotation: Any) -> bool:
    return isinstance(annotation, type) and issubclass(annotation, BaseModel)


def model_rows(kind: str, model: type[Model[Any]]) -> list[Row]:
    """A row for each setting; one without a setting for a model that has none."""
    rows = [{"setting": row.pop("key"), **row} for row in _fields(model.schema)]
    blank = dict.fromkeys(("setting", "default", "choices", "meaning"))
    return [{"kind": kind, **row, "about": about(model)} for row in rows or [blank]]


def config_rows() -> list[Row]:
    splits = [row for kind, split in SPLITS.items() for row in _fields(split, f"split({kind}).") if row["meaning"]]
    return [*_fields(Config), *splits]


def json_schema() -> dict[str, Any]:
    models = {kind: model_class(kind) for kind in KINDS}
    classes: list[Any] = [Config, Range, *SPLITS.values(), *(model.schema for model in models.values())]
    refs, found = models_json_schema([(each, "validation") for each in dict.fromkeys(classes)])
    definitions = found["$defs"]

    def tunable(kind: str, model: type[Model[Any]]) -> dict[str, Any]:
        own = definitions[model.schema.__name__]
        settings = {
            name: {key: one[key] for key in ("description", "default") if key in one}
            | {"anyOf": [one, {"type": "array", "items": one}, refs[Range, "validation"]]}
            for name, one in own["properties"].items()
        }
        required, properties = ["kind", *own.get("required", [])], {"kind": {"const": kind}, **settings}
        return own | {"title": kind, "description": about(model), "required": required, "properties": properties}

    schema = definitions.pop("Config")
    own_class = {"type": "object", "required": ["kind"], "properties": {"kind": OWN_CLASS}}
    kinds = [{"enum": list(KINDS)}, OWN_CLASS, own_class, *(tunable(*each) for each in models.items())]
    splits = [{"enum": list(SPLITS)}, *(refs[split, "validation"] for split in dict.fromkeys(SPLITS.values()))]
    schema["properties"]["models"]["additionalProperties"] = {"anyOf": kinds}
    schema["properties"]["split"]["anyOf"] = definitions["Tuning"]["properties"]["split"]["anyOf"] = splits
    schema["properties"]["metrics"]["anyOf"] = [
        {"type": "array", "items": {"enum": list(METRICS)}},
        {"enum": list(METRICS)},
    ]
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema, "$defs": definitions}
