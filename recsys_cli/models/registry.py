"""Every kind of model, and users' own. A file is imported only when a config names its kind."""

import importlib
import importlib.util
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

from recsys_cli.common.errors import InputError, unknown
from recsys_cli.common.files import checksum, digest
from recsys_cli.models.base import Model

KINDS = {
    "global-mean": "means:GlobalMean",
    "user-mean": "means:UserMean",
    "item-mean": "means:ItemMean",
    "bias": "bias:Bias",
    "tfidf-cbf": "tfidf_cbf:TfidfCbf",
    "tfidf-cf": "tfidf_cf:TfidfCf",
    "sigmoid-hybrid": "sigmoid_hybrid:SigmoidHybrid",
    "user-knn": "knn:UserKnn",
    "item-knn": "knn:ItemKnn",
    "slope-one": "slope_one:SlopeOne",
    "graph-hybrid": "graph_hybrid:GraphHybrid",
    "als": "als:Als",
    "ordinal": "ordinal.model:Ordinal",
    "blend": "blend:Blend",
    "popular": "popular:Popular",
    "ease": "ease:Ease",
}


@dataclass(frozen=True)
class Origin:
    """Of a user's own model: a key that changes with its source, and its file if that lies beside the config."""

    source: str | None = None
    file: Path | None = None


def model_class(kind: str) -> type[Model[Any]]:
    if kind not in KINDS:
        raise InputError(f"{unknown('kind', kind, KINDS)} For your own class, write module:Class.")
    module, name = KINDS[kind].split(":")
    return getattr(importlib.import_module(f"recsys_cli.models.{module}"), name)


def find_model(kind: str, base: Path) -> tuple[type[Model[Any]], Origin]:
    """`kind` is registered, or is module:Class, module.Class or file.py:Class, looked for first in `base`."""
    place, mark, name = kind.rpartition(":" if ":" in kind else ".")
    if not (place and mark):
        return model_class(kind), Origin()
    file = (base / (place if place.endswith(".py") else f"{place}.py")).resolve()
    try:
        if file.is_file():
            origin = Origin(_source_key(file.parent.glob("*.py")), file)
            module = _from_file(file, str(origin.source))
        else:
            _search_in(base.resolve())
            module = importlib.import_module(place)
            top = sys.modules[place.partition(".")[0]]
            files = [each for folder in getattr(top, "__path__", ()) for each in Path(folder).rglob("*.py")]
            origin = Origin(_source_key(files or [Path(each) for each in [getattr(top, "__file__", None)] if each]))
    except InputError:
        raise
    except Exception as error:
        raise InputError(
            f"cannot import {place} ({type(error).__name__}: {error}). Correct it, put it beside the config, or "
            "install it."
        ) from error
    found = {key: each for key, each in vars(module).items() if isinstance(each, type) and issubclass(each, Model)}
    if name not in found:
        valid = (key for key, each in found.items() if not each.__module__.startswith("recsys_cli.models.base"))
        raise InputError(f"{place}: {unknown('subclass of recsys_cli.api.Model', name, valid)}")
    return found[name], origin


def _source_key(files: Any) -> str:
    return digest([checksum(file) for file in sorted(files)])


def _search_in(folder: Path) -> None:
    if str(folder) not in sys.path:
        sys.path.append(str(folder))
    importlib.invalidate_caches()


@cache
def _from_file(file: Path, source: str) -> ModuleType:
    """Run again whenever its source has changed, so that a long-lived process never stores stale results."""
    module = ModuleType(file.stem)
    module.__file__ = str(file)
    _search_in(file.parent)
    taken = sys.modules.get(file.stem) or importlib.util.find_spec(file.stem)
    if file.stem in sys.stdlib_module_names or "site-packages" in str(taken):
        raise InputError(f"{file.name} has the name of an installed module. Rename it.")
    sys.modules[file.stem] = module
    exec(compile(file.read_bytes(), file, "exec"), vars(module))
    return module
