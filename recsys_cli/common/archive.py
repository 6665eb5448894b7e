"""Versioned .npz files: arrays, with JSON for everything else. Nothing is pickled."""

import json
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from recsys_cli.common.errors import InputError
from recsys_cli.common.files import atomic
from recsys_cli.common.types import Array

VERSIONS = {"model": 1, "training set": 1, "split": 1, "task result": 1, "graph": 1}


class UnreadableError(InputError):
    """A stored file is damaged, or is of another kind or version."""


def save(path: Path, kind: str, content: Mapping[str, Any]) -> None:
    """Store nested dicts and lists of arrays, sparse matrices, numbers and text."""
    arrays: dict[str, Any] = {}

    def put(array: Array) -> str:
        arrays[f"a{len(arrays)}"] = array
        return f"a{len(arrays) - 1}"

    def encode(value: Any) -> Any:
        if sparse.issparse(value):
            matrix = value.tocsr()
            parts = [put(part) for part in (matrix.data, matrix.indices, matrix.indptr)]
            return {"$sparse": parts, "shape": matrix.shape}
        if isinstance(value, np.ndarray):
            return {"$texts": value.tolist()} if value.dtype == object else {"$array": put(value)}
        if isinstance(value, np.generic):
            return value.item()
        raise InputError(f"cannot save a {type(value).__name__}. Keep state in arrays, numbers and text.")

    text = json.dumps({"format": kind, "version": VERSIONS[kind], "content": content}, default=encode)
    with atomic(path) as stream:
        np.savez(stream, json=np.frombuffer(text.encode(), np.uint8), **arrays)


def load(path: Path, kind: str) -> dict[str, Any]:
    try:
        with path.open("rb") as stream, np.load(stream, allow_pickle=False) as arrays:

            def decode(value: dict[str, Any]) -> Any:
                if "$sparse" in value:
                    parts = tuple(arrays[name] for name in value["$sparse"])
                    return sparse.csr_array(parts, shape=tuple(value["shape"]))
                if "$texts" in value:
                    return np.array(value["$texts"], dtype=object)
                return arrays[value["$array"]] if "$array" in value else value

            stored = json.loads(arrays["json"].tobytes(), object_hook=decode)
        found, content = (stored["format"], stored["version"]), stored["content"]
    except (zipfile.BadZipFile, EOFError, KeyError, OSError, RuntimeError, TypeError, ValueError) as error:
        raise UnreadableError(f"{path} is damaged or is not a {kind} file.") from error
    if found != (kind, VERSIONS[kind]):
        raise UnreadableError(
            f"{path} is a {found[0]} file of version {found[1]}; this recsys reads {kind} version {VERSIONS[kind]}."
        )
    return content
