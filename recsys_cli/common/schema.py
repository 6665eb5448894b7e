"""The base of every settings class, and validation errors in plain words."""

from collections.abc import Callable, Mapping
from typing import Annotated, Any, Literal, TypeVar, get_args

from pydantic import BaseModel, BeforeValidator, ConfigDict, PositiveInt, ValidationError, model_validator

from recsys_cli.common.errors import InputError, unknown

T = TypeVar("T", bound=BaseModel)

CountOrAll = Annotated[
    PositiveInt | None,
    BeforeValidator(
        lambda value: None if value == "all" else value, json_schema_input_type=PositiveInt | Literal["all"] | None
    ),
]
Names = Annotated[
    list[str],
    BeforeValidator(lambda value: [value] if isinstance(value, str) else value, json_schema_input_type=list[str] | str),
]


def short_for(key: str) -> Callable[[Any], Any]:
    """Lets plain text stand for `{key: text}`."""
    return lambda value: {key: value} if isinstance(value, str) else value


class Schema(BaseModel):
    """Typed, frozen settings that reject unknown keys and name the nearest valid one."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, defer_build=True, allow_inf_nan=False, coerce_numbers_to_str=True
    )

    @model_validator(mode="before")
    @classmethod
    def _known_names(cls, given: Any) -> Any:
        fields = {field.alias or name: field for name, field in cls.model_fields.items()}
        for key, value in given.items() if isinstance(given, Mapping) else ():
            if key not in fields:
                raise ValueError(unknown("key", key, fields))
            choices = get_args(fields[key].annotation)
            if choices and all(isinstance(choice, str) for choice in choices) and value not in choices:
                raise ValueError(unknown(key, value, choices))
        if isinstance(given, Mapping):  # a key with no value keeps its default, unless None is one of its values
            return {
                key: value for key, value in given.items() if value is not None or _allows_none(fields[key].annotation)
            }
        return given


def _allows_none(annotation: Any) -> bool:
    return type(None) in get_args(annotation)


def parse(schema: type[T], given: Any, where: str = "") -> T:
    """Validate `given`, or raise one InputError that names the key under `where`."""
    try:
        return schema.model_validate(given)
    except ValidationError as error:
        first = error.errors()[0]
        key = ".".join(str(part) for part in (where, *first["loc"]) if part != "")
        if first["type"] == "missing":
            raise InputError(f"the key '{key}' is required. Add it.") from None
        if first["type"] == "value_error":
            problem = str(first["ctx"]["error"])
        elif first["type"] in ("model_type", "dict_type"):
            problem = f"expected keys and values, not {first['input']!r:.60}."
        else:
            problem = f"{first['msg'][0].lower()}{first['msg'][1:]}, not {first['input']!r:.60}."
        raise InputError(f"{key}: {problem}" if key else problem) from None
