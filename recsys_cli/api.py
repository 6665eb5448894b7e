"""The Python interface: run a config, and what a model of your own is made of."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from recsys_cli.common.errors import InputError, TaskError
from recsys_cli.data.ratings import Pairs, Ratings
from recsys_cli.experiment import plan, results, sweep
from recsys_cli.models.base import Model, Reason, Settings

__all__ = ["InputError", "Model", "Pairs", "Ratings", "Reason", "Settings", "TaskError", "run"]

TABLES = ("summary", "metrics", "spread", "pairs", "breakdown", "tuned", "claims")


def run(
    config: str | Path | Mapping[str, Any],
    overrides: Sequence[str] = (),
    out: str | Path | None = None,
    *,
    jobs: int | None = None,
    fresh: bool = False,
    report: bool = True,
) -> dict[str, Any]:
    """Do what `recsys sweep` does, and return a pandas DataFrame for each name in `TABLES`.

    `config` is a path, a shipped config's name, or the config itself. `overrides` are as for `--set`.
    With `report=False`, no table or figure is written.
    """
    import pandas as pd

    folder, overrides = Path(out) if out else None, [overrides] if isinstance(overrides, str) else overrides
    if isinstance(config, Mapping):
        resolved = plan.build_plan("experiment", _plain(config), Path(), overrides, folder)
    else:
        resolved = plan.load_plan(str(config), overrides, folder)
    found = sweep.sweep(resolved, jobs, fresh)
    if report:
        results.write(found, resolved.out)
    return {name: pd.DataFrame(getattr(found, name)) for name in TABLES}


def _plain(value: Any) -> Any:
    """A copy that holds only what YAML could."""
    if isinstance(value, Mapping):
        return {str(key): _plain(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple | range):
        return list(map(_plain, value))
    return str(value) if isinstance(value, Path) else value.tolist() if hasattr(value, "tolist") else value
