"""A user's file as text, unpacked if it is compressed."""

import bz2
import gzip
import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from recsys_cli.common.errors import InputError

MAX_UNPACKED_BYTES = 4 * 2**30


def _only_member(path: Path) -> IO[bytes]:
    with zipfile.ZipFile(path) as archive:
        members = [m for m in archive.infolist() if not m.is_dir() and not m.filename.startswith("__MACOSX")]
        if len(members) != 1:
            raise InputError(f"{path} holds {len(members)} files. Unpack it and name the one to read.")
        check_unpacked_size(path, members[0].file_size)
        return archive.open(members[0])


_OPENERS: dict[str, Callable[[Path], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zip": _only_member,
}


def check_unpacked_size(path: object, size: int) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise InputError(f"{path} unpacks to over the limit of {MAX_UNPACKED_BYTES / 2**30:g} GiB. Use a smaller file.")


def require_file(path: Path) -> Path:
    if not path.is_file():
        problem = "is not a file" if path.exists() else "does not exist"
        raise InputError(f"{path} {problem}. Check the path; paths in a config are relative to the config.")
    return path


@contextmanager
def unpacked(path: Path) -> Iterator[IO[bytes]]:
    opener = _OPENERS.get(require_file(path).suffix.lower())
    try:
        with opener(path) if opener else path.open("rb") as stream:
            yield stream
    except (EOFError, OSError, lzma.LZMAError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"{path} cannot be read ({error}). Check that the file is whole.") from error


def decode(content: bytes) -> str:
    """UTF-8, UTF-16 with a byte-order mark, or Windows-1252."""
    from bs4.dammit import UnicodeDammit

    return UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""


def read_text(path: Path) -> str:
    content = bytearray()
    with unpacked(path) as stream:
        while chunk := stream.read(2**26):
            content += chunk
            check_unpacked_size(path, len(content))
    return decode(bytes(content))
