"""Atomic writes, checksums and safe file names."""

import hashlib
import json
import os
import re
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import BinaryIO

PACKAGE = Path(__file__).resolve().parent.parent


@contextmanager
def atomic(path: Path) -> Iterator[BinaryIO]:
    """Write `path` whole or not at all."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        with partial.open("wb") as stream:
            yield stream
        os.replace(partial, path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        partial.unlink(missing_ok=True)


def write_bytes(path: Path, content: bytes) -> None:
    with atomic(path) as stream:
        stream.write(content)


def checksum(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def digest(*values: object) -> str:
    """A short key for anything that JSON can hold."""
    return hashlib.sha256(json.dumps(values, sort_keys=True, default=str).encode()).hexdigest()[:32]


@cache
def source_digest() -> str:
    """A key that changes with any line of this package."""
    return digest([(path.relative_to(PACKAGE).as_posix(), checksum(path)) for path in sorted(PACKAGE.rglob("*.py"))])


def slug(label: str) -> str:
    """A file name for a user's label; labels that need changing stay distinct."""
    safe = re.sub(r"[^A-Za-z0-9_.-]+", "_", label).strip("._-")[:60]
    return safe if safe == label else f"{safe}-{digest(label)[:6]}".lstrip("-")


def shipped_configs() -> dict[str, Path]:
    folder = PACKAGE / "configs" if (PACKAGE / "configs").is_dir() else PACKAGE.parent / "configs"
    return {path.stem: path for path in sorted(folder.glob("*.yaml"), key=lambda path: path.stem)}
