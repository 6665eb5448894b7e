"""What differs between two runs: their inputs, then their numbers."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from recsys_cli.common.errors import log, plural
from recsys_cli.common.types import Row
from recsys_cli.evaluation.expected import KEYS, key_of, metrics_in, read_summary
from recsys_cli.evaluation.scores import tidy
from recsys_cli.report.results import FILE, Results

INPUTS = ("config", "checksums", "versions", "source_digest", "git_commit")


def _flat(value: Any, key: str) -> Iterator[tuple[str, Any]]:
    if not isinstance(value, Mapping):
        yield key, value
    for name, inner in value.items() if isinstance(value, Mapping) else ():
        yield from _flat(inner, f"{key}.{name}".removeprefix("config."))


def _read(run: Path) -> tuple[list[Row], Row | None]:
    """A results folder; or only its summary.csv, which is all that git keeps."""
    if run.suffix == ".csv" or ((run / "summary.csv").is_file() and not (run / FILE).is_file()):
        return read_summary(run if run.suffix == ".csv" else run / "summary.csv"), None
    results = Results.load(run)
    inputs = {name: value for key in INPUTS for name, value in _flat(results.manifest[key], key)}
    return results.summary, inputs


def changes(first: Path, second: Path, tolerance: float) -> tuple[list[Row], list[Row]]:
    (before, old), (after, new) = _read(first), _read(second)
    inputs = []
    for key in old | new if old and new else ():
        a, b, whole = (old or {}).get(key), (new or {}).get(key), f"{key.rpartition('.')[0]}.kind"
        one_sided = key != whole and (whole in (old or {})) != (whole in (new or {}))  # a new model is one row
        if a != b and not one_sided:
            inputs.append({"what": key, "a": a, "b": b})
    ours, theirs = ({key_of(row): row for row in rows} for rows in (before, after))
    numbers, same = [], 0
    for entry, row in (ours | theirs).items():
        for name in metrics_in([ours.get(entry, {}), row]):
            a, b = ours.get(entry, {}).get(name), theirs.get(entry, {}).get(name)
            change = None if a is None or b is None else tidy(b - a)
            if change is None or abs(change) > tolerance:
                numbers.append({"what": name} | {key: row[key] for key in KEYS} | {"a": a, "b": b, "change": change})
            else:
                same += 1
    log.info(f"{plural(len(numbers), 'number')} changed, appeared or went; {same:,} stayed within {tolerance:g}.")
    return inputs, numbers
