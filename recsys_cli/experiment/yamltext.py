"""YAML in, plain data out. Every scalar stays text for the schema to convert, so `007` and `no` survive."""

from typing import Any

import yaml

from recsys_cli.common.errors import InputError

MAX_BYTES = 2**20
MAX_DEPTH = 32
MAX_VALUES = 100_000  # after aliases are expanded
_PLAIN = "tag:yaml.org,2002:"


def parse_yaml(text: str) -> Any:
    if len(text) > MAX_BYTES:
        raise InputError(f"it is over the limit of {MAX_BYTES // 2**20} MB for a config. Is this the right file?")
    try:
        depth = 0
        for event in yaml.parse(text, yaml.SafeLoader):
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            _check_depth(depth)
        root = yaml.compose(text, yaml.SafeLoader)
    except yaml.MarkedYAMLError as error:
        line = f"line {error.problem_mark.line + 1}: " if error.problem_mark else ""
        raise InputError(
            f"{line}not valid YAML ({error.problem}). Check quotes and brackets, and indent with spaces."
        ) from error
    except yaml.YAMLError as error:
        raise InputError("it is not YAML text. Is this the right file?") from error
    return None if root is None else _plain(root, 0, [MAX_VALUES])


def _check_depth(depth: int) -> None:
    if depth > MAX_DEPTH:
        raise InputError(f"it nests deeper than the limit of {MAX_DEPTH} levels. Flatten it.")


def _plain(node: yaml.Node, depth: int, budget: list[int]) -> Any:
    _check_depth(depth)
    budget[0] -= 1
    if budget[0] < 0:
        raise InputError(f"its aliases expand past the limit of {MAX_VALUES:,} values. Use fewer.")
    if not node.tag.startswith(_PLAIN) or "python" in node.tag:
        raise InputError(f"line {node.start_mark.line + 1}: YAML tags are not allowed. Remove it, or quote the value.")
    if isinstance(node, yaml.ScalarNode):
        return None if node.tag == f"{_PLAIN}null" else node.value
    if isinstance(node, yaml.SequenceNode):
        return [_plain(child, depth + 1, budget) for child in node.value]
    inherited: dict[str, Any] = {}
    own: dict[str, Any] = {}
    for key, child in node.value:
        value, line = _plain(child, depth + 1, budget), key.start_mark.line + 1
        sources = value if isinstance(value, list) else [value]
        if not isinstance(key, yaml.ScalarNode):
            raise InputError(f"line {line}: a key must be plain text. Quote it.")
        if key.tag == f"{_PLAIN}merge" and all(isinstance(source, dict) for source in sources):
            for source in reversed(sources):
                inherited |= source
        elif key.value in own:
            raise InputError(f"line {line}: the key '{key.value}' is given twice. Remove one.")
        else:
            own[key.value] = value
    return inherited | own


def override(config: dict[str, Any], assignment: str) -> tuple[dict[str, Any], str]:
    """Apply `key.path=value`, and return the mapping and key that it set."""
    path, equals, text = assignment.partition("=")
    if not equals or not path.strip():
        raise InputError(f"--set {assignment}: expected key.path=value.")
    here, rest = config, path.strip()
    while "." in rest and rest not in here:
        key = next(
            (name for name in here if rest.startswith(f"{name}.")), rest.partition(".")[0]
        )  # labels may hold dots
        if isinstance(here.get(key), str):  # written in its short form
            here[key] = {_SHORT_FOR.get(key, "kind"): here[key]}
        if not isinstance(here.get(key) or {}, dict):
            raise InputError(f"--set {assignment}: '{key}' is a list. Set it whole, as in {key}=[a,b].")
        here[key] = here.get(key) or {}
        here, rest = here[key], rest[len(key) + 1 :]
    try:
        here[rest] = text.strip() if text.strip() in (",", "|", "::") or text.startswith("%") else parse_yaml(text)
    except InputError as error:
        raise InputError(f"--set {assignment}: {error}") from error
    return here, rest


_SHORT_FOR = {"dataset": "name", "items": "file", "users": "file", "reference": "file", "clicks": "file"}
