"""Put a set of files into a folder: all are written before any replaces an older one."""

import os
import tempfile
from collections.abc import Mapping
from pathlib import Path

from filelock import FileLock

from recsys_cli.common.errors import InputError
from recsys_cli.common.files import write_bytes

LEDGER = ".recsys-files"  # lists what this product wrote here; nothing else is replaced or removed


def _ledger(folder: Path) -> set[str]:
    listed = (folder / LEDGER).read_text("utf-8", "replace").splitlines() if (folder / LEDGER).is_file() else []
    return {name for name in listed if name and not Path(name).is_absolute() and ".." not in Path(name).parts}


def _record(folder: Path, names: set[str]) -> None:
    write_bytes(folder / LEDGER, "".join(f"{name}\n" for name in sorted(names)).encode())


def check_free(folder: Path, names: list[str]) -> None:
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file, not a folder. Choose another --out.")
    present = {name for name in names if (folder / name).exists()}
    for name in sorted(present - _ledger(folder)):
        raise InputError(
            f"{folder / name} was not written by recsys and would be replaced. Move it, or choose another --out."
        )


def publish(folder: Path, files: Mapping[str, bytes], whole: bool = True) -> None:
    """With `whole`, files from an earlier call that are not among these are removed."""
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / ".recsys-lock"), tempfile.TemporaryDirectory(prefix=".staged-", dir=folder) as staged:
        check_free(folder, list(files))
        for number, (name, content) in enumerate(files.items()):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            Path(staged, str(number)).write_bytes(content)
        earlier = _ledger(folder)
        _record(folder, earlier | files.keys())
        for number, name in enumerate(files):
            os.replace(Path(staged, str(number)), folder / name)
        if whole and (stale := earlier - files.keys()):
            for name in stale:
                (folder / name).unlink(missing_ok=True)
            _record(folder, set(files))
