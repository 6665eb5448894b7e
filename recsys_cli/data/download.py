"""Fetch a known data set, verify it, and put it in place whole."""

import json
import os
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path, PurePosixPath

from recsys_cli.common.errors import InputError, log
from recsys_cli.common.files import checksum
from recsys_cli.common.text import check_unpacked_size
from recsys_cli.data import known, recbole
from recsys_cli.data.known import Known, folder_of, lookup

RECEIPT = "checksums.json"

Source = Callable[[Path], None]  # puts verified files into the folder that it is given


def present(name: str) -> dict[str, str] | None:
    """The checksums of a whole, unaltered copy, or None if files are missing."""
    entry, folder = lookup(name), folder_of(name)
    if not all((folder / file).is_file() for file in entry.files):
        return None
    try:
        receipt = json.loads((folder / RECEIPT).read_bytes())
    except (FileNotFoundError, ValueError):
        receipt = {}
    found = {file: checksum(folder / file) for file in entry.files}
    for file, value in found.items():
        if value not in (entry.members.get(file), receipt.get(file)):
            raise InputError(
                f"{folder / file} does not match its checksum. Run `recsys download {name}` to replace it, "
                "or read it as your own data with `dataset: {ratings: FILE}`."
            )
    return found


def ensure(name: str) -> dict[str, str]:
    """The checksums of the data set's files, which are downloaded first if they are missing."""
    return present(name) or _fetch(name, None, None)


def download(name: str, local: Path | None = None, source: str | None = None) -> dict[str, str]:
    """As `ensure`, from a chosen source, and replacing a copy that is damaged."""
    lookup(name)
    if local and not local.exists():
        raise InputError(f"{local} does not exist. Give --from a zip or a folder that holds {name}.")
    try:
        found = None if local else present(name)
    except InputError:
        found = None
    return found or _fetch(name, local, source)


def _fetch(name: str, local: Path | None, source: str | None) -> dict[str, str]:
    folder, files, failures = folder_of(name), lookup(name).files, []
    folder.parent.mkdir(parents=True, exist_ok=True)
    for origin, fill in _sources(name, local, source).items():
        log.info(f"Getting {name} from {origin}")
        with tempfile.TemporaryDirectory(prefix=".download-", dir=folder.parent) as temporary:
            stage = Path(temporary)
            try:
                fill(stage)
            except (InputError, OSError, EOFError, zipfile.BadZipFile, zlib.error) as error:
                failures.append(f"{origin}: {str(error).rstrip('.')}")
                continue
            found = {file: checksum(stage / file) for file in files}
            (stage / RECEIPT).write_text(json.dumps(found, indent=1))
            folder.mkdir(exist_ok=True)
            for file in (RECEIPT, *files):
                os.replace(stage / file, folder / file)
        log.info(f"{known.LICENCE}\nCite: {known.CITATION}")
        return found
    raise InputError(
        f"could not get {name}. {'; '.join(failures)}. Fetch {name}.zip from GroupLens and run "
        f"`recsys download {name} --from {name}.zip`."
    )


def _sources(name: str, local: Path | None, source: str | None) -> dict[str, Source]:
    mirror = None if source else os.environ.get("RECSYS_MIRROR")
    if local or (mirror and "://" not in mirror):
        path = local or Path(str(mirror)).expanduser()
        return {str(path): lambda stage: _from_disk(name, path, stage)}
    if mirror:
        return {"RECSYS_MIRROR": lambda stage: _from_url(name, mirror, stage)}
    sources: dict[str, Source] = {}
    if source != "package":
        sources["GroupLens"] = lambda stage: _from_url(name, known.GROUPLENS, stage)
    if source != "grouplens" and name == "ml-100k":
        sources["the RecBole wheel"] = recbole.extract
    if not sources:
        raise InputError(f"no package holds {name}. Use --source grouplens or --from.")
    return sources


def _from_url(name: str, base: str, stage: Path) -> None:
    import pooch
    import requests

    target = stage / f"{name}.zip"
    try:
        pooch.HTTPDownloader(timeout=20)(f"{base.rstrip('/')}/{name}.zip", str(target), None)
    except requests.exceptions.SSLError as error:
        raise InputError("its TLS certificate is not valid") from error
    except requests.HTTPError as error:
        raise InputError(f"it answered HTTP {getattr(error.response, 'status_code', 'error')}") from error
    except requests.RequestException as error:
        raise InputError(f"the connection failed ({type(error).__name__})") from error
    _from_zip(lookup(name), target, stage)


def _from_disk(name: str, path: Path, stage: Path) -> None:
    entry = lookup(name)
    for archive in (path, path / f"{name}.zip"):
        if archive.is_file():
            return _from_zip(entry, archive, stage)
    folder = next((inner for inner in (path, path / name) if (inner / entry.ratings).is_file()), None)
    if folder is None:
        raise InputError(f"it holds neither {name}.zip nor {entry.ratings}")
    if not entry.members:
        raise InputError(f"only the zip of {name} can be verified, not a folder")
    for file in entry.files:
        shutil.copyfile(folder / file, stage / file)
    if any(checksum(stage / file) != recbole.REBUILT.get(file, value) for file, value in entry.members.items()):
        _verify(entry, stage)


def _from_zip(entry: Known, path: Path, stage: Path) -> None:
    """Copy out the members that are needed. No path inside the archive is used as a place to write."""
    if entry.archive and checksum(path) != entry.archive:
        raise InputError("the zip does not match its checksum")
    with zipfile.ZipFile(path) as archive:
        check_unpacked_size(path.name, sum(member.file_size for member in archive.infolist()))
        paths = {PurePosixPath(member): member for member in archive.namelist()}
        if any(inner.is_absolute() or ".." in inner.parts for inner in paths):
            raise InputError("the zip holds a path that climbs out of its folder")
        members = {inner.name: member for inner, member in paths.items()}
        for file in entry.files:
            if file not in members:
                raise InputError(f"the zip holds no {file}")
            with archive.open(members[file]) as packed, (stage / file).open("wb") as target:
                shutil.copyfileobj(packed, target)
    _verify(entry, stage)


def _verify(entry: Known, stage: Path) -> None:
    for file, expected in entry.members.items():
        if checksum(stage / file) != expected:
            raise InputError(f"{file} does not match its checksum")
